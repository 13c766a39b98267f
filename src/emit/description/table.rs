//! A description for people to read.

use std::fmt::{self, Display, Formatter};

use super::{Description, Export, Param, ParamKind, Struct};

impl Display for Description {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if self.exports.is_empty() {
            return writeln!(out, "no exports");
        }
        let exports = self.exports.iter().map(Export::to_string);
        let parts: Vec<_> = exports.chain(self.structs.iter().map(Struct::to_string)).collect();
        out.write_str(&parts.join("\n"))
    }
}

impl Display for Export {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{} ({}, for {})", self.name, self.symbol, self.target)?;
        docs(out, &self.docs)?;
        table(out, &self.params.iter().map(param_row).collect::<Vec<_>>())?;

        let mut facts = vec![["launches".to_owned(), self.launches.to_string()]];
        let mut fact = |name: &str, text: Option<String>| {
            facts.extend(text.map(|text| [name.to_owned(), text]));
        };
        let bytes = |count: u64, each| (count > 0).then(|| format!("{count} bytes {each}"));
        fact("range", self.range.as_deref().map(tuple));
        fact("workgroup", self.workgroup.as_deref().map(tuple));
        fact("local memory", bytes(self.local_bytes, "a group"));
        fact("private memory", bytes(self.private_bytes, "an item"));
        fact("temporaries", Some(self.temporaries.join(", ")).filter(|names| !names.is_empty()));
        if let Some(ptx) = &self.ptx {
            fact("PTX entry", Some(ptx.entry.clone()));
            fact("threads a block", Some(ptx.threads.to_string()));
            fact("items a block", Some(tuple(&ptx.items_per_block)));
            fact("dynamic shared", bytes(ptx.shared_bytes, "a block"));
        }
        writeln!(out)?;
        table(out, &facts)
    }
}

impl Display for Struct {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "struct {} ({} bytes, aligned to {})", self.name, self.size, self.align)?;
        docs(out, &self.docs)?;
        let rows = self.fields.iter().map(|field| {
            [field.name.clone(), field.ty.clone(), format!("at byte {}", field.offset)]
        });
        table(out, &rows.collect::<Vec<_>>())
    }
}

fn param_row(param: &Param) -> [String; 3] {
    let (ty, kind) = match &param.kind {
        ParamKind::Array { shape, constant } => {
            let shape = shape.as_ref().map_or("?".to_owned(), |shape| shape.join(", "));
            let kind = if *constant { "const array" } else { "writable array" };
            (format!("{}[{shape}]", param.ty), kind)
        }
        ParamKind::Scalar => (param.ty.clone(), "scalar"),
        ParamKind::Struct => (param.ty.clone(), "struct"),
        ParamKind::Extent => (param.ty.clone(), "extent"),
    };
    [param.name.clone(), ty, format!("{kind}{}", if param.used { "" } else { ", unused" })]
}

fn tuple(parts: &[impl ToString]) -> String {
    format!("({})", parts.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
}

fn docs(out: &mut Formatter, docs: &str) -> fmt::Result {
    docs.lines().try_for_each(|line| writeln!(out, "{}", format!("  /// {line}").trim_end()))
}

fn table<const N: usize>(out: &mut Formatter, rows: &[[String; N]]) -> fmt::Result {
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    rows.iter().try_for_each(|row| {
        let pad = |(cell, width): (&String, usize)| {
            format!("  {cell}{}", " ".repeat(width - cell.chars().count()))
        };
        writeln!(out, "{}", row.iter().zip(widths).map(pad).collect::<String>().trim_end())
    })
}

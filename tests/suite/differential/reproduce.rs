//! Writes a call as a file for `kcc test`.

use std::fmt::Write;

use kcc::ir::{Const, DataType, Param, Type};

use super::batch::{Batch, Case};
use super::generate::{PRELUDE, Program};
use super::inputs::{DIGEST_FACTOR, Input};

/// The program, and a `@test` that gives it the case's arguments and expects its digests.
pub fn test_file(program: &Program, batch: &Batch, case: &Case) -> String {
    let (mut tables, mut setup, mut checks) = (String::new(), String::new(), String::new());
    let (mut arguments, mut digests) = (Vec::new(), case.digests.iter());
    for (Param { name, ty, kind }, input) in batch.export(case).params.iter().zip(&case.inputs) {
        let (shape, pattern) = match input {
            Input::Array { shape, pattern, .. } => (shape, pattern),
            Input::Scalars(_) if matches!(kind, kcc::ir::ParamKind::Extent(_)) => continue,
            Input::Scalars(scalars) => {
                arguments.push(element(
                    ty,
                    &mut scalars.iter().map(|it| format!("unknown({})", it.bits())),
                ));
                continue;
            }
        };
        let (period, fields) = (pattern.len(), ty.leaves().len());
        let bits: Vec<_> =
            pattern.iter().flatten().map(|&it| Const::bits(it).to_string()).collect();
        writeln!(tables, "const {name}_bits: u64[{}] = [{}];", bits.len(), bits.join(", "))
            .unwrap();
        let sizes: Vec<_> = shape.iter().map(|size| format!("i64(unknown({size}))")).collect();
        let count = shape.iter().product::<u64>();
        let mut words =
            (0..).map(|field| format!("{name}_bits[at % {period} * {fields} + {field}]"));
        writeln!(setup, "    var {name}: {}[{}];", ty.name(), sizes.join(", ")).unwrap();
        writeln!(
            setup,
            "    for at in 0..{count} {{ flat({name})[at] = {}; }}",
            element(ty, &mut words)
        )
        .unwrap();
        arguments.push(name.clone());
        if let Some(digest) = digests.next() {
            let steps = mix(ty, &format!("flat({name})[at]"), ty.bytes());
            writeln!(checks, "    sum = 0; for at in 0..{count} {{ {steps}}}").unwrap();
            writeln!(checks, "    @assert(sum == {digest}, \"`{name}` differs\");").unwrap();
        }
    }
    format!(
        "{PRELUDE}
{}
{tables}
// Hides a constant from the optimiser.
fn unknown(word: u64) -> u64 {{
    var left = word;
    var bits = u64(0);
    while left != 0 {{ bits += left & (!left + 1); left &= left - 1; }}
    return bits;
}}

fn mix(sum: u64, word: u64, bytes: i64) -> u64 {{
    var mixed = sum;
    for at in 0..bytes {{ mixed = (mixed + (word >> (8 * at) & 255)) * {DIGEST_FACTOR}; }}
    return mixed;
}}

@test
pipeline reproduce() {{
    var sum = u64(0);
{setup}    {}({});
{checks}}}
",
        program.source,
        program.name,
        arguments.join(", "),
    )
}

fn unsigned(ty: Type) -> Type {
    Type::integer(ty.bits().max(8), false).expect("every width has an unsigned type")
}

/// A value of `ty`, from the bits of its scalars.
fn element(ty: &DataType, words: &mut dyn Iterator<Item = String>) -> String {
    match ty {
        DataType::Scalar(Type::Bool) => format!("{} != 0", words.next().unwrap()),
        DataType::Scalar(ty) => {
            format!("bitcast::<{ty}>({}({}))", unsigned(*ty), words.next().unwrap())
        }
        DataType::Struct(layout) => {
            let fields: Vec<_> =
                layout.fields.iter().map(|field| element(&field.ty, words)).collect();
            format!("{}({})", layout.name, fields.join(", "))
        }
    }
}

/// Statements that mix `value` into `sum`, with zeros after it up to `bytes`.
fn mix(ty: &DataType, value: &str, bytes: u64) -> String {
    match ty {
        DataType::Scalar(Type::Bool) => format!("sum = mix(sum, u64({value}), {bytes}); "),
        DataType::Scalar(ty) => {
            format!("sum = mix(sum, u64(bitcast::<{}>({value})), {bytes}); ", unsigned(*ty))
        }
        DataType::Struct(layout) => {
            let ends = layout.fields.iter().skip(1).map(|field| field.offset).chain([bytes]);
            let fields = layout.fields.iter().zip(ends);
            fields
                .map(|(field, end)| {
                    mix(&field.ty, &format!("{value}.{}", field.name), end - field.offset)
                })
                .collect()
        }
    }
}

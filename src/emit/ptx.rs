//! Turns what LLVM prints into a PTX file that is complete in itself, and safe to assemble.

use rustc_hash::FxHashMap;

use super::description::{Description, Entry, Export, PTX_DESCRIPTION_MARK};

/// Puts the description first, and above each export's entry how to launch it. Respells what the
/// assembler would get wrong.
pub fn finish(ptx: &str, description: &Description) -> String {
    let entries: FxHashMap<_, _> = (description.exports.iter())
        .filter_map(|export| {
            export.ptx.as_ref().map(|entry| (entry.entry.as_str(), (export, entry)))
        })
        .collect();
    let mut text = format!("{PTX_DESCRIPTION_MARK}{}\n", description.to_json());
    for line in ptx.lines() {
        let name = line.strip_prefix(".visible .entry ").and_then(|rest| rest.split('(').next());
        if let Some((export, entry)) = name.and_then(|name| entries.get(name)) {
            text += &instructions(export, entry);
        }
        if line.starts_with("\t.file\t") {
            // The assembler ends a string at any quote, escaped or not.
            text += &line.replace(r"\\", r"\134").replace(r#"\""#, r"\042");
        } else if let Some(replacement) = without_short_negation(line) {
            text += &replacement;
        } else {
            text += line;
        }
        text.push('\n');
    }
    text
}

/// The driver's assembler (seen in CUDA 13.0) negates 16 bits in 32 and forgets to wrap, so that
/// `-(-32768)` then counts as positive. It finds negations in subtractions too, but not in
/// products. LLVM prints these instructions without a predicate or a comment.
fn without_short_negation(line: &str) -> Option<String> {
    let (name, operands) = line.trim().strip_suffix(';')?.split_once(char::is_whitespace)?;
    if !name.ends_with(".s16") {
        return None;
    }
    Some(match (name, &Vec::from_iter(operands.split(',').map(str::trim))[..]) {
        ("neg.s16", [to, a]) => format!("\tmul.lo.s16 \t{to}, {a}, -1;"),
        ("sub.s16", [to, a, b]) => format!("\tmad.lo.s16 \t{to}, {b}, -1, {a};"),
        ("abs.s16", [to, a]) => format!(
            "\t{{ .reg .b16 %negated; mul.lo.s16 %negated, {a}, -1; max.s16 {to}, {a}, %negated; }}"
        ),
        _ => return None,
    })
}

fn instructions(export: &Export, entry: &Entry) -> String {
    let params: Vec<_> = export.params.iter().map(|param| param.name.as_str()).collect();
    let blocks_along = |(dimension, items): (usize, &u32)| match &export.range {
        Some(range) => format!("ceil(({}) / {items})", range[dimension]),
        None => format!("ceil(range[{dimension}] / {items})"),
    };
    let blocks: Vec<_> = entry.items_per_block.iter().enumerate().map(blocks_along).collect();
    let text = format!(
        "// {}({})\n\
         // Launch a one-dimensional grid of {} blocks,\n\
         // each with {} threads and {} bytes of dynamic shared memory.\n",
        export.name,
        params.join(", "),
        blocks.join(" * "),
        entry.threads,
        entry.shared_bytes,
    );
    // PTX is ASCII, even in comments.
    text.replace(|letter: char| !letter.is_ascii(), "?")
}

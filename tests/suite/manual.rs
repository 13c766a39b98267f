//! Keeps the manual true: its examples work, and the library's page matches the library.
//!
//! A block marked `k` must compile and pass its tests, and one marked `k,error` must be refused.

use std::fs;

use libtest_mimic::Trial;

use crate::support::*;

const LIBRARY_PAGE: &str = "docs/library.md";

const LIBRARY_PREFACE: &str = "\
# The standard library

<!-- Made from the comments in std/ by `KCC_BLESS=1 cargo test manual::`. -->

The library is written in the kernel language and built into kcc. `use std.algorithm;` brings in a
module. Call a `fn` from any code, and a `kernel` or `pipeline` from a pipeline. To call one from a
host, export an instance: `export sort_f32 = sort::<f32>;`. One that takes a `fn` needs a pipeline
of your own, which gives it that.
";

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![trial("manual::library_page", |_| library_page_is_fresh())];
    let pages = entries(&project("docs")).into_iter().chain([project("README.md")]);
    for page in pages.filter(|path| has_extension(path, "md")) {
        let text = fs::read_to_string(&page).unwrap();
        for (number, (marker, code)) in code_blocks(&text).enumerate() {
            let (command, status) = match marker {
                "k" if code.contains("@test") => ("kcc test --check example.k", 0),
                "k" => ("kcc check example.k", 0),
                "k,error" => ("kcc check example.k", 1),
                _ => continue,
            };
            let code = code.to_owned();
            trials.push(trial(format!("manual::{}::{number}", stem(&page)), move |scratch| {
                scratch.write("example.k", code);
                scratch.run(command).exits(status);
            }));
        }
    }
    trials
}

fn library_page_is_fresh() {
    let mut page = LIBRARY_PREFACE.to_owned() + "\n## Always in scope\n";
    for path in kernel_files("std/prelude/collectives") {
        page += &describe_module(&fs::read_to_string(path).unwrap());
    }
    for path in kernel_files("std") {
        page += &format!("\n## std.{}\n", stem(&path));
        page += &describe_module(&fs::read_to_string(path).unwrap());
    }
    assert_blessed(&project(LIBRARY_PAGE), &page);
}

/// The opening comment, then a row for each public item.
fn describe_module(source: &str) -> String {
    let opening = source.lines().map_while(|line| line.strip_prefix("//"));
    let mut text: String = opening.flat_map(|line| [line.trim_start(), "\n"]).collect();
    text = format!("\n{text}\n| item | |\n|---|---|\n");
    let mut docs = Vec::new();
    let mut rest = source;
    while let Some((line, after)) = rest.split_once('\n') {
        if let Some(doc) = line.strip_prefix("/// ") {
            docs.push(doc);
        } else if !line.starts_with('@') {
            if let Some(signature) = public_signature(rest) {
                assert!(!docs.is_empty(), "`{signature}` has no /// comment");
                text += &format!("| `{signature}` | {} |\n", docs.join(" ").replace('|', "\\|"));
            }
            docs.clear();
        }
        rest = after;
    }
    text
}

/// The head of the item that `source` starts with, on one line, unless its name is private.
fn public_signature(source: &str) -> Option<String> {
    let (keyword, named) = source.split_once(' ')?;
    let head = match keyword {
        _ if named.starts_with('_') => return None,
        "const" => source.split_once(" =")?.0,
        "struct" => source.split_inclusive('}').next()?,
        "fn" | "pipeline" => source.split_once('{')?.0,
        "kernel" => source.split_once(" over ")?.0,
        _ => return None,
    };
    let words = head.split_whitespace().collect::<Vec<_>>().join(" ");
    Some(words.replace("( ", "(").replace(", )", ")").replace(" )", ")"))
}

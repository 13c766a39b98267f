//! Generates the parser, and embeds the standard library and the pages that `kcc explain` prints.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed=grammar");
    lalrpop::Configuration::new().set_in_dir("grammar").set_out_dir(&out).process()?;
    embed("std", ".k", &out.join("library.rs"))?;
    embed("docs/errors", ".md", &out.join("explanations.rs"))
}

/// Writes a sorted table of the files under `folder`: each one's path without `ending`, and its text.
fn embed(folder: &str, ending: &str, table: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={folder}");
    let (mut rows, mut pending) = (Vec::new(), vec![PathBuf::from(folder)]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            for entry in fs::read_dir(path)? {
                pending.push(entry?.path());
            }
        } else if let Some(name) = path.strip_prefix(folder)?.to_string_lossy().strip_suffix(ending)
        {
            let file = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?})"#);
            rows.push(format!("({name:?}, include_str!({file})),\n"));
        }
    }
    rows.sort();
    Ok(fs::write(table, format!("&[\n{}]", rows.concat()))?)
}

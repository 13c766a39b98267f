//! Generates the parser, and the table of pages that `kcc explain` prints.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed=grammar");
    lalrpop::Configuration::new().set_in_dir("grammar").set_out_dir(&out).process()?;
    list_explanations(&out.join("explanations.rs"))
}

fn list_explanations(table: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=docs/errors");
    let mut rows = Vec::new();
    for entry in fs::read_dir("docs/errors")? {
        let name = entry?.file_name();
        if let Some(code) = name.to_str().and_then(|name| name.strip_suffix(".md")) {
            let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/docs/errors/{code}.md")"#);
            rows.push(format!("({code:?}, include_str!({path})),\n"));
        }
    }
    rows.sort();
    Ok(fs::write(table, format!("&[\n{}]", rows.concat()))?)
}

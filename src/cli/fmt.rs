//! `kcc fmt [--check] FILE.k ...`

use std::path::{Path, PathBuf};

use clap::Args;

use super::console::Console;
use crate::diagnostic::{Diagnostic, codes};
use crate::driver::{self, Error, OutputFile};
use crate::format::format;
use crate::source::{FileId, Sources, Span};

/// Format files in place
#[derive(Args)]
pub struct Fmt {
    #[arg(value_name = "FILE.k", required = true)]
    files: Vec<PathBuf>,
    /// Change nothing, and fail if a file is not formatted
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub fn execute(&self, console: &Console) -> Result<(), Error> {
        console.each(&self.files, |path| self.format_file(path))
    }

    fn format_file(&self, path: &Path) -> Result<(), Error> {
        let saved = driver::read_source(path)?;
        let mut sources = Sources::default();
        let file = sources.add(&path.to_string_lossy(), &saved, false);
        let text = &sources.file(file).text;
        let diagnostics = match driver::stage("formatting", || format(file, text)) {
            Err(diagnostics) => diagnostics,
            Ok(formatted) if formatted == *text => return Ok(()),
            Ok(formatted) if self.check => vec![unformatted(file, text, &formatted)],
            Ok(formatted) => {
                let byte_order_mark = &saved[..saved.len() - text.len()];
                let contents = [byte_order_mark, &formatted].concat().into_bytes();
                let output = OutputFile { path: path.into(), contents, executable: false };
                return driver::write_all(&[output]);
            }
        };
        Err(Error::Rejected { sources, diagnostics })
    }
}

fn unformatted(file: FileId, text: &str, formatted: &str) -> Diagnostic {
    let lines = text.split_inclusive('\n').zip(formatted.split_inclusive('\n'));
    let start = lines.take_while(|(old, new)| old == new).map(|(old, _)| old.len()).sum();
    let line = text[start..].lines().next().unwrap_or_default();
    Diagnostic::error(codes::UNFORMATTED, "this file is not formatted")
        .label(Span::new(file, start..start + line.len()), "the first line that would change")
        .help("run `kcc fmt` on it, without `--check`")
}

//! Runs the stages in order, between the files that kcc reads and those that it writes.

mod compile;
mod files;
mod output;
mod prefix;
mod stage;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::diagnostic::Diagnostic;
use crate::emit::backend::InternalError;
use crate::ir::Program;
use crate::source::{FileId, Sources};
use crate::target::BackendOptions;
use crate::{frontend, transform};

pub use compile::{Compiled, Output, OutputKind, compile, describe};
pub use files::{Unsaved, identity, read_bytes, read_source};
pub use output::{OutputFile, cannot_write, same_file, write_all};
pub use prefix::{default_prefix, is_c_name};
pub use stage::{STACK_BYTES, bug_report, caught, guarded, stage};

#[derive(Debug)]
pub enum Error {
    /// The program or its data is at fault. There may be no diagnostics, if they were shown before.
    Rejected { sources: Sources, diagnostics: Vec<Diagnostic> },
    /// The command line is at fault.
    Usage(String),
    /// kcc is at fault.
    Internal { doing: String, detail: String },
}

impl Error {
    /// A rejection whose causes the user has already been told.
    pub fn reported() -> Error {
        Error::Rejected { sources: Sources::default(), diagnostics: Vec::new() }
    }
}

/// For a diagnostic that has no place in a source file.
impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error::Rejected { sources: Sources::default(), diagnostics: vec![diagnostic] }
    }
}

impl From<InternalError> for Error {
    fn from(error: InternalError) -> Error {
        Error::Internal { doing: error.stage.to_owned(), detail: error.message }
    }
}

#[derive(Clone, Debug)]
pub struct Settings {
    /// `-D NAME=VALUE`.
    pub defines: Vec<(String, String)>,
    /// `-I DIR`.
    pub module_folders: Vec<PathBuf>,
    pub fast_math: bool,
    /// False for `--no-fuse`, which lifts the demands of `@fuse`.
    pub check_fusion: bool,
    pub backend: BackendOptions,
}

/// A root file and its modules, checked and free of errors.
#[derive(Clone, Debug)]
pub struct Unit {
    pub program: Program,
    pub sources: Sources,
    pub warnings: Vec<Diagnostic>,
    /// The files that were read, the root first.
    pub inputs: Vec<PathBuf>,
    pub options: BackendOptions,
}

/// What checking a file found, with errors or without.
#[derive(Debug, Default)]
pub struct Findings {
    pub sources: Sources,
    pub root: FileId,
    pub checked: frontend::Checked,
    /// The files that were read, by their names in `sources`, the root first.
    pub paths: IndexMap<String, PathBuf>,
}

/// Reads and checks a file and all that it uses.
pub fn check(path: &Path, settings: &Settings) -> Result<Unit, Error> {
    let Findings { sources, checked, paths, .. } =
        examine(path, &read_source(path)?, None, settings);
    let frontend::Checked { program, diagnostics, .. } = checked;
    match program {
        Some(program) if !diagnostics.iter().any(Diagnostic::is_error) => Ok(Unit {
            program,
            sources,
            warnings: diagnostics,
            inputs: paths.into_values().collect(),
            options: settings.backend.clone(),
        }),
        _ => Err(Error::Rejected { sources, diagnostics }),
    }
}

/// Checks `text` as the contents of the file `path`. An `editor` gives its buffers, and gets the
/// index.
pub fn examine(path: &Path, text: &str, editor: Option<&Unsaved>, settings: &Settings) -> Findings {
    let no_buffers = Unsaved::default();
    let unsaved = editor.unwrap_or(&no_buffers);
    let mut loader = files::FileLoader::new(path, &settings.module_folders, unsaved);
    let mut sources = Sources::default();
    let root = sources.add(loader.root_name(), text, false);
    let options = frontend::Options {
        defines: settings.defines.clone(),
        fast_math: settings.fast_math,
        target: settings.backend.target.clone(),
        index: editor.is_some(),
    };
    let mut checked =
        stage("checking", || frontend::check(&mut sources, root, &mut loader, &options));
    if let Some(program) = checked.program.as_ref().filter(|_| settings.check_fusion) {
        let unmet = stage("checking `@fuse`", || transform::fusion::check_demands(program));
        checked.diagnostics.extend(unmet);
    }
    Findings { sources, root, checked, paths: loader.into_paths() }
}

//! From source text to checked IR. Every error in a user's program starts here.

pub mod ast;
pub mod rules;
pub mod syntax;

use crate::diagnostic::Diagnostic;
use crate::ir::Program;
use crate::source::{FileId, Sources};
use crate::target::Target;

#[derive(Clone, Debug)]
pub struct Options {
    /// `-D NAME=VALUE`: expressions that replace constants of the root file.
    pub defines: Vec<(String, String)>,
    pub fast_math: bool,
    pub target: Target,
}

/// Finds the modules that are not in the standard library.
pub trait Loader {
    /// The module that `use a.b;` (`path` is `["a", "b"]`) means in the file named `importer`.
    /// An error is a sentence that says where it was looked for, or why it cannot be read.
    fn load(&mut self, importer: &str, path: &[&str]) -> Result<LoadedModule, String>;
}

#[derive(Clone, Debug)]
pub struct LoadedModule {
    /// The path as diagnostics show it. One file always has one name, the root file included.
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Checked {
    /// None if there is any error.
    pub program: Option<Program>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Checks the file `root` and all that it uses, which is added to `sources`.
pub fn check(
    _sources: &mut Sources,
    _root: FileId,
    _loader: &mut dyn Loader,
    _options: &Options,
) -> Checked {
    Checked::default()
}

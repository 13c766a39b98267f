//! From source text to checked IR. Every error in a user's program starts here.

pub mod ast;
mod elaborate;
mod hints;
mod index;
pub mod library;
mod lints;
mod modules;
pub mod rules;
pub mod syntax;
mod uses;
mod walk;

pub use elaborate::built_in_names;
pub use index::Index;

use crate::diagnostic::Diagnostic;
use crate::ir::Program;
use crate::source::{FileId, Sources};
use crate::target::Target;

/// How many errors and warnings one check reports.
const DIAGNOSTIC_LIMIT: usize = 200;

#[derive(Clone, Debug)]
pub struct Options {
    /// `-D NAME=VALUE`: expressions that replace constants of the root file.
    pub defines: Vec<(String, String)>,
    pub fast_math: bool,
    pub target: Target,
    /// Whether to fill [`Checked::index`].
    pub index: bool,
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
    pub index: Index,
}

/// Checks the file `root` and all that it uses, which is added to `sources`.
pub fn check(
    sources: &mut Sources,
    root: FileId,
    loader: &mut dyn Loader,
    options: &Options,
) -> Checked {
    let mut diagnostics = Vec::new();
    let mut modules = modules::Modules::load(sources, root, loader, &mut diagnostics);
    for (name, value) in &options.defines {
        diagnostics.extend(modules.define(sources, name, value).err());
    }
    let elaborated = elaborate::elaborate(&modules, sources, options);
    diagnostics.extend(elaborated.diagnostics);
    diagnostics.extend(rules::check(&elaborated.program, sources, &options.target));

    let is_valid = !diagnostics.iter().any(Diagnostic::is_error);
    if is_valid {
        debug_assert_eq!(
            elaborated.program.functions.iter().try_for_each(crate::ir::verify),
            Ok(())
        );
        diagnostics.extend(lints::check(&modules, sources, &elaborated.usage));
    }
    Checked {
        program: is_valid.then_some(elaborated.program),
        diagnostics: to_show(diagnostics),
        index: elaborated.index,
    }
}

/// In the order of their places. Where there are too many, warnings go first.
fn to_show(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let place = |diagnostic: &Diagnostic| diagnostic.labels.first().map(|label| label.span);
    diagnostics.sort_by_key(|it| (!it.is_error(), place(it)));
    let is_cut = diagnostics.len() > DIAGNOSTIC_LIMIT;
    diagnostics.truncate(DIAGNOSTIC_LIMIT);
    diagnostics.sort_by_key(place);
    if let Some(last) = diagnostics.last_mut().filter(|_| is_cut) {
        last.notes.push(format!("only the first {DIAGNOSTIC_LIMIT} errors and warnings are shown"));
    }
    diagnostics
}

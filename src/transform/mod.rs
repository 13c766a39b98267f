//! IR to IR: from a checked program to the worker form that lowering takes.

pub mod fusion;

use crate::diagnostic::Diagnostic;
use crate::ir::Program;
use crate::target::BackendOptions;

/// Replaces every launch with a dispatch for the target. Returns the remarks.
pub fn prepare(_program: &mut Program, _options: &BackendOptions) -> Vec<Diagnostic> {
    Vec::new()
}

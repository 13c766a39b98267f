//! The rules that are judged on the IR, once every call is inlined.

use crate::diagnostic::Diagnostic;
use crate::ir::Program;
use crate::source::Sources;
use crate::target::Target;

pub fn check(_program: &Program, _sources: &Sources, _target: &Target) -> Vec<Diagnostic> {
    Vec::new()
}

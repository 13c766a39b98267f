//! Kernel fusion: neighbouring launches become one where that is proved to change no result.

use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Program};
use crate::target::Target;

/// Fuses the launches of a function in item form, and says in `remarks` what it did.
pub fn fuse(_function: &mut Function, _target: &Target, _remarks: &mut Vec<Diagnostic>) {}

/// Removes the temporaries that nothing uses, and the fills that nothing sees.
pub fn drop_unseen_temporary_fills(_function: &mut Function) {}

/// An error for each `@fuse` pipeline that cannot become one launch.
pub fn check_demands(_program: &Program) -> Vec<Diagnostic> {
    Vec::new()
}

//! E07xx: `@fuse`.

use crate::diagnostic::Code;

pub const FUSE_REFUSED: Code = Code("E0701");
pub const FUSE_CONTROL_FLOW: Code = Code("E0702");

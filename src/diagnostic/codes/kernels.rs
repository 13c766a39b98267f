//! E05xx: what kernels and pipelines may do.

use crate::diagnostic::Code;

pub const NEEDS_WORKGROUP: Code = Code("E0501");
pub const WRONG_PLACE: Code = Code("E0502");
pub const BAD_RANGE: Code = Code("E0503");
pub const BAD_ATTRIBUTE: Code = Code("E0504");
pub const TILE_WITHOUT_VALUE: Code = Code("E0505");
pub const UNKNOWN_WORD: Code = Code("E0506");

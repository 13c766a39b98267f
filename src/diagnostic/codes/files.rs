//! Reading inputs and writing outputs.

use crate::diagnostic::Code;

pub const UNREADABLE_INPUT: Code = Code("E0801");
pub const NOT_UTF8: Code = Code("E0802");
pub const UNWRITABLE_OUTPUT: Code = Code("E0803");
pub const LINK_FAILED: Code = Code("E0804");
pub const NO_DESCRIPTION: Code = Code("E0805");
pub const RESERVED_SYMBOL: Code = Code("E0806");
pub const NO_PTX_ENTRY: Code = Code("E0807");

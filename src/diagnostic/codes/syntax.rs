//! E01xx: text that does not follow the grammar.

use crate::diagnostic::Code;

pub const UNEXPECTED_TOKEN: Code = Code("E0101");
pub const STRAY_CHARACTER: Code = Code("E0102");
pub const UNCLOSED: Code = Code("E0103");
pub const BAD_NUMBER: Code = Code("E0104");
pub const BAD_ESCAPE: Code = Code("E0105");
pub const UNKNOWN_AT_WORD: Code = Code("E0106");
pub const FOREIGN_SYNTAX: Code = Code("E0107");
pub const CHAINED_COMPARISON: Code = Code("E0108");
pub const TOO_DEEP: Code = Code("E0109");
pub const UNFORMATTED: Code = Code("E0110");

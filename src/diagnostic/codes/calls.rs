//! E04xx: calls, and what is computed at compile time.

use crate::diagnostic::Code;

pub const ARGUMENT_COUNT: Code = Code("E0401");
pub const CANNOT_INFER: Code = Code("E0402");
pub const RECURSION: Code = Code("E0403");
pub const MISSING_RETURN: Code = Code("E0404");
pub const NOT_CONSTANT: Code = Code("E0405");
pub const CONSTANT_FAILED: Code = Code("E0406");
pub const DEFINED_BY_ITSELF: Code = Code("E0407");
pub const PAST_LIMIT: Code = Code("E0408");
pub const IMPURE_OPERATOR: Code = Code("E0409");

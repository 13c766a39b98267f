//! E03xx and W03xx: types, values and arrays.

use crate::diagnostic::Code;

pub const TYPE_MISMATCH: Code = Code("E0301");
pub const BAD_OPERAND: Code = Code("E0302");
pub const BAD_LITERAL: Code = Code("E0303");
pub const UNKNOWN_FIELD: Code = Code("E0304");
pub const BAD_INDEX: Code = Code("E0305");
pub const SHAPE_MISMATCH: Code = Code("E0306");
pub const NOT_ASSIGNABLE: Code = Code("E0307");
pub const MISPLACED_TYPE: Code = Code("E0308");
pub const BAD_DECLARATION: Code = Code("E0309");
pub const BAD_FORMAT: Code = Code("E0310");
pub const BAD_ATOMIC: Code = Code("E0311");
pub const COULD_BE_CONST: Code = Code("W0301");
pub const CERTAIN_FAILURE: Code = Code("W0302");

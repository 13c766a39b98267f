//! E02xx and W02xx: names and modules.

use crate::diagnostic::Code;

pub const UNKNOWN_NAME: Code = Code("E0201");
pub const AMBIGUOUS_NAME: Code = Code("E0202");
pub const DUPLICATE_NAME: Code = Code("E0203");
pub const MISSING_MODULE: Code = Code("E0204");
pub const SELF_IMPORT: Code = Code("E0205");
pub const WRONG_KIND_OF_NAME: Code = Code("E0206");
pub const BAD_EXPORT: Code = Code("E0207");
pub const BAD_DEFINE: Code = Code("E0208");
pub const UNUSED: Code = Code("W0201");

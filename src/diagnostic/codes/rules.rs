//! E06xx and W06xx: uniformity, memory limits and races.

use crate::diagnostic::Code;

pub const DIVERGENT_CONTROL_FLOW: Code = Code("E0601");
pub const VARYING_VALUE: Code = Code("E0602");
pub const TOO_MUCH_LOCAL_MEMORY: Code = Code("E0603");
pub const TOO_MUCH_PRIVATE_MEMORY: Code = Code("E0604");
pub const DATA_RACE: Code = Code("E0605");
pub const TOO_MANY_PRINTED: Code = Code("E0606");
pub const TOO_LARGE_PARAMETERS: Code = Code("E0607");
pub const CONFLICTING_STORES: Code = Code("W0601");

//! Questions about the IR. Nothing here changes a statement.

pub mod layout;
pub mod uniformity;

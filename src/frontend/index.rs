//! What an editor can only learn from the checker.

use std::collections::BTreeMap;

use crate::source::{FileId, Span};

/// It covers the user's files, and is filled despite errors.
#[derive(Clone, Debug, Default)]
pub struct Index {
    /// By the span of a name where it is declared: a line such as `let i: i64  // varying`, for
    /// each way in which the instances and calls of its routine have it.
    pub descriptions: BTreeMap<Span, Vec<String>>,
    /// From the name after a `.` to the name in its struct.
    pub fields: BTreeMap<Span, Span>,
    /// From the span of a whole `use` item to the file that it brings in.
    pub imports: BTreeMap<Span, FileId>,
}

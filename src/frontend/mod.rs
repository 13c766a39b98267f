//! From source text to checked IR. Every error in a user's program starts here.

pub mod ast;

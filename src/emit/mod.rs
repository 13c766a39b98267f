//! Everything that kcc writes.

pub mod backend;

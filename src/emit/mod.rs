//! Everything that kcc writes. Only `link` touches files, in a temporary folder of its own.

pub mod backend;
pub mod bindings;
pub mod depfile;
pub mod description;
pub mod interface;
pub mod link;
mod llvm;
mod ptx;

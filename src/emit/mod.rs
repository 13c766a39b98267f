//! Everything that kcc writes. Only `link` touches files, in a temporary folder of its own.

#[cfg(feature = "llvm")]
pub mod backend;
pub mod bindings;
pub mod depfile;
pub mod description;
pub mod interface;
pub mod link;
#[cfg(feature = "llvm")]
mod llvm;
#[cfg(feature = "llvm")]
mod ptx;

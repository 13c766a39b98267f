//! kcc compiles GPU-style kernels to PTX and to vectorised, multithreaded CPU objects.
//!
//! `ARCHITECTURE.md` maps the stages; each is one module here.

pub mod analysis;
#[cfg(feature = "llvm")]
pub mod cli;
pub mod diagnostic;
#[cfg(feature = "llvm")]
pub mod driver;
pub mod emit;
pub mod format;
pub mod frontend;
pub mod interpret;
pub mod ir;
#[cfg(feature = "llvm")]
mod lower;
#[cfg(feature = "llvm")]
pub mod lsp;
#[cfg(feature = "llvm")]
pub mod runner;
pub mod scoped_map;
pub mod source;
pub mod target;
#[cfg(feature = "llvm")]
pub mod transform;

//! kcc compiles GPU-style kernels to PTX and to vectorised, multithreaded CPU objects.
//!
//! `ARCHITECTURE.md` maps the stages; each is one module here.

pub mod analysis;
pub mod cli;
pub mod diagnostic;
pub mod driver;
pub mod emit;
pub mod format;
pub mod frontend;
pub mod interpret;
pub mod ir;
mod lower;
pub mod runner;
pub mod scoped_map;
pub mod source;
pub mod target;
pub mod transform;

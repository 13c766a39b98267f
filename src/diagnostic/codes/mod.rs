//! The codes of errors and warnings, one file an area. Each has a page in `docs/errors/`.

mod calls;
mod files;
mod fusion;
mod kernels;
mod names;
mod rules;
mod syntax;
mod types;

pub use calls::*;
pub use files::*;
pub use fusion::*;
pub use kernels::*;
pub use names::*;
pub use rules::*;
pub use syntax::*;
pub use types::*;

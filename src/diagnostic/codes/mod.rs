//! The codes of errors and warnings, one file an area. Each has a page in `docs/errors/`.

mod files;
mod fusion;
mod rules;
mod syntax;

pub use files::*;
pub use fusion::*;
pub use rules::*;
pub use syntax::*;

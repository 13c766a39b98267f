//! The codes of errors and warnings, one file an area. Each has a page in `docs/errors/`.

mod files;
mod rules;
mod syntax;

pub use files::*;
pub use rules::*;
pub use syntax::*;

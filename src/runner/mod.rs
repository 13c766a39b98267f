//! What `kcc run` and `kcc test` do with a checked program: bind arguments, call, and report.

pub mod arguments;
mod cuda;
pub mod native;
pub mod npy;
pub mod report;

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The command line is at fault.
    Usage(String),
    /// The program, its data or the machine is.
    Failed(String),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (Error::Usage(message) | Error::Failed(message)) = self;
        out.write_str(message)
    }
}

impl std::error::Error for Error {}

/// `a, b, c`.
fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

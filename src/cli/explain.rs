//! `kcc explain CODE`

use clap::Args;

use super::console::Console;
use crate::diagnostic;
use crate::driver::Error;

/// Show the long form of a diagnostic
#[derive(Args)]
pub struct Explain {
    /// As in `error[E0301]`
    code: String,
}

impl Explain {
    pub fn execute(&self, console: &Console) -> Result<(), Error> {
        let page = diagnostic::explain(&self.code);
        console.print(
            page.ok_or_else(|| {
                Error::Usage(format!("no diagnostic has the code `{}`", self.code))
            })?,
        )
    }
}

//! `kcc lsp`

use clap::Args;

use super::options::Options;
use crate::diagnostic::Diagnostic;
use crate::driver::Error;

/// Run the language server on standard input and output
#[derive(Args)]
pub struct Lsp {
    /// Ignored: some editors always pass it
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    options: Options,
}

impl Lsp {
    pub fn execute(&self) -> Result<(), Error> {
        crate::lsp::serve(self.options.settings())
            .map_err(|cause| Diagnostic::plain_error(cause.to_string()).into())
    }
}

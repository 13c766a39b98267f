//! `kcc check FILE.k ...`

use std::path::PathBuf;

use clap::Args;

use super::console::Console;
use super::options::Options;
use crate::driver::Error;

/// Report errors and warnings, and write nothing
#[derive(Args)]
pub struct Check {
    #[arg(value_name = "FILE.k", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    options: Options,
}

impl Check {
    pub fn execute(&self, console: &Console) -> Result<(), Error> {
        console.each(&self.files, |file| {
            let unit = self.options.check(file, console)?;
            if self.options.remarks {
                self.options.compile(&unit, &[], console)?;
            }
            Ok(())
        })
    }
}

//! `kcc info FILE [--json]`

use std::path::PathBuf;

use clap::Args;

use super::console::Console;
use super::options::Options;
use crate::diagnostic::{Diagnostic, codes};
use crate::driver::{self, Error};
use crate::emit::description::{self, Description};

/// Describe the exports of a .k, .ptx, .o, .a or .so
#[derive(Args)]
pub struct Info {
    file: PathBuf,
    /// Write JSON in place of a table
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Options for a .k")]
    options: Options,
}

impl Info {
    pub fn execute(&self, console: &Console) -> Result<(), Error> {
        let description = self.describe(console)?;
        if self.json {
            let json = serde_json::to_string_pretty(&description);
            console.print(&(json.expect("a description has only string keys") + "\n"))
        } else {
            console.print(&description.to_string())
        }
    }

    fn describe(&self, console: &Console) -> Result<Description, Error> {
        if self.file.extension().is_some_and(|extension| extension == "k") {
            let unit = self.options.check(&self.file, console)?;
            return Ok(driver::describe(&unit, &self.options.prefix(&unit)));
        }
        description::read(&driver::read_bytes(&self.file)?).map_err(|cause| {
            let title = format!("cannot describe `{}`: {cause}", self.file.display());
            Diagnostic::error(codes::NO_DESCRIPTION, title).into()
        })
    }
}

//! `kcc man DIR` and `kcc completions SHELL`

use std::path::PathBuf;

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use super::console::Console;
use crate::driver::{self, Error};

/// Write the man pages into a folder
#[derive(Args)]
pub struct Man {
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Man {
    pub fn execute(&self) -> Result<(), Error> {
        std::fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &self.folder))
            .map_err(|cause| driver::cannot_write(&self.folder, cause))
    }
}

/// Print the script that completes kcc's arguments in a shell
#[derive(Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(&self, console: &Console) -> Result<(), Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "kcc", &mut script);
        console.print(&String::from_utf8_lossy(&script))
    }
}

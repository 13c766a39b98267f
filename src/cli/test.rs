//! `kcc test FILE.k ...`

use std::path::{Path, PathBuf};

use clap::Args;

use super::console::Console;
use super::engine;
use super::options::Options;
use crate::driver::Error;
use crate::runner::report;

/// Run the @test pipelines
#[derive(Args)]
pub struct Test {
    #[arg(value_name = "FILE.k", required = true)]
    files: Vec<PathBuf>,
    /// Run on the reference interpreter, and report races
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    options: Options,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    not_run: usize,
    /// A failure in a kernel has ended the CUDA context, and the process cannot get another.
    device_lost: bool,
}

impl Test {
    pub fn execute(&self, console: &Console) -> Result<(), Error> {
        let mut tally = Tally::default();
        let compiled = console.each(&self.files, |file| self.test_file(file, &mut tally, console));
        let mut summary = format!("{} passed, {} failed", tally.passed, tally.failed);
        if tally.not_run > 0 {
            summary +=
                &format!(", {} not run because a failure ended the CUDA context", tally.not_run);
        }
        if compiled.is_err() {
            summary += "; not every file could be run";
        }
        console.print(&(summary + "\n"))?;
        compiled.and(if tally.failed == 0 { Ok(()) } else { Err(Error::reported()) })
    }

    fn test_file(&self, file: &Path, tally: &mut Tally, console: &Console) -> Result<(), Error> {
        let unit = self.options.check(file, console)?;
        let tests = &unit.program.tests;
        let compiles = !(self.check || tests.is_empty() || tally.device_lost);
        let mut library =
            compiles.then(|| engine::load(&unit, tests, &self.options, console)).transpose()?;
        for (number, test) in tests.iter().enumerate() {
            if tally.device_lost {
                tally.not_run += 1;
                continue;
            }
            let outcome = match &mut library {
                Some(library) => {
                    library.run(number, test, &mut []).map_err(|error| error.to_string())
                }
                None => engine::interpret(&unit, test, &mut [])
                    .map_err(|stop| report::line(&stop, &unit.sources)),
            };
            let Err(reason) = outcome else {
                tally.passed += 1;
                continue;
            };
            tally.failed += 1;
            tally.device_lost = library.as_ref().is_some_and(|library| !library.is_usable());
            console.print(&format!("FAILED {}: {reason}\n", test.name))?;
        }
        Ok(())
    }
}

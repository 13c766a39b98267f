//! The one test binary: linking LLVM once keeps the suite quick to build.

mod cli;
mod description;
mod differential;
mod fusion;
mod hosts;
mod races;
mod run;
mod running;
mod support;

use libtest_mimic::Arguments;

fn main() {
    // The longest come first, so that no core waits for them at the end.
    let groups = [
        differential::trials(),
        hosts::trials(),
        run::trials(),
        cli::trials(),
        description::trials(),
        fusion::trials(),
        races::trials(),
        running::trials(),
    ];
    libtest_mimic::run(&Arguments::from_args(), groups.into_iter().flatten().collect()).exit();
}

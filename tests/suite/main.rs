//! The one test binary: linking LLVM once keeps the suite quick to build.

mod cli;
mod damage;
mod description;
mod differential;
mod formatting;
mod fusion;
mod hosts;
mod library;
mod limits;
mod lsp;
mod machine_code;
mod manual;
mod packaging;
mod races;
mod run;
mod running;
mod simulated_gpu;
mod stress;
mod support;
mod ui;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    // Under this name it is the compiler, so one file carries both to a larger machine.
    if env::args_os().next().is_some_and(|name| Path::new(&name).ends_with("kcc")) {
        return kcc::cli::main();
    }
    // The longest come first, so that no core waits for them at the end.
    let groups = [
        differential::trials(),
        hosts::trials(),
        library::trials(),
        stress::trials(),
        limits::trials(),
        packaging::trials(),
        run::trials(),
        simulated_gpu::trials(),
        cli::trials(),
        damage::trials(),
        description::trials(),
        formatting::trials(),
        fusion::trials(),
        lsp::trials(),
        machine_code::trials(),
        races::trials(),
        running::trials(),
        manual::trials(),
        ui::trials(),
    ];
    libtest_mimic::run(&Arguments::from_args(), groups.into_iter().flatten().collect()).exit_code()
}

//! The command line: one command a file.

mod arch;
mod check;
mod compile;
pub mod console;
mod engine;
mod explain;
mod fmt;
mod info;
mod lsp;
mod manual;
pub mod options;
mod run;
mod test;

use std::process::{self, ExitCode};

use clap::{Parser, Subcommand};

use crate::diagnostic::Format;
use crate::driver::{self, Error};
use crate::emit::backend;
use console::Console;

/// Compiles GPU-style kernels to PTX and to vectorised, multithreaded CPU code.
#[derive(Parser)]
#[command(name = "kcc", version, arg_required_else_help = true, args_override_self = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    compile: compile::Compile,
    /// How diagnostics are written to standard error
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    message_format: Format,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Check),
    Run(run::Run),
    Test(test::Test),
    Info(info::Info),
    Fmt(fmt::Fmt),
    Explain(explain::Explain),
    Lsp(lsp::Lsp),
    Completions(manual::Completions),
    Man(manual::Man),
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = Console::new(cli.message_format);
    backend::on_fatal_error(move |fault| process::exit(report(&console, &fault.into()).into()));
    let result = driver::guarded(|| match &cli.command {
        None => cli.compile.execute(&console),
        Some(Command::Check(command)) => command.execute(&console),
        Some(Command::Run(command)) => command.execute(&console),
        Some(Command::Test(command)) => command.execute(&console),
        Some(Command::Info(command)) => command.execute(&console),
        Some(Command::Fmt(command)) => command.execute(&console),
        Some(Command::Explain(command)) => command.execute(&console),
        Some(Command::Lsp(command)) => command.execute(),
        Some(Command::Completions(command)) => command.execute(&console),
        Some(Command::Man(command)) => command.execute(),
    });
    result.map_or_else(|error| report(&console, &error).into(), |()| ExitCode::SUCCESS)
}

/// Returns the exit status.
fn report(console: &Console, error: &Error) -> u8 {
    console.report_error(error);
    match error {
        Error::Rejected { .. } => 1,
        Error::Usage(_) => 2,
        // `EX_SOFTWARE` of sysexits.h: neither the program nor the command line is at fault.
        Error::Internal { .. } => 70,
    }
}

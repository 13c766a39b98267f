//! What runs the exports of a file: the interpreter, or compiled code.

use std::io::{self, BufWriter};

use super::arch;
use super::console::Console;
use super::options::Options;
use crate::diagnostic::{Diagnostic, codes};
use crate::driver::{self, Error, Output, OutputKind, Unit};
use crate::emit::interface::Interface;
use crate::emit::link;
use crate::interpret::{self, Argument, Stop};
use crate::ir::Export;
use crate::runner::{self, native};

/// Runs `export` on the interpreter, and looks for races.
pub fn interpret(unit: &Unit, export: &Export, arguments: &mut [Argument]) -> Result<(), Stop> {
    let options = interpret::Options { fuel: u64::MAX, find_races: true };
    let mut output = BufWriter::new(io::stdout().lock());
    driver::stage("interpreting", || {
        interpret::call(&unit.program, export, arguments, options, &mut output)
    })
}

/// Compiles and loads just `exports`. The library knows them by their positions.
pub fn load(
    unit: &Unit,
    exports: &[Export],
    options: &Options,
    console: &Console,
) -> Result<native::Library, Error> {
    if !arch::is_for_this_processor(&unit.options.target) {
        let cause =
            "`--arch` names another kind of processor than this one, so its code cannot run";
        return Err(Error::Usage(format!("{cause}; leave it out, or give `--check`")));
    }
    let mut unit = unit.clone();
    unit.program.exports = exports.to_vec();
    unit.program.tests.clear();
    // A test's name need not be one that C can spell.
    for (number, export) in unit.program.exports.iter_mut().enumerate() {
        export.name = format!("export{number}");
    }
    let output = Output { path: "kernels.o".into(), kind: OutputKind::Object };
    let object = options.compile(&unit, &[output], console)?.files.remove(0).contents;
    let prefix = options.prefix(&unit);
    let interface = Interface::new(&unit.program, &unit.options.target, &prefix);
    let library = link::shared_library(&object, &native::shim(&interface), interface.target)
        .map_err(|cause| {
            Diagnostic::error(codes::LINK_FAILED, format!("cannot link the compiled code: {cause}"))
        })?;
    Ok(native::Library::load(&library, interface.is_cuda())?)
}

impl From<runner::Error> for Error {
    fn from(error: runner::Error) -> Error {
        match error {
            runner::Error::Usage(message) => Error::Usage(message),
            runner::Error::Failed(message) => Diagnostic::plain_error(message).into(),
        }
    }
}

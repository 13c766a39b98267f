//! The reference semantics: runs untransformed IR in item form, and finds the races of a run.
//!
//! Each function and kernel is compiled once to a register [`code::Routine`]. An item is a frame
//! of registers that runs until it must meet others. Groups run one after another, so a wait for
//! an earlier ticket is always over.

mod code;
mod compile;
mod launch;
mod machine;
mod memory;
mod race;
#[cfg(test)]
mod tests;
mod text;

use std::io::{self, Write};

pub use memory::zeroed;
pub use race::{AccessKind, Accessor, Race};
pub use text::printed;

use crate::ir::*;
use crate::source::Span;
use machine::Machine;

/// Why and where a run ended early.
#[derive(Clone, Debug)]
pub struct Stop {
    /// In the function that was running.
    pub site: Site,
    /// The innermost place on the way to `site` that the user wrote.
    pub span: Span,
    pub cause: Cause,
}

#[derive(Clone, Debug)]
pub enum Cause {
    /// The message does not name the place.
    Failure {
        status: Status,
        message: String,
    },
    OutOfFuel,
    Race(Box<Race>),
}

/// What a host gives for one of an [`Export`]'s parameters.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// The elements, little-endian and in row-major order.
    Array(Vec<u8>),
    /// An extent, a scalar, or the [`DataType::leaves`] of a struct.
    Scalars(Vec<Const>),
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How many operations may run.
    pub fuel: u64,
    pub find_races: bool,
}

/// The yields of a function for each value below `count` of its one parameter, an `I64`. The fuel
/// is for all of them together, and what they use is taken from it.
pub fn tabulate(function: &Function, count: u64, fuel: &mut u64) -> Result<Vec<Vec<Const>>, Stop> {
    let routines = [compile::host(function, false)];
    let mut silence = io::sink();
    let mut machine = Machine::new(&routines, *fuel, &mut silence);
    let mut frame = machine.host_frame(&routines[0], &[]);
    let rows = (0..count)
        .map(|index| machine.run_host(&mut frame, &[Const::from_bits(Type::I64, index)]))
        .collect();
    *fuel = machine.fuel;
    rows
}

/// Calls `export` with an argument for each of its parameters. `@print` writes to `output`.
pub fn call(
    program: &Program,
    export: &Export,
    arguments: &mut [Argument],
    options: Options,
    output: &mut dyn Write,
) -> Result<(), Stop> {
    let function = &program.functions[export.function.0];
    let routines: Vec<_> = (program.functions.iter())
        .map(|function| compile::host(function, options.find_races))
        .collect();
    let mut machine = Machine::new(&routines, options.fuel, output);

    let mut scalars = rustc_hash::FxHashMap::default();
    let mut arrays = rustc_hash::FxHashMap::default();
    let mut lent = Vec::new();
    for (param, argument) in export.params.iter().zip(arguments) {
        match (&param.kind, argument) {
            (ParamKind::Array(buffer), Argument::Array(bytes)) => {
                let view = machine.memory.add(std::mem::take(bytes));
                arrays.insert(buffer, view);
                lent.push((view, bytes));
            }
            (ParamKind::Scalars(values), Argument::Scalars(given)) => {
                scalars.extend(values.iter().zip(given.iter().copied()));
            }
            (ParamKind::Extent(value), Argument::Scalars(given)) => {
                scalars.insert(value, given[0]);
            }
            _ => panic!("the argument for `{}` is of the wrong kind", param.name),
        }
    }
    let scalars: Vec<_> = (function.scalars.iter()).map(|value| scalars[value]).collect();
    let arrays: Vec<_> = function.arrays.iter().map(|buffer| arrays[buffer]).collect();

    let mut frame = machine.host_frame(&routines[export.function.0], &arrays);
    let outcome = machine.run_host(&mut frame, &scalars);
    for (view, bytes) in lent {
        *bytes = std::mem::take(&mut machine.memory[view].bytes);
    }
    outcome.map(drop)
}

impl Stop {
    fn new(function: &Function, site: Site, cause: Cause) -> Stop {
        Stop { site, span: function.user_span(site), cause }
    }

    fn failure(function: &Function, site: Site, status: Status, message: String) -> Stop {
        Stop::new(function, site, Cause::Failure { status, message })
    }
}

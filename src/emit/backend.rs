//! From a program in worker form to MLIR, LLVM IR, assembly, an object or PTX.

use std::fmt;

use super::description::{Description, NOTE_OWNER, NOTE_SECTION, NOTE_TYPE};
use super::interface::Interface;
pub use super::llvm::on_fatal_error;
use super::llvm::{Machine, Toolchain};
use super::ptx;
use crate::ir::Program;
use crate::lower::{self, Input, Linking};
pub use crate::lower::{dynamic_shared_bytes, entry_name, largest_parameters};
use crate::source::Sources;
use crate::target::{BackendOptions, Target};

pub struct Request<'a> {
    /// After [`crate::transform::prepare`].
    pub program: &'a Program,
    pub sources: &'a Sources,
    pub options: &'a BackendOptions,
    /// The start of C names.
    pub prefix: &'a str,
    /// Objects and PTX carry it.
    pub description: &'a Description,
    pub wanted: Wanted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wanted {
    pub mlir: bool,
    pub llvm_ir: bool,
    pub assembly: bool,
    pub object: bool,
    /// Only for the CUDA target.
    pub ptx: bool,
}

/// Holds what was wanted.
#[derive(Clone, Debug, Default)]
pub struct Artifacts {
    pub mlir: Option<String>,
    pub llvm_ir: Option<String>,
    pub assembly: Option<String>,
    pub object: Option<Vec<u8>>,
    pub ptx: Option<String>,
}

/// A fault of the compiler, never of the program.
#[derive(Clone, Debug)]
pub struct InternalError {
    pub stage: &'static str,
    pub message: String,
}

impl fmt::Display for InternalError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "internal compiler error while {}: {}", self.stage, self.message)
    }
}

impl std::error::Error for InternalError {}

pub fn compile(request: &Request) -> Result<Artifacts, InternalError> {
    let Request { program, sources, options, wanted, .. } = *request;
    let (tools, input) = (Toolchain::new(options), Input { program, sources, options });
    let mut made = Artifacts::default();

    let mut ptx = None;
    if let Target::Cuda { sm } = options.target {
        let module = lower::device_module(&tools.mlir, input);
        made.mlir = wanted.mlir.then(|| mlir_text(&module));
        let parameter_bytes = largest_parameters(program).map_or(0, |(bytes, _)| bytes);
        let device = tools.optimize(module, Machine::Gpu { sm, parameter_bytes })?;
        made.llvm_ir = wanted.llvm_ir.then(|| device.llvm_ir());
        let text = ptx::finish(&device.assembly()?, request.description);
        made.ptx = wanted.ptx.then(|| text.clone());
        made.assembly = wanted.assembly.then(|| text.clone());
        if !wanted.object {
            return Ok(made);
        }
        ptx = Some(text);
    }

    let interface = Interface::new(program, &options.target, request.prefix);
    let linking = Linking {
        symbols: &program.exports.iter().map(|it| interface.symbol(it)).collect::<Vec<_>>(),
        note: (NOTE_SECTION, &note(&request.description.to_json())),
        ptx: ptx.as_deref(),
    };
    let module = lower::host_module(&tools.mlir, input, &linking);
    // For a GPU, the texts show the kernels and not their launcher.
    let shows_host = |wanted: bool| wanted && ptx.is_none();
    if shows_host(wanted.mlir) {
        made.mlir = Some(mlir_text(&module));
    }
    let host = tools.optimize(module, Machine::Host(lower::host_isa(&options.target)))?;
    if shows_host(wanted.llvm_ir) {
        made.llvm_ir = Some(host.llvm_ir());
    }
    if shows_host(wanted.assembly) {
        made.assembly = Some(host.assembly()?);
    }
    made.object = wanted.object.then(|| host.object()).transpose()?;
    Ok(made)
}

fn mlir_text(module: &melior::ir::Module) -> String {
    module.as_operation().to_string()
}

/// An ELF note: two sizes and a type, then the owner and the contents, each padded to 4 bytes.
fn note(description: &str) -> Vec<u8> {
    let parts = [NOTE_OWNER, description].map(|text| [text.as_bytes(), &[0]].concat());
    let header = [parts[0].len() as u32, parts[1].len() as u32, NOTE_TYPE];
    let mut note = header.map(u32::to_le_bytes).concat();
    for part in parts {
        note.extend(part);
        note.resize(note.len().next_multiple_of(4), 0);
    }
    note
}

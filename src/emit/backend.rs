//! From a program in worker form to MLIR, LLVM IR, assembly, an object or PTX.

use std::fmt;

use crate::ir::{Program, Variant};
use crate::source::Sources;
use crate::target::BackendOptions;

pub struct Request<'a> {
    /// After [`crate::transform::prepare`].
    pub program: &'a Program,
    pub sources: &'a Sources,
    pub options: &'a BackendOptions,
    /// The start of C names.
    pub prefix: &'a str,
    /// One line of JSON, which objects and PTX carry.
    pub description: &'a str,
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

/// The ELF note that holds an object's description.
pub const NOTE_SECTION: &str = ".note.kcc";
pub const NOTE_OWNER: &str = "kcc";
pub const NOTE_TYPE: u32 = 1;

/// Starts the line of PTX that holds its description.
pub const PTX_DESCRIPTION_MARK: &str = "// kcc-description: ";

/// The dynamic shared memory that a launch of a GPU variant must ask for.
pub fn dynamic_shared_bytes(variant: &Variant) -> u64 {
    let crate::ir::Machine::Gpu { teams, .. } = variant.machine else { return 0 };
    let bytes = u64::from(teams) * variant.team_bytes.next_multiple_of(16);
    if bytes > 48 << 10 { bytes } else { 0 }
}

/// The name of the PTX entry for the export `name`. It differs only where PTX reserves the name.
pub fn entry_name(name: &str) -> String {
    name.to_owned()
}

pub fn compile(_request: &Request) -> Result<Artifacts, InternalError> {
    Err(InternalError { stage: "lowering", message: "there is no back end yet".to_owned() })
}

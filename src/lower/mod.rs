//! From a program in worker form to MLIR.
//!
//! Lowering is faithful: the transformations have already decided everything. `builder` wraps
//! melior, `scalar` and `body` serve all targets, and `cpu`, `gpu` and `host` say
//! what each statement does in their kind of code.

mod abi;
mod aliasing;
mod atomic;
mod body;
mod builder;
mod cpu;
mod gpu;
mod host;
mod masks;
mod message;
mod scalar;

use melior::Context;
use melior::ir::{Module, Region};

pub use builder::EARLY_RETURN;
use builder::{AddressSpace, Builder};
pub use gpu::{dynamic_shared_bytes, entry_name, largest_parameters};
pub use host::isa as host_isa;

use crate::ir::Program;
use crate::source::{Sources, Span};
use crate::target::BackendOptions;

/// What is being lowered.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// In worker form.
    pub program: &'a Program,
    pub sources: &'a Sources,
    pub options: &'a BackendOptions,
}

/// What host code holds besides the program.
pub struct Linking<'a> {
    /// The C name of each export.
    pub symbols: &'a [String],
    /// An ELF note to carry, and the name of its section.
    pub note: (&'a str, &'a [u8]),
    /// For the CUDA target, what became of [`device_module`].
    pub ptx: Option<&'a str>,
}

/// The kernels for a GPU, in one `gpu.module`.
pub fn device_module<'c>(context: &'c Context, input: Input) -> Module<'c> {
    context.get_or_load_dialect("gpu");
    let b = Builder::new(context, AddressSpace::Global);
    gpu::define_kernels(Unit { b: &b, input });
    let kernels = b.finish();
    module(
        &b,
        b.region(&[], |_| {
            b.op("gpu.module", &[]).with_text("sym_name", "kernels").region(kernels).done()
        }),
    )
}

/// The C functions, with the kernels for a CPU.
pub fn host_module<'c>(context: &'c Context, input: Input, linking: &Linking) -> Module<'c> {
    let b = Builder::new(context, AddressSpace::Generic);
    host::define_exports(Unit { b: &b, input }, linking);
    module(&b, b.finish())
}

fn module<'c>(b: &Builder<'c>, body: Region<'c>) -> Module<'c> {
    let operation = b.op("builtin.module", &[]).region(body).detached(&[]);
    Module::from_operation(operation).expect("it is a module")
}

/// An input and the builder of its module.
#[derive(Clone, Copy)]
struct Unit<'a, 'c> {
    b: &'a Builder<'c>,
    input: Input<'a>,
}

impl Unit<'_, '_> {
    /// Says where the next operations come from, if debuggers are to know.
    fn locate(self, span: Span) {
        if self.input.options.debug_info {
            let (line, column) = self.input.sources.line_and_column(span);
            self.b.locate(&self.input.sources.file(span.file).name, line, column);
        }
    }

    /// `file.k:3:5`, as part of a `printf` format.
    fn place(self, span: Span) -> String {
        message::literal(&self.input.sources.place(span))
    }
}

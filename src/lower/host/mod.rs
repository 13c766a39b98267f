//! Host code: the C functions, the pipelines behind them, and the helpers that they share.
//!
//! There is no runtime library. Each object holds the helpers that it needs, and they call only the
//! C library and either OpenMP or the CUDA driver.

mod arguments;
mod cache;
mod call;
mod code;
mod cuda;
mod processor;
mod schedule;
mod temporaries;
mod threads;

use rustc_hash::FxHashMap;

pub use call::{Call, print};
pub use processor::cache_bytes;

use super::builder::{AddressSpace, Definition, Global, Linkage, Val};
use super::scalar::{Arithmetic, Processor};
use super::{Linking, Unit, abi};
use crate::ir::{DataType, Export, Param, ParamKind, Status};
use crate::lower::message::Format;
use crate::target::{Isa, Target};

/// What all host code of a module has in common.
#[derive(Clone, Copy)]
struct Host<'a, 'c> {
    unit: Unit<'a, 'c>,
    /// What pipelines are compiled for. A call on a processor that lacks it fails.
    isa: Isa,
    /// The kernels, if they run on a GPU.
    ptx: Option<&'a str>,
}

/// The instruction set of host code.
pub fn isa(target: &Target) -> Isa {
    match target {
        Target::Cpu(isas) => *isas.last().expect("a CPU target has an instruction set"),
        Target::Cuda { .. } if cfg!(target_arch = "aarch64") => Isa::Neon,
        // With less, a fused multiply-add would need the math library.
        Target::Cuda { .. } => Isa::Avx2,
    }
}

pub fn define_exports<'a>(unit: Unit<'a, '_>, linking: &Linking<'a>) {
    let host = Host { unit, isa: isa(&unit.input.options.target), ptx: linking.ptx };
    for (export, symbol) in unit.input.program.exports.iter().zip(linking.symbols) {
        host.define_entry(export, symbol);
    }
    call::define_last_error(unit.b);

    let (section, note) = linking.note;
    let (bytes, space) = (note.len() as u64, AddressSpace::Generic);
    let global = Global { name: "kcc.note", bytes, align: 4, linkage: Linkage::Private, space };
    unit.b.global_draft(&global).holding(note).with_text("section", section).define();
}

impl<'c> Host<'_, 'c> {
    /// The C function. It uses nothing that an old processor lacks, so that it can say so.
    fn define_entry(self, export: &Export, symbol: &str) {
        let b = self.unit.b;
        let param_type = |param: &Param| match param.kind {
            ParamKind::Array(_) => b.pointer(),
            _ => abi::param_type(b, &param.ty),
        };
        let stream = self.ptx.map(|_| b.pointer());
        let params: &Vec<_> = &export.params.iter().map(param_type).chain(stream).collect();
        self.unit.locate(export.span);
        let definition = Definition {
            name: symbol,
            params,
            linkage: Linkage::External,
            ..Definition::default()
        };
        b.function(&definition, |arguments| {
            let stream = arguments.get(export.params.len()).copied();
            let call = Call::begin(b, self.isa, stream);
            for (param, &argument) in export.params.iter().zip(arguments) {
                if let (DataType::Struct(_), ParamKind::Scalars(_)) = (&param.ty, &param.kind) {
                    b.when(b.is_null(argument), || {
                        let place = self.unit.place(export.span);
                        let text = format!("{place}: `{}` is null", param.name);
                        call.fail(Status::BadArgument, &Format { text, arguments: Vec::new() });
                    });
                }
            }
            b.when(b.not(call.has_failed()), || self.run_export(export, call, arguments));
            if stream.is_some() {
                cuda::leave_context(b, call);
            }
            Some(call.end(self.isa))
        });
    }

    fn run_export(self, export: &Export, call: Call<'_, 'c>, arguments: &[Val<'c>]) {
        let b = self.unit.b;
        let arithmetic = Arithmetic { b, processor: Processor::Cpu(self.isa) };
        let (mut scalars, mut arrays) = (FxHashMap::default(), FxHashMap::default());
        for (param, &argument) in export.params.iter().zip(arguments) {
            match &param.kind {
                ParamKind::Array(buffer) => arrays.extend([(buffer, argument)]),
                ParamKind::Extent(value) => scalars.extend([(value, argument)]),
                ParamKind::Scalars(values) => {
                    scalars
                        .extend(values.iter().zip(abi::receive(arithmetic, &param.ty, argument)));
                }
            }
        }
        let function = &self.unit.input.program.functions[export.function.0];
        let scalars = function.scalars.iter().map(|value| scalars[value]);
        let arrays = function.arrays.iter().map(|buffer| arrays[buffer]);
        self.call_function(export.function, call, b.i32(1), scalars.chain(arrays));
    }
}

//! From MLIR through LLVM to machine code or PTX, in this process. All unsafe use of LLVM is here.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::rc::Rc;
use std::sync::{Once, OnceLock};

use inkwell::OptimizationLevel;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef};
use inkwell::module::{Linkage, Module};
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{
    CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple,
};
use inkwell::values::{AnyValue, AnyValueEnum, BasicValue, InstructionOpcode, InstructionValue};
use melior::dialect::DialectRegistry;
use melior::ir::BlockLike;
use melior::ir::operation::OperationLike;
use melior::pass::PassManager;
use melior::utility;

use super::backend::InternalError;
use crate::lower::EARLY_RETURN;
use crate::target::{BackendOptions, Isa};

/// The transformations have unrolled, vectorised and simplified already. What is left is to tidy
/// up after lowering, and to hoist what it emitted inside loops.
const OPTIMIZATIONS: &str = "function(lower-expect,simplifycfg,sroa,early-cse<memssa>,\
    instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm<allowspeculation>),simplifycfg,\
    early-cse<memssa>,instsimplify,infer-alignment,adce)";

/// In instructions, where an address counts as ten. An unrolled matrix product has under half as many.
const HUGE_KERNEL: u64 = 20_000;

const PTX_80_PARAMETER_BYTES: u64 = 4096;

const TO_LLVM: &str = "convert-scf-to-cf{allow-pattern-rollback=false},\
    convert-to-llvm{allow-pattern-rollback=false}";

unsafe extern "C" {
    /// In MLIR's C API, but not in `mlir-sys`.
    fn mlirTranslateModuleToLLVMIR(module: *mut c_void, context: LLVMContextRef) -> LLVMModuleRef;
}

#[derive(Clone, Copy)]
pub enum Machine {
    Host(Isa),
    Gpu { sm: u32, parameter_bytes: u64 },
}

/// The contexts of one compilation.
pub struct Toolchain<'a> {
    pub mlir: melior::Context,
    llvm: inkwell::context::Context,
    options: &'a BackendOptions,
    /// What MLIR has said since it was last asked.
    complaints: Rc<RefCell<String>>,
}

/// An LLVM module that is ready for its machine's code generator.
pub struct Optimized<'t> {
    module: Module<'t>,
    machine: TargetMachine,
}

fn failure<E: ToString>(stage: &'static str) -> impl Fn(E) -> InternalError {
    move |cause| InternalError { stage, message: cause.to_string() }
}

impl<'a> Toolchain<'a> {
    pub fn new(options: &'a BackendOptions) -> Self {
        static STARTED: Once = Once::new();
        STARTED.call_once(start_llvm);
        let registry = DialectRegistry::new();
        utility::register_all_dialects(&registry);
        let mlir = melior::Context::new_with_registry(&registry, false);
        utility::register_all_llvm_translations(&mlir);
        for dialect in ["arith", "llvm", "scf", "vector"] {
            mlir.get_or_load_dialect(dialect);
        }
        let complaints = Rc::new(RefCell::new(String::new()));
        let heard = Rc::clone(&complaints);
        mlir.attach_diagnostic_handler(move |diagnostic| {
            *heard.borrow_mut() += &format!("{diagnostic}\n");
            true
        });
        Toolchain { mlir, llvm: inkwell::context::Context::create(), options, complaints }
    }

    pub fn optimize(
        &self,
        mut module: melior::ir::Module,
        machine: Machine,
    ) -> Result<Optimized<'_>, InternalError> {
        self.convert_to_llvm_dialect(&mut module, machine)?;
        let module = self.translate(&module, machine)?;
        let is_gpu = matches!(machine, Machine::Gpu { .. });
        let machine = target_machine(machine, self.options.optimize)?;
        module.set_triple(&machine.get_triple());
        module.set_data_layout(&machine.get_target_data().get_data_layout());
        return_early(&module);
        share_between_objects(&module);
        if cfg!(debug_assertions) {
            module.verify().map_err(failure("verifying LLVM IR"))?;
        }
        let passes = if self.options.optimize { OPTIMIZATIONS } else { "function(instsimplify)" };
        module
            .run_passes(passes, &machine, PassBuilderOptions::create())
            .map_err(failure("optimising"))?;
        if is_gpu {
            leave_huge_kernels_to_the_driver(&module);
        }
        Ok(Optimized { module, machine })
    }

    fn complaint(&self, stage: &'static str) -> InternalError {
        InternalError { stage, message: self.complaints.take() }
    }

    fn convert_to_llvm_dialect(
        &self,
        module: &mut melior::ir::Module,
        machine: Machine,
    ) -> Result<(), InternalError> {
        if !module.as_operation().verify() {
            return Err(self.complaint("verifying MLIR"));
        }
        // With lines alone, gdb sets a breakpoint in only one of a kernel's variants.
        // The driver does not optimise PTX that has more than directives for lines.
        let (conversion, lines) = match machine {
            Machine::Host(_) => (TO_LLVM.to_owned(), "Full"),
            // The first pass merges like blocks, which can corrupt the module in MLIR 22. While
            // control flow is structured, it finds none.
            Machine::Gpu { .. } => (
                format!(
                    "gpu.module(convert-gpu-to-nvvm{{allow-pattern-rollback=false}},{TO_LLVM})"
                ),
                "DebugDirectivesOnly",
            ),
        };
        let mut passes = format!("{conversion},reconcile-unrealized-casts");
        if self.options.debug_info {
            passes += &format!(",ensure-debug-info-scope-on-llvm-func{{emission-kind={lines}}}");
        }
        let manager = PassManager::new(&self.mlir);
        manager.enable_verifier(false);
        utility::parse_pass_pipeline(
            manager.as_operation_pass_manager(),
            &format!("builtin.module({passes})"),
        )
        .map_err(failure("choosing MLIR's passes"))?;
        manager.run(module).map_err(|_| self.complaint("converting MLIR"))
    }

    fn translate(
        &self,
        module: &melior::ir::Module,
        machine: Machine,
    ) -> Result<Module<'_>, InternalError> {
        let operation = match machine {
            Machine::Host(_) => module.as_operation(),
            Machine::Gpu { .. } => {
                module.body().first_operation().expect("it holds a `gpu.module`")
            }
        };
        // SAFETY: the operation is a module in the LLVM dialect, and both contexts are alive.
        let raw = unsafe { mlirTranslateModuleToLLVMIR(operation.to_raw().ptr, self.llvm.raw()) };
        if raw.is_null() {
            return Err(self.complaint("translating MLIR"));
        }
        // SAFETY: the module is new and ours alone, and its lifetime ties it to its context.
        Ok(unsafe { Module::new(raw) })
    }
}

impl Optimized<'_> {
    pub fn llvm_ir(&self) -> String {
        self.module.to_string()
    }

    /// PTX, for a GPU.
    pub fn assembly(&self) -> Result<String, InternalError> {
        String::from_utf8(self.generate(FileType::Assembly)?).map_err(failure("writing assembly"))
    }

    pub fn object(&self) -> Result<Vec<u8>, InternalError> {
        self.generate(FileType::Object)
    }

    /// Code generation changes a module, so it gets a copy: no output depends on another.
    fn generate(&self, kind: FileType) -> Result<Vec<u8>, InternalError> {
        let copy = self.module.clone();
        let buffer =
            self.machine.write_to_memory_buffer(&copy, kind).map_err(failure("generating code"))?;
        Ok(buffer.as_slice().to_vec())
    }
}

/// LLVM cannot return from some of its failures. `end` is to report one and end the process, which
/// LLVM would otherwise abort.
pub fn on_fatal_error(end: impl Fn(InternalError) + Send + Sync + 'static) {
    static END: OnceLock<Box<dyn Fn(InternalError) + Send + Sync>> = OnceLock::new();
    extern "C" fn handle(reason: *const c_char) {
        // SAFETY: LLVM passes a string that lives through the call.
        let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
        END.wait()(failure("generating code")(reason));
    }
    if END.set(Box::new(end)).is_ok() {
        // SAFETY: this is done once, and `handle` does not call LLVM.
        unsafe { inkwell::support::error_handling::install_fatal_error_handler(handle) };
    }
}

fn start_llvm() {
    let config = InitializationConfig::default();
    Target::initialize_x86(&config);
    Target::initialize_aarch64(&config);
    Target::initialize_nvptx(&config);
    utility::register_all_passes();
    // Pointers to shared memory are 32 bits wide, as with nvcc.
    let words = ["kcc", "-nvptx-short-ptr"].map(|word| CString::new(word).expect("no zero byte"));
    let arguments = words.each_ref().map(|word| word.as_ptr());
    // SAFETY: the strings outlive the call, which is made once and before any other use of LLVM.
    unsafe {
        inkwell::llvm_sys::support::LLVMParseCommandLineOptions(
            arguments.len() as i32,
            arguments.as_ptr(),
            c"".as_ptr(),
        );
    }
}

/// On a CPU, this is the least that the architecture has: each function says what more it may use.
fn target_machine(machine: Machine, optimize: bool) -> Result<TargetMachine, InternalError> {
    let (triple, cpu, features) = match machine {
        Machine::Host(Isa::Neon) => ("aarch64-unknown-linux-gnu", "generic".to_owned(), "+neon"),
        Machine::Host(_) => ("x86_64-unknown-linux-gnu", "x86-64".to_owned(), ""),
        // For a newer GPU, LLVM takes the first version of PTX that knows it.
        Machine::Gpu { sm, parameter_bytes } => {
            let version =
                if parameter_bytes <= PTX_80_PARAMETER_BYTES { "+ptx80" } else { "+ptx81" };
            ("nvptx64-nvidia-cuda", format!("sm_{sm}"), if sm <= 90 { version } else { "" })
        }
    };
    let triple = TargetTriple::create(triple);
    let level = if optimize { OptimizationLevel::Default } else { OptimizationLevel::Less };
    let target = Target::from_triple(&triple).map_err(failure("choosing a target"))?;
    let machine = target.create_target_machine(
        &triple,
        &cpu,
        features,
        level,
        RelocMode::PIC,
        CodeModel::Default,
    );
    machine.ok_or_else(|| failure("choosing a target")(format!("LLVM does not know {cpu}")))
}

/// Makes each call of [`EARLY_RETURN`] a return. It ends its block, before a jump without values.
fn return_early(module: &Module) {
    let Some(marker) = module.get_function(EARLY_RETURN) else { return };
    let builder = module.get_context().create_builder();
    while let Some(used) = marker.as_global_value().as_pointer_value().get_first_use() {
        let AnyValueEnum::InstructionValue(call) = used.get_user().as_any_value_enum() else {
            unreachable!("the marker is only called");
        };
        let block = call.get_parent().expect("the call is in a block");
        block.get_terminator().expect("the block is complete").erase_from_basic_block();
        call.erase_from_basic_block();
        builder.position_at_end(block);
        builder.build_return(None).expect("the builder has a position");
    }
    // SAFETY: nothing uses the function any more.
    unsafe { marker.delete() };
}

/// The PTX generator's optimisations take quadratic time, most of all in comparing addresses. The
/// driver's assembler does much the same ones.
fn leave_huge_kernels_to_the_driver(module: &Module) {
    let weight = |instruction: InstructionValue| match instruction.get_opcode() {
        InstructionOpcode::GetElementPtr => 10,
        _ => 1,
    };
    for function in module.get_functions() {
        let instructions = function.get_basic_block_iter().flat_map(|it| it.get_instructions());
        if instructions.map(weight).sum::<u64>() > HUGE_KERNEL {
            for kind in ["noinline", "optnone"].map(Attribute::get_named_enum_kind_id) {
                let attribute = module.get_context().create_enum_attribute(kind, 0);
                function.add_attribute(AttributeLoc::Function, attribute);
            }
        }
    }
}

/// Lets the linker drop all but one copy of what every object defines.
fn share_between_objects(module: &Module) {
    let functions = module.get_functions().map(|function| function.as_global_value());
    for symbol in
        functions.chain(module.get_globals()).filter(|it| it.get_linkage() == Linkage::WeakODR)
    {
        symbol.set_comdat(module.get_or_insert_comdat(&symbol.get_name().to_string_lossy()));
    }
}

#[cfg(test)]
mod tests {
    use std::process::{Command, exit};

    use super::*;

    #[test]
    fn a_fatal_error_reaches_our_handler() {
        const IN_CHILD: &str = "KCC_FAIL_IN_LLVM";
        if std::env::var_os(IN_CHILD).is_none() {
            let mut child = Command::new(std::env::current_exe().unwrap());
            let ended = child.arg("a_fatal_error_reaches").env(IN_CHILD, "1").output().unwrap();
            return assert_eq!(ended.status.code(), Some(70), "{ended:?}");
        }
        on_fatal_error(|error| exit(if error.message.contains("Empty") { 70 } else { 1 }));
        start_llvm();
        let context = inkwell::context::Context::create();
        let (module, builder) = (context.create_module("m"), context.create_builder());
        let empty = context.i8_type().array_type(0);
        let function =
            module.add_function("f", context.void_type().fn_type(&[empty.into()], false), None);
        builder.position_at_end(context.append_basic_block(function, ""));
        builder.build_return(None).unwrap();
        let machine = target_machine(Machine::Gpu { sm: 75, parameter_bytes: 0 }, false).unwrap();
        Optimized { module, machine }.assembly().unwrap();
    }
}

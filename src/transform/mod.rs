//! IR to IR: from a checked program to the worker form that lowering takes.
//!
//! [`fusion`] merges launches. [`kernel`] then improves each in item form, and [`cpu`] or [`gpu`]
//! maps its items to workers.

mod accumulators;
mod alignment;
mod barriers;
mod counters;
mod cpu;
mod dead_code;
mod distribute;
mod early_loads;
mod fills;
pub mod fusion;
mod gpu;
mod groups;
mod hoist;
mod item_checks;
mod kernel;
mod lanes;
mod mapping;
mod narrow;
mod place;
mod privates;
mod regions;
mod registers;
mod remarks;
mod rounds;
mod simplify;
mod strided;
mod tallies;
mod target_kind;
mod unroll;
mod version;
mod windows;

use indexmap::IndexSet;

use self::kernel::Kernel;
use self::target_kind::keep_to_target;
use crate::analysis::facts::Facts;
use crate::analysis::layout::pack;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::target::{BackendOptions, Target};

/// Replaces every launch with a dispatch for the target. Returns the remarks.
pub fn prepare(program: &mut Program, options: &BackendOptions) -> Vec<Diagnostic> {
    let mut remarks = Vec::new();
    for function in &mut program.functions {
        keep_to_target(function, matches!(options.target, Target::Cuda { .. }));
        if options.fuse {
            fusion::fuse(function, &options.target, &mut remarks);
        }
        if options.optimize {
            fusion::drop_unseen_temporary_fills(function);
        }
        let mut body = std::mem::take(&mut function.body);
        dispatch_launches(function, &mut Facts::default(), &mut body, options, &mut remarks);
        function.body = body;
        debug_assert_eq!(verify(function), Ok(()));
    }
    // Each version of a kernel makes the same ones.
    IndexSet::<Diagnostic>::from_iter(remarks).into_iter().collect()
}

/// Walks host code, so that each kernel knows what the checks and branches before it ensure.
fn dispatch_launches(
    function: &mut Function,
    facts: &mut Facts,
    block: &mut Block,
    options: &BackendOptions,
    remarks: &mut Vec<Diagnostic>,
) {
    for stmt in &mut block.stmts {
        if let Op::Launch(launch) = &mut stmt.op {
            let mark = facts.mark();
            let local_bytes = pack(function, &launch.body, &Space::Local, 1).bytes;
            let mut kernel = Kernel::new(function, facts, launch, stmt.site, options, remarks);
            let private_bytes = kernel.private_bytes;
            let variants = match &options.target {
                Target::Cpu(isas) => cpu::variants(&mut kernel, isas),
                Target::Cuda { .. } => gpu::variants(&mut kernel),
            };
            let Launch { name, range, group, .. } = launch.clone();
            stmt.op =
                Op::Dispatch(Dispatch { name, range, group, local_bytes, private_bytes, variants });
            facts.rewind(mark);
            continue;
        }
        for position in 0..stmt.op.blocks().len() {
            let mark = facts.mark();
            facts.enter(function, &stmt.op, position);
            dispatch_launches(
                function,
                facts,
                stmt.op.blocks_mut().swap_remove(position),
                options,
                remarks,
            );
            facts.rewind(mark);
        }
        facts.pass(function, &stmt.op);
    }
}

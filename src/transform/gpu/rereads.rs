//! Finds groups that go through one stretch of a global array several times, as a softmax does.
//! They rely on the first-level cache, which holds the stretches of only so many groups.

use crate::ir::*;
use crate::transform::kernel::Kernel;

/// The stretch that still fits when each warp of a multiprocessor has a group of its own.
const CACHED_BYTES: u64 = 1024;

/// A host `Bool`: whether a stretch is too long for that.
pub fn outgrow_cache(kernel: &mut Kernel) -> Value {
    let Kernel { function, launch, .. } = kernel;
    let mut any = function.bool(false);
    if launch.group.is_none() {
        return any;
    }
    let mut passes = Vec::new();
    for stmt in &launch.body.stmts {
        let Op::For(range) = &stmt.op else { continue };
        let read = range.body.captures(function).buffers.into_iter().filter(|&buffer| {
            let loads = |op: &Op| matches!(op, Op::Load(access) if access.buffer == buffer);
            function[buffer].space.is_global() && range.body.any(&loads)
        });
        passes.extend(read.map(|buffer| (buffer, range.hi)));
    }
    let host = launch.body.captures(function);
    for (position, &(buffer, end)) in passes.iter().enumerate() {
        if host.determine(function, end) && passes[..position].contains(&(buffer, end)) {
            let cached = function.int((CACHED_BYTES / function[buffer].element.bytes()) as i64);
            let is_longer = function.compare(CompareOp::Lt, cached, end);
            any = function.or(any, is_longer);
        }
    }
    any
}

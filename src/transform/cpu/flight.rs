//! Chooses the code that all of a group's items run at once, so that its tiles can stay in registers.

use std::ops::Range;

use super::plan::Plan;
use crate::analysis::samples::Samples;
use crate::analysis::work::Work;
use crate::ir::*;
use crate::transform::groups::declares_tile;

/// The most operations of all items together.
const MOST_CODE: u64 = 16_000;

/// The runs of `block`'s statements that are to be in flight: all of them, or else its exchanges.
pub fn runs_in_flight(
    function: &mut Function,
    plan: &Plan,
    block: &Block,
    is_usual: bool,
) -> Vec<Range<usize>> {
    if !declares_tile(function, block) {
        return Vec::new();
    }
    if is_usual && fits_in_flight(function, plan, block) {
        return std::iter::once(0..block.stmts.len()).collect();
    }
    let kinds = Vec::from_iter(block.stmts.iter().map(|stmt| is_exchange(function, plan, stmt)));
    let (mut runs, mut end) = (Vec::new(), 0);
    for alike in kinds.chunk_by(|a, b| a == b) {
        let run = end..end + alike.len();
        end = run.end;
        let stmts = &block.stmts[run.clone()];
        let steps = stmts.iter().filter(|stmt| stmt.op == Op::Barrier(Level::Group)).count();
        if alike[0] && steps > 1 && fits_in_flight(function, plan, &Block::of(stmts.to_vec())) {
            runs.push(run);
        }
    }
    runs
}

/// Whether the statement only passes values through tiles of a cell or two for each item.
fn is_exchange(function: &Function, plan: &Plan, stmt: &Stmt) -> bool {
    let items: u32 = plan.mapping.group.iter().product();
    let is_small = |buffer: Buffer| {
        function[buffer].space == Space::Local
            && function.cell_count(buffer).is_some_and(|cells| cells <= 2 * u64::from(items))
    };
    !stmt.any(&|op| match op {
        Op::Load(access) | Op::Store(access, _) => !is_small(access.buffer),
        Op::Declare { buffer, .. } => function[*buffer].space != Space::Local,
        Op::Barrier(_) | Op::If(If { versioned: false, .. }) => false,
        _ => true,
    })
}

/// Whether all of `code` may be in flight, and gains by it.
pub fn fits_in_flight(function: &mut Function, plan: &Plan, code: &Block) -> bool {
    if !plan.could_fit_in_registers() {
        return false;
    }
    let work = Work::of(function, code);
    if !work.has_barriers
        || code.any(&|op| matches!(op, Op::If(If { versioned: true, .. })))
        || work.code_size * u64::from(plan.mapping.slots()) > MOST_CODE
    {
        return false;
    }
    let mut items = Samples::of_items(function, &plan.mapping.group);
    let mut has_known_cells = true;
    let (mut loads, mut stores) = (0, 0);
    let in_tile =
        |op: &Op| op.access().is_some_and(|access| function[access.buffer].space == Space::Local);
    code.walk(&mut |stmt| match &stmt.op {
        Op::Load(access) | Op::Store(access, _) if in_tile(&stmt.op) => {
            has_known_cells &= items.get(function, access.index).is_some();
            *if stmt.results.is_empty() { &mut stores } else { &mut loads } += 1;
        }
        Op::Atomic { .. } | Op::For(_) | Op::While(_) => has_known_cells &= !stmt.any(&in_tile),
        _ => {}
    });
    // For a stencil, a load at an odd address is a shuffle that takes no register.
    has_known_cells && loads <= 4 * stores
}

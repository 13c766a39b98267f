//! Turns guards on the local index into bounds of the loops over a group's items.

use std::ops::Range;

use crate::analysis::samples::Samples;
use crate::ir::*;
use crate::transform::mapping::Mapping;

/// The items for which a statement may do anything.
fn active_items(function: &Function, items: &mut Samples, op: &Op) -> Vec<bool> {
    let guard = match op {
        Op::If(branch) if branch.otherwise.stmts.is_empty() && branch.then.yields.is_empty() => {
            branch.condition
        }
        Op::Store(access, _) | Op::Atomic { access, .. } => access.mask,
        Op::Load(_) | Op::Declare { .. } => return vec![false; items.count()],
        _ => return vec![true; items.count()],
    };
    items.split_mask(function, guard).0
}

/// Puts a barrier around each top-level branch that few items take, so that it has loops of its own.
pub fn isolate_guards(function: &mut Function, body: &mut Block, group: &[u32]) {
    let mut items = Samples::of_items(function, group);
    let has_barrier = |stmt: &Stmt| stmt.any(&|op| *op == Op::Barrier(Level::Group));
    for mut stmt in std::mem::take(&mut body.stmts) {
        if has_barrier(&stmt) {
            stmt.op
                .blocks_mut()
                .into_iter()
                .for_each(|inner| isolate_guards(function, inner, group));
        }
        let is_rare = matches!(stmt.op, Op::If(_)) && {
            let active = active_items(function, &mut items, &stmt.op);
            active.iter().filter(|&&is_active| is_active).count() * 2 <= active.len()
        };
        let barrier = is_rare.then(|| function.stmt(Op::Barrier(Level::Group), &[]));
        body.stmts.extend(barrier.clone());
        body.stmts.push(stmt);
        body.stmts.extend(barrier);
    }
}

/// For each axis of `mapping`, the repeats that hold an item for which `region` does anything.
pub fn active_repeats(
    function: &mut Function,
    region: &Block,
    mapping: &Mapping,
) -> Vec<Range<u32>> {
    let mut items = Samples::of_items(function, &mapping.group);
    let mut active = vec![false; items.count()];
    for stmt in &region.stmts {
        let own = active_items(function, &mut items, &stmt.op);
        active.iter_mut().zip(own).for_each(|(any, own)| *any |= own);
    }
    let active = || (0..).zip(&active).filter_map(|(item, &is_active)| is_active.then_some(item));
    let span = |axis| {
        let repeats = || active().map(|item| mapping.repeat_of(item, axis));
        repeats().min().unwrap_or(0)..repeats().max().unwrap_or(0) + 1
    };
    (0..mapping.axes.len()).map(span).collect()
}

//! Gives a cell that a loop updates in every round, as in `for k in 0..n { out[i] += x[k]; }`, a
//! private stand-in for the length of the loop.

use indexmap::IndexSet;

use super::hoist::runs_at_all;
use crate::analysis::linear::are_apart;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// `body` must be fresh from the simplifier. Returns whether anything changed. The stand-ins are
/// arrays of one cell, for [`super::registers`] to turn into values.
pub fn keep_accumulators_private(function: &mut Function, body: &mut Block) -> bool {
    let (uniformity, mut changed) = (Uniformity::of(function, body), false);
    body.each_block(&mut |block| {
        for mut stmt in std::mem::take(&mut block.stmts) {
            let mut write_backs = Vec::new();
            if let Op::For(range) = &mut stmt.op {
                function.site = stmt.site;
                for cell in accumulators(function, &uniformity, range) {
                    write_backs.extend(stand_in(function, range, cell, &mut block.stmts));
                }
            }
            changed |= !write_backs.is_empty();
            block.stmts.push(stmt);
            block.stmts.extend(write_backs);
        }
    });
    changed
}

/// The cells that every round loads and stores, and that nothing else in the loop can reach. So an
/// item still touches only what it did, and no other item can tell without a race.
fn accumulators(function: &Function, uniformity: &Uniformity, range: &For) -> Vec<Access> {
    let shows_stores = |op: &Op| op.meeting().is_some() || matches!(op, Op::Fence(_));
    let is_stored = |cell: &Access| {
        range
            .body
            .stmts
            .iter()
            .any(|stmt| matches!(stmt.op, Op::Store(access, _) if access == *cell))
    };
    let is_own_and_fixed = |cell: &Access| {
        uniformity.varies(function, cell.index)
            && [cell.index, cell.mask].iter().all(|&of| function.predates(of, range.index.index()))
    };
    let loads = range.body.stmts.iter().filter_map(|stmt| match stmt.op {
        Op::Load(cell) if is_own_and_fixed(&cell) => Some(cell),
        _ => None,
    });
    let mut cells = Vec::from_iter(loads.collect::<IndexSet<_>>().into_iter().filter(is_stored));
    if range.body.any(&shows_stores) {
        return Vec::new();
    }
    range.body.walk(&mut |Stmt { op, .. }| {
        cells.retain(|cell| match (op, op.access()) {
            (_, Some(other)) if other.buffer != cell.buffer => true,
            (Op::Load(other) | Op::Store(other, _), _) => {
                other == cell || are_apart(function, cell, other)
            }
            (_, other) => other.is_none() && op.written_buffer() != Some(cell.buffer),
        })
    });
    cells
}

/// Adds what comes before the loop to `out`, and returns what comes after it.
fn stand_in(
    function: &mut Function,
    range: &mut For,
    cell: Access,
    out: &mut Vec<Stmt>,
) -> Vec<Stmt> {
    let Some(runs) = runs_at_all(function, range) else { return Vec::new() };
    let outside = Access { mask: function.and(cell.mask, runs), ..cell };
    let mut first = outside;
    let mut earlier = range.body.stmts.iter().take_while(|stmt| stmt.op != Op::Load(cell));
    if earlier.any(|stmt| stmt.any(&|op| matches!(op, Op::Check { .. }))) {
        // That check may be what makes the load safe. If so, it fails before the value is used.
        let each = function[cell.buffer].element.bytes() / cell.ty.bytes();
        let elements = function.length(cell.buffer);
        let cells = function.binary_int(BinaryOp::Mul, elements, each as i64);
        let is_inside = function.compare(CompareOp::Below, cell.index, cells);
        first.mask = function.and(first.mask, is_inside);
    }
    let fill = Some(function.emit(out, Op::Load(first), cell.ty));
    let (buffer, zero) = (function.add_array("a sum", Space::Private, cell.ty, 1), function.int(0));
    out.push(function.stmt(Op::Declare { buffer, fill }, &[]));
    let own = Access { buffer, index: zero, ..cell };
    range.body.walk_mut(&mut |stmt| {
        stmt.op.access_mut().into_iter().filter(|access| **access == cell).for_each(|it| *it = own)
    });
    let mut after = Vec::new();
    let last = function.emit_load(&mut after, buffer, zero, cell.ty);
    after.push(function.stmt(Op::Store(outside, last), &[]));
    after
}

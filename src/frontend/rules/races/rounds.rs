//! Whether the middle rounds of a loop can hold a race that its first and last ones do not show.

use rustc_hash::FxHashSet;

use super::suspects::Suspects;
use crate::ir::{Function, Op, Stmt};

/// Whether the round decides which cells the suspects of the loop `stmt` touch, or which of them
/// and of its barriers are reached.
pub fn differ(function: &Function, suspects: &Suspects, stmt: &Stmt) -> bool {
    let mut moving = FxHashSet::from_iter(stmt.op.locals());
    let mut deciding = Vec::new();
    let matters = |stmt: &Stmt| {
        let mut matters = false;
        stmt.walk(&mut |it| matters |= suspects.contains(it) || matches!(it.op, Op::Barrier(_)));
        matters
    };
    for block in stmt.op.blocks() {
        block.walk(&mut |inner| {
            let (controls, carried) = match &inner.op {
                Op::If(branch) => (vec![branch.condition], &[][..]),
                Op::For(range) => (vec![range.lo, range.hi, range.step], &range.params[..]),
                Op::While(repeat) => (vec![repeat.condition()], &repeat.params[..]),
                op => {
                    let suspect = op.access().filter(|_| suspects.contains(inner));
                    return deciding.extend(suspect.map(|access| access.index));
                }
            };
            moving.extend(carried.iter().chain(&inner.results));
            if matters(inner) {
                deciding.extend(controls);
            }
        });
    }
    function.reachable(deciding).iter().any(|value| moving.contains(value))
}

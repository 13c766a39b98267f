//! Counts from zero in a loop that each item starts elsewhere, but that is equally long for all, as
//! over a window `x - r..x + r + 1`. The items then need no masks.

use crate::analysis::facts::Facts;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// Returns whether anything changed. The result is to be simplified.
pub fn count_windows_from_zero(
    function: &mut Function,
    facts: &mut Facts,
    body: &mut Block,
) -> bool {
    let uniformity = Uniformity::of(function, body);
    within(function, facts, &uniformity, body)
}

fn within(
    function: &mut Function,
    facts: &mut Facts,
    uniformity: &Uniformity,
    block: &mut Block,
) -> bool {
    let mut changed = false;
    for Stmt { op, .. } in &mut block.stmts {
        for position in 0..op.blocks().len() {
            let mark = facts.mark();
            facts.enter(function, op, position);
            changed |= within(function, facts, uniformity, op.blocks_mut().swap_remove(position));
            facts.rewind(mark);
        }
        let Op::For(range) = op else { continue };
        let length = facts.exact(function, range.hi).minus(&facts.exact(function, range.lo));
        if uniformity.varies(function, range.lo)
            && !length.atoms().any(|atom| uniformity.varies(function, atom))
            && facts.form_interval(function, &length).fits(Type::I64)
        {
            let (offset, mut copier) = (function.bind(Type::I64), Copier::default());
            copier.replace(range.index, function.binary(BinaryOp::Add, range.lo, offset));
            copier.substitute(function, &mut range.body);
            (range.index, range.lo) = (offset, function.int(0));
            range.hi = length.build(function, Type::I64);
            changed = true;
        }
    }
    changed
}

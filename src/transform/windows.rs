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
    let (uniformity, mut changed) = (Uniformity::of(function, body), false);
    facts.at_each_stmt(function, body, &mut |function, facts, stmt| {
        let Op::For(range) = &mut stmt.op else { return };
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
    });
    changed
}

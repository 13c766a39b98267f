//! Splits a loop in which the items stride through a common range, as in a `forall`, into the
//! rounds that all of them take, which need no masks, and the rest.

use super::unroll::inlined;
use crate::analysis::facts::Facts;
use crate::analysis::interval::Interval;
use crate::analysis::linear::Linear;
use crate::analysis::size::size;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// The largest body that is worth having twice.
const MOST_CODE: usize = 400;
/// The common rounds stay within this of zero, so that counting them cannot wrap.
const REACH: i64 = 1 << 61;

/// Returns whether anything changed. The result is to be simplified.
pub fn split_strided_loops(function: &mut Function, facts: &mut Facts, body: &mut Block) -> bool {
    let uniformity = Uniformity::of(function, body);
    let mut changed = false;
    body.each_block(&mut |block| {
        for stmt in &mut block.stmts {
            let Op::For(range) = &stmt.op else { continue };
            let Some(start) = common_start(function, facts, &uniformity, range) else { continue };
            function.site = stmt.site;
            let both = split(function, range, start, stmt.site);
            stmt.op = inlined(function, both);
            changed = true;
        }
    });
    changed
}

/// A uniform index, and how far after it the last item starts.
fn common_start(
    function: &mut Function,
    facts: &mut Facts,
    uniformity: &Uniformity,
    range: &For,
) -> Option<(Value, i64)> {
    let varies = |value| uniformity.varies(function, value);
    let (own, common) = Linear::of(function, range.lo).partition(|atom, _| varies(atom));
    let spread = facts.form_interval(function, &own);
    let is_strided = !own.terms.is_empty()
        && !varies(range.hi)
        && !varies(range.step)
        && function.as_int(range.step).is_none_or(|step| step > spread.hi)
        && range.guard.is_none()
        && spread.within(Interval::new(0, 1 << 31))
        && size(function, &range.body, &[range.index]) <= MOST_CODE;
    is_strided.then(|| (common.build(function, Type::I64), spread.hi as i64))
}

fn split(function: &mut Function, range: &For, (base, spread): (Value, i64), site: Site) -> Block {
    use BinaryOp::*;
    let [zero, one, lowest, highest] = [0, 1, -REACH, REACH].map(|number| function.int(number));
    let limit = function.binary(Min, range.hi, highest);
    let conditions = [(lowest, base), (base, limit), (one, range.step), (range.step, highest)]
        .map(|(less, more)| function.compare(CompareOp::Le, less, more));
    let (is_tame, distance) = (function.all(conditions), function.binary(Sub, limit, base));
    // The last item's rounds, rounded up.
    let distance = function.binary(Add, distance, range.step);
    let distance = function.binary_int(Sub, distance, spread + 1);
    let distance = function.binary(Max, distance, zero);
    let distance = function.select(is_tame, distance, zero);
    let rounds = function.binary(Div, distance, range.step);
    let index_at = |function: &mut Function, round| {
        let travelled = function.binary(Mul, round, range.step);
        function.binary(Add, range.lo, travelled)
    };

    let (round, types) = (function.bind(Type::I64), function.types(&range.inits));
    let params: Vec<_> = types.iter().map(|&ty| function.bind(ty)).collect();
    let mut copier = Copier::default();
    copier.replace(range.index, index_at(function, round));
    copier.replace_all(&range.params, &params);
    let counted = For::counting(round, [zero, rounds, one], copier.block(function, &range.body));
    function.site = site;
    let common = Op::For(For { params, inits: range.inits.clone(), ..counted });
    let common = function.stmt(common, &types);
    let rest =
        For { lo: index_at(function, rounds), inits: common.results.clone(), ..range.clone() };
    let rest = function.stmt(Op::For(rest), &types);
    Block { yields: rest.results.clone(), stmts: vec![common, rest] }
}

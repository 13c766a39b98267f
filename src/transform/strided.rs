//! Splits a loop in which the items stride through a common range, as in a `forall`, into the
//! rounds that all of them take, which need no masks, and the rest.

use super::unroll::rewrite_loops;
use crate::analysis::facts::Facts;
use crate::analysis::interval::Interval;
use crate::analysis::linear::Linear;
use crate::analysis::size::size;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// The largest body that is worth having twice.
const MOST_CODE: usize = 400;
/// Rounds are counted only between this and [`RANGE_LIMIT`], where that cannot wrap.
const LOWEST: i64 = -(1 << 60);
const LONGEST_STEP: i64 = 1 << 60;

/// Returns whether anything changed. The result is to be simplified.
pub fn split_strided_loops(function: &mut Function, facts: &mut Facts, body: &mut Block) -> bool {
    let uniformity = Uniformity::of(function, body);
    rewrite_loops(function, body, |function, stmt, range| {
        let start = common_start(function, facts, &uniformity, range)?;
        function.site = stmt.site;
        Some(split(function, facts, range, start, stmt.site))
    })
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

fn split(
    function: &mut Function,
    facts: &mut Facts,
    range: &For,
    (base, spread): (Value, i64),
    site: Site,
) -> Block {
    use BinaryOp::*;
    let [zero, one, lowest, highest, longest] =
        [0, 1, LOWEST, RANGE_LIMIT, LONGEST_STEP].map(|number| function.int(number));
    let orders = [[lowest, base, highest], [lowest, range.hi, highest], [one, range.step, longest]];
    let pairs = orders.iter().flat_map(|order| order.windows(2));
    let conditions =
        Vec::from_iter(pairs.map(|pair| function.compare(CompareOp::Le, pair[0], pair[1])));
    let is_one_left = function.as_const(range.step).is_some()
        && conditions.iter().all(|&condition| facts.decide(function, condition) == Some(true));
    let (is_tame, distance) = (function.all(conditions), function.binary(Sub, range.hi, base));
    // The last item's rounds, rounded up.
    let padded = function.binary(Add, distance, range.step);
    let padded = function.binary_int(Sub, padded, spread + 1);
    let padded = function.binary(Max, padded, zero);
    let padded = function.select(is_tame, padded, zero);
    let rounds = function.binary(Div, padded, range.step);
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
    let (next, carried) = (index_at(function, rounds), common.results.clone());
    let rest = if is_one_left {
        let mut copier = Copier::default();
        copier.replace(range.index, next);
        copier.replace_all(&range.params, &carried);
        // In small numbers, so that a vector of them has as many lanes as one of data.
        let travelled = function.binary(Mul, rounds, range.step);
        let [own, left] =
            [(range.lo, base), (distance, travelled)].map(|(a, b)| function.binary(Sub, a, b));
        let left = function.binary(Min, left, range.step);
        let left = function.binary(Max, left, zero);
        let under = |function: &mut Function, less, then| {
            let condition = function.compare(CompareOp::Lt, less, left);
            Op::If(If {
                condition,
                then,
                otherwise: Block::yielding(carried.clone()),
                versioned: false,
            })
        };
        let round = copier.block(function, &range.body);
        let round = under(function, own, round);
        let round = function.stmt(round, &types);
        under(function, zero, Block { yields: round.results.clone(), stmts: vec![round] })
    } else {
        Op::For(For { lo: next, inits: carried, ..range.clone() })
    };
    function.site = site;
    let rest = function.stmt(rest, &types);
    Block { yields: rest.results.clone(), stmts: vec![common, rest] }
}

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
            let Some(base) = common_start(function, facts, &uniformity, range) else { continue };
            function.site = stmt.site;
            let both = split(function, range, base, stmt.site);
            stmt.op = inlined(function, both);
            changed = true;
        }
    });
    changed
}

/// A uniform index such that each item starts less than a step after it.
fn common_start(
    function: &mut Function,
    facts: &mut Facts,
    uniformity: &Uniformity,
    range: &For,
) -> Option<Value> {
    let step = function.as_int(range.step).filter(|step| (1..1 << 31).contains(step))?;
    let varies = |value| uniformity.varies(function, value);
    let (own, common) = Linear::of(function, range.lo).partition(|atom, _| varies(atom));
    let is_strided = !own.terms.is_empty()
        && !varies(range.hi)
        && range.guard.is_none()
        && facts.form_interval(function, &own).within(Interval::new(0, step - 1))
        && size(function, &range.body, &[range.index]) <= MOST_CODE;
    is_strided.then(|| common.build(function, Type::I64))
}

fn split(function: &mut Function, range: &For, base: Value, site: Site) -> Block {
    use BinaryOp::*;
    let [zero, one, lowest] = [0, 1, -REACH].map(|number| function.int(number));
    let limit = function.binary_int(Min, range.hi, REACH);
    let conditions = [(lowest, base), (base, limit)]
        .map(|(less, more)| function.compare(CompareOp::Le, less, more));
    let (is_tame, distance) = (function.all(conditions), function.binary(Sub, limit, base));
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

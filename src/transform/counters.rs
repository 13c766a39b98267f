//! Finds the variables that a loop steps by hand, as in `while i < n { ...; i += stride; }`.
//!
//! Such a `while` becomes a counted loop, and any other such variable a function of the round. The
//! later passes then know its range, and how far apart the items' values are.

use rustc_hash::FxHashSet;

use super::unroll::inlined;
use crate::analysis::facts::Facts;
use crate::analysis::interval::Interval;
use crate::analysis::strides::{Counter, counters};
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// `body` must be fresh from the simplifier. Returns whether anything changed. The result is to be
/// simplified.
pub fn count_while_loops(function: &mut Function, facts: &mut Facts, body: &mut Block) -> bool {
    let (written, mut changed) = (body.written_buffers(), false);
    facts.at_each_stmt(function, body, &mut |function, facts, stmt| {
        function.site = stmt.site;
        if let Op::While(repeat) = &stmt.op
            && has_a_fixed_head(function, repeat, &written)
            && let Some(counted) = counted(function, facts, repeat)
        {
            stmt.op = inlined(function, counted);
            changed = true;
        }
    });
    changed
}

/// Whether the statements of the head do the same in every round, so that once is enough.
fn has_a_fixed_head(function: &Function, repeat: &While, written: &FxHashSet<Buffer>) -> bool {
    repeat.head.stmts.iter().all(|Stmt { op, .. }| {
        let is_pure = match op {
            Op::Load(access) => !written.contains(&access.buffer),
            _ => matches!(op, Op::Check { .. }),
        };
        is_pure && op.operands().into_iter().all(|&operand| is_fixed(function, repeat, operand))
    })
}

/// For a value of a head whose statements are fixed.
fn is_fixed(function: &Function, repeat: &While, value: Value) -> bool {
    !function.reachable([value]).iter().any(|of| repeat.params.contains(of))
}

/// The position of a flag that must be true for a round to start, and the other conditions.
fn guard_and_tests(function: &Function, repeat: &While) -> (Option<usize>, Vec<Value>) {
    let mut tests = function.conjuncts(repeat.condition());
    let guard = repeat.params.iter().position(|param| tests.contains(param));
    tests.retain(|&test| guard.is_none_or(|guard| test != repeat.params[guard]));
    (guard, tests)
}

fn counted(function: &mut Function, facts: &mut Facts, repeat: &While) -> Option<Block> {
    let While { params, inits, head, body } = repeat;
    let (guard, tests) = guard_and_tests(function, repeat);
    let &[test] = &tests[..] else { return None };
    let counters = counters(function, *params.first()?, params, guard, body);
    let (position, [lo, hi, step]) = counters.iter().find_map(|counter| {
        Some((counter.position, bounds(function, facts, repeat, test, counter)?))
    })?;

    let (site, index, mut body) = (function.site, function.bind(Type::I64), body.clone());
    let mut copier = Copier::default();
    copier.replace(params[position], function.convert(index, function.ty(params[position])));
    copier.substitute(function, &mut body);
    let range =
        For { index, lo, hi, step, params: params.clone(), inits: inits.clone(), guard, body };
    function.site = site;
    let stmt = function.stmt(Op::For(range), &function.types(params));
    let mut copier = Copier::default();
    copier.replace_all(params, &stmt.results);
    let yields = copier.values(function, repeat.exits());
    Some(Block { stmts: head.stmts.iter().cloned().chain([stmt]).collect(), yields })
}

/// Those of a counted loop, if `test` compares the counter with a limit that it heads for, and
/// passes without wrapping.
fn bounds(
    function: &mut Function,
    facts: &mut Facts,
    repeat: &While,
    test: Value,
    counter: &Counter,
) -> Option<[Value; 3]> {
    let Node::Compare(op @ (CompareOp::Lt | CompareOp::Le), less, more) = function.node(test)
    else {
        return None;
    };
    let (param, first) = (repeat.params[counter.position], repeat.inits[counter.position]);
    let (limit, direction) = [(less, more, 1), (more, less, -1)]
        .into_iter()
        .find_map(|(side, limit, direction)| (side == param).then_some((limit, direction)))?;
    let ty = function.ty(param);
    // A constant keeps its sign, even in an unsigned type.
    let step = counter
        .stride
        .build(function, if counter.stride.terms.is_empty() { Type::I64 } else { ty });
    let [firsts, limits, steps] = [first, limit, step].map(|of| facts.interval(function, of));
    let beyond = if op == CompareOp::Le { direction } else { 0 };
    let ends = limits.plus(Interval::point(beyond.into()));
    let exits = ends.plus(Interval::point((-direction).into())).plus(steps);
    let furthest = Interval::point(if direction > 0 { exits.hi } else { exits.lo });
    let is_sound = is_fixed(function, repeat, limit)
        && steps.times(Interval::point(direction.into())).lo > 0
        && furthest.fits(ty)
        && [firsts, limits, ends, steps].iter().all(|of| of.fits(Type::I64));
    is_sound.then(|| {
        let [lo, limit, step] = [first, limit, step].map(|of| function.convert(of, Type::I64));
        [lo, function.binary_int(BinaryOp::Add, limit, beyond), step]
    })
}

/// Writes the counters that steer a loop's statements in terms of its index. Where that cannot be
/// done and items run in `lockstep`, they share how far they have come. The rest is as for
/// [`count_while_loops`].
pub fn derive_counters(function: &mut Function, body: &mut Block, lockstep: bool) -> bool {
    let (uniformity, mut changed) = (Uniformity::of(function, body), false);
    body.each_block(&mut |block| {
        for Stmt { op, results, site } in &mut block.stmts {
            let (found, guard) = match &*op {
                Op::For(For { index, params, guard, body, .. }) => {
                    (counters(function, *index, params, *guard, body), *guard)
                }
                Op::While(repeat @ While { params, body, .. }) if !params.is_empty() => {
                    let guard = guard_and_tests(function, repeat).0;
                    (counters(function, params[0], params, guard, body), guard)
                }
                _ => continue,
            };
            let mut copier = Copier::default();
            let steering = if found.is_empty() { Vec::new() } else { steering(function, op) };
            let mut is_derived = false;
            for Counter { position, stride } in found {
                let (params, inits, _) = op.carried().expect("it is a loop");
                let (param, first) = (params[position], inits[position]);
                if !steering.contains(&param)
                    || stride.atoms().any(|of| uniformity.varies(function, of))
                {
                    continue;
                }
                function.site = *site;
                let stride = stride.build(function, function.ty(param));
                let is_common = !uniformity.varies(function, first);
                let is_ragged =
                    matches!(op, Op::For(range) if uniformity.varies(function, range.lo));
                let distance = match from_index(function, op, stride) {
                    _ if is_common && is_ragged => continue,
                    Some(distance) => distance,
                    None if lockstep && !is_common => common_counter(function, op, results, stride),
                    None => continue,
                };
                copier.replace(param, function.binary(BinaryOp::Add, first, distance));
                is_derived = true;
            }
            // A head also runs after a round that left early, and so did not step.
            let heads = usize::from(matches!(op, Op::While(_)) && guard.is_some());
            for inner in op.blocks_mut().into_iter().skip(heads).filter(|_| is_derived) {
                copier.substitute(function, inner);
                changed = true;
            }
        }
    });
    changed
}

/// What the indices of a loop's accesses are computed from.
fn steering(function: &Function, op: &Op) -> Vec<Value> {
    let mut indices = Vec::new();
    for block in op.blocks() {
        block.walk(&mut |stmt| indices.extend(stmt.op.access().map(|access| access.index)));
    }
    function.reachable(indices).into_iter().collect()
}

/// How far a counter has come, if the index tells that without a division.
fn from_index(function: &mut Function, op: &Op, stride: Value) -> Option<Value> {
    let Op::For(range) = op else { return None };
    let ty = function.ty(stride);
    let factor = match (function.as_int(stride), function.as_int(range.step)) {
        (_, Some(1)) => stride,
        (Some(stride), Some(step)) if stride.checked_rem(step) == Some(0) => {
            function.constant(Const::int(ty, stride / step))
        }
        _ if stride == range.step => function.int(1),
        _ => return None,
    };
    let travelled = function.binary(BinaryOp::Sub, range.index, range.lo);
    let travelled = function.convert(travelled, ty);
    Some(function.binary(BinaryOp::Mul, travelled, factor))
}

/// Makes the loop carry a counter that starts from zero.
fn common_counter(
    function: &mut Function,
    op: &mut Op,
    results: &mut Vec<Value>,
    stride: Value,
) -> Value {
    let ty = function.ty(stride);
    if let Op::For(_) = op {
        results.push(function.bind(ty));
    }
    let (params, inits, body) = op.carried_mut().expect("it is a loop");
    let counter = function.bind(ty);
    params.push(counter);
    inits.push(function.zero(ty));
    body.yields.push(function.binary(BinaryOp::Add, counter, stride));
    counter
}

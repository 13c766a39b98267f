//! Makes each round of a small innermost loop do the work of several, so that the accesses of
//! neighbouring rounds can become one, and so that no check stands between their loads.

use crate::analysis::linear::Linear;
use crate::analysis::size::size;
use crate::ir::*;
use crate::transform::unroll::inlined;

const FACTOR: i64 = 4;
const MOST_CODE: usize = 64;
/// Rounds beyond this are left as they are, so that rounding an index up cannot wrap.
const REACH: i64 = 1 << 62;

/// Only loops over constants are merged, unless the code `may_grow` for the odd rounds of others.
/// Returns whether anything changed. The result is to be simplified.
pub fn merge_rounds(function: &mut Function, body: &mut Block, may_grow: bool) -> bool {
    let mut changed = false;
    body.each_block(&mut |block| {
        for stmt in &mut block.stmts {
            if let Op::For(range) = &stmt.op
                && (may_grow
                    || [range.lo, range.hi].iter().all(|&end| function.as_int(end).is_some()))
                && pays(function, range)
            {
                let loops = in_parts(function, range, stmt.site);
                stmt.op = inlined(function, loops);
                changed = true;
            }
        }
    });
    changed
}

fn pays(function: &Function, range: &For) -> bool {
    let gains = |op: &Op| match op {
        Op::Load(access) | Op::Store(access, _) => {
            function[access.buffer].space != Space::Private
                && Linear::of(function, access.index).coefficient(range.index) == 1
        }
        _ => matches!(op, Op::Check { .. }),
    };
    function.as_int(range.step) == Some(1)
        && range.guard.is_none()
        && !range.body.any(&|op| !op.blocks().is_empty() || op.meeting().is_some())
        && range.body.any(&gains)
        && size(function, &range.body, &[range.index]) <= MOST_CODE
}

/// Single rounds up to a multiple of [`FACTOR`], merged ones, and single ones to the end. The
/// simplifier drops the loops that are empty.
fn in_parts(function: &mut Function, range: &For, site: Site) -> Block {
    use BinaryOp::*;
    let shift = FACTOR.ilog2().into();
    let start = function.binary_int(Min, range.lo, REACH);
    let padded = function.binary_int(Add, start, FACTOR - 1);
    let first = function.binary_int(Shr, padded, shift);
    let end = function.binary_int(Min, range.hi, REACH);
    let end = function.binary_int(Shr, end, shift);
    let end = function.binary(Max, first, end);
    let [aligned, passed] = [first, end].map(|round| function.binary_int(Mul, round, FACTOR));
    let head = For { hi: function.binary(Min, aligned, range.hi), ..range.clone() };
    let tail = For { lo: function.binary(Max, passed, range.lo), ..range.clone() };
    let middle = For { lo: first, hi: end, ..merged(function, range) };

    let mut parts = Block::yielding(range.inits.clone());
    for part in [head, middle, tail] {
        function.site = site;
        let types = function.types(&parts.yields);
        let stmt = function.stmt(Op::For(For { inits: parts.yields, ..part }), &types);
        let stmt = Copier::default().stmt(function, &stmt);
        parts.yields = stmt.results.clone();
        parts.stmts.push(stmt);
    }
    parts
}

/// The loop with an index that counts [`FACTOR`] rounds as one.
fn merged(function: &mut Function, range: &For) -> For {
    let index = function.bind(Type::I64);
    let first = function.binary_int(BinaryOp::Mul, index, FACTOR);
    let mut body = Block::yielding(range.params.clone());
    let mut stmts = Vec::new();
    for offset in 0..FACTOR {
        let mut copier = Copier::default();
        copier.replace(range.index, function.binary_int(BinaryOp::Add, first, offset));
        copier.replace_all(&range.params, &body.yields);
        let copy = copier.block(function, &range.body);
        stmts.extend(copy.stmts.into_iter().enumerate());
        body.yields = copy.yields;
    }
    if rounds_are_independent(function, range) {
        stmts.sort_by_key(|&(position, _)| position);
    }
    body.stmts = stmts.into_iter().map(|(_, stmt)| stmt).collect();
    For { index, body, ..range.clone() }
}

/// Whether each statement may run for several rounds before the next statement starts.
fn rounds_are_independent(function: &Function, range: &For) -> bool {
    let stmts = &range.body.stmts;
    let accesses = |buffer| {
        stmts.iter().filter(|stmt| stmt.op.access().is_some_and(|of| of.buffer == buffer)).count()
    };
    let can_move = |stmt: &Stmt| match &stmt.op {
        Op::Store(access, _) => accesses(access.buffer) == 1,
        Op::Check { failure, .. } => failure.status == Status::OutOfBounds,
        op => matches!(op, Op::Load(_)),
    };
    let operands = stmts.iter().flat_map(|stmt| stmt.op.operands()).copied();
    stmts.iter().all(can_move)
        && !function.reachable(operands).iter().any(|value| range.params.contains(value))
}

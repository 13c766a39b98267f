//! Replaces the check or the load that a counted loop makes in every round with one before the loop.

use crate::analysis::linear::Linear;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// `body` must be fresh from the simplifier. Returns whether anything moved.
pub fn hoist_checks(function: &mut Function, body: &mut Block) -> bool {
    checks_within(function, &Uniformity::of(function, body), body)
}

fn checks_within(function: &mut Function, uniformity: &Uniformity, body: &mut Block) -> bool {
    let mut moved = false;
    for mut stmt in std::mem::take(&mut body.stmts) {
        for inner in stmt.op.blocks_mut() {
            moved |= checks_within(function, uniformity, inner);
        }
        if let Op::For(range) = &mut stmt.op
            && reaches_every_round(function, range)
        {
            let mut hoisted = Vec::new();
            for inner in std::mem::take(&mut range.body.stmts) {
                match for_all_rounds(function, uniformity, range, &inner) {
                    Some(checks) => hoisted.extend(checks),
                    None => range.body.stmts.push(inner),
                }
            }
            moved |= !hoisted.is_empty();
            body.stmts.extend(hoisted);
        }
        body.stmts.push(stmt);
    }
    moved
}

/// The same for loads of arrays that nothing writes.
pub fn hoist_loads(function: &mut Function, body: &mut Block) -> bool {
    let (written, mut moved) = (body.written_buffers(), false);
    body.each_block(&mut |block| {
        for mut stmt in std::mem::take(&mut block.stmts) {
            if let Op::For(range) = &mut stmt.op
                && let Some(runs) = runs_at_all(function, range)
            {
                // A check may be what makes the loads after it safe.
                let is_check = |stmt: &Stmt| matches!(stmt.op, Op::Check { .. });
                let unchecked = range.body.stmts.iter().take_while(|stmt| !is_check(stmt)).count();
                let outside = range.index.index();
                let is_fixed = |inner: &mut Stmt| {
                    matches!(inner.op, Op::Load(access) if !written.contains(&access.buffer))
                        && inner.op.operands().into_iter().all(|&of| function.predates(of, outside))
                };
                for mut load in Vec::from_iter(range.body.stmts.extract_if(..unchecked, is_fixed)) {
                    let mask = load.op.mask_mut().expect("a load has a mask");
                    *mask = function.and(*mask, runs);
                    block.stmts.push(load);
                    moved = true;
                }
            }
            block.stmts.push(stmt);
        }
    });
    moved
}

/// When a loop that counts upwards has a first round.
pub fn runs_at_all(function: &mut Function, range: &For) -> Option<Value> {
    function.as_int(range.step).filter(|&step| step > 0)?;
    let starts = function.compare(CompareOp::Lt, range.lo, range.hi);
    Some(range.guard.map_or(starts, |at| function.and(starts, range.inits[at])))
}

/// Whether only a bad index can end the loop early, so that reporting one early misleads nobody.
fn reaches_every_round(function: &Function, range: &For) -> bool {
    let comes_first = |op: &Op| match op {
        Op::Check { failure, .. } => failure.status != Status::OutOfBounds,
        _ => matches!(op, Op::Print { .. }),
    };
    function.as_int(range.step) == Some(1) && range.guard.is_none() && !range.body.any(&comes_first)
}

/// The checks that stand for `stmt`, if it checks an index that is fixed, or moves by one cell or by
/// a row of an array that was flattened by hand. Versioning deals with other constant strides.
fn for_all_rounds(
    function: &mut Function,
    uniformity: &Uniformity,
    range: &For,
    stmt: &Stmt,
) -> Option<Vec<Stmt>> {
    let Op::Check { ok, mask, .. } = stmt.op else { return None };
    let Node::Compare(CompareOp::Below, index, size) = function.node(ok) else { return None };
    let outside = range.index.index();
    let stride = stride(function, range, index)?;
    let roots = function.reachable(stmt.op.operands().into_iter().copied());
    let needs_only_the_counter =
        roots.iter().all(|&value| function.anchor(value) <= Some(range.index));
    let pays = match stride.terms[..] {
        [] => stride.constant.abs() <= 1,
        _ => !stride.atoms().any(|atom| uniformity.varies(function, atom)),
    };
    let is_regular = function.predates(size, outside) && function.predates(mask, outside);
    if !(needs_only_the_counter && is_regular && pays) {
        return None;
    }

    let runs = function.compare(CompareOp::Lt, range.lo, range.hi);
    let in_round = |function: &mut Function, round: Value, happens: Value| {
        let mut copier = Copier::default();
        copier.replace(range.index, round);
        let mut check = copier.stmt(function, stmt);
        let mask = check.op.mask_mut().expect("a check has a mask");
        *mask = function.and(*mask, happens);
        (check, copier.value(function, index))
    };
    let (first_check, first) = in_round(function, range.lo, runs);
    if stride == Linear::default() {
        return Some(vec![first_check]);
    }
    // The first round that would fail is the one that steps off the array, if the loop gets there.
    let (good_rounds, gets_there) = rounds_inside(function, range, &stride, first, size);
    let bad_round = function.binary(BinaryOp::Add, range.lo, good_rounds);
    let (mut last_check, _) = in_round(function, bad_round, runs);
    if let Op::Check { ok, .. } = &mut last_check.op {
        *ok = function.not(gets_there);
    }
    Some(vec![first_check, last_check])
}

/// What each round adds to `index`, if that is known before the loop.
fn stride(function: &Function, range: &For, index: Value) -> Option<Linear> {
    let is_fixed = |value| function.predates(value, range.index.index());
    let mut stride = Linear::default();
    for (atom, coefficient) in Linear::of(function, index).terms {
        match function.node(atom) {
            _ if is_fixed(atom) => {}
            _ if atom == range.index => stride.constant += coefficient,
            Node::Binary(BinaryOp::Mul, a, b) if a == range.index && is_fixed(b) => {
                stride.add_term(b, coefficient)
            }
            Node::Binary(BinaryOp::Mul, a, b) if b == range.index && is_fixed(a) => {
                stride.add_term(a, coefficient)
            }
            _ => return None,
        }
    }
    Some(stride)
}

/// For how many rounds an index stays below `size`, and whether the loop has more. Only a failure
/// needs the first, so only then does an item divide.
fn rounds_inside(
    function: &mut Function,
    range: &For,
    stride: &Linear,
    first: Value,
    size: Value,
) -> (Value, Value) {
    use BinaryOp::*;
    let room = |function: &mut Function, rises| match rises {
        true => function.binary(Sub, size, first),
        false => function.binary_int(Add, first, 1),
    };
    if stride.terms.is_empty() {
        let room = room(function, stride.constant > 0);
        let rounds = function.binary(Sub, range.hi, range.lo);
        return (room, function.compare(CompareOp::Below, room, rounds));
    }
    let (stride, zero) = (stride.build(function, Type::I64), function.int(0));
    let [above, below] = [true, false].map(|rises| room(function, rises));
    let falls = function.compare(CompareOp::Lt, stride, zero);
    let (room, rounds) =
        (function.select(falls, below, above), function.binary(Sub, range.hi, range.lo));
    let (length, limit) = (function.unary(UnaryOp::Abs, stride), function.int(RANGE_LIMIT));
    let [length, limit, room, rounds] =
        [length, limit, room, rounds].map(|of| function.convert(of, Type::U64));
    let divisor = function.binary_int(Max, length, 1);
    // More steps than these leave any array, and their distance could wrap.
    let fitting = function.binary(Div, limit, divisor);
    let enough = function.binary_int(Add, fitting, 1);
    let steps = function.binary_int(Sub, rounds, 1);
    let steps = function.binary(Min, steps, enough);
    let distance = function.binary(Mul, steps, length);
    let last_cell = function.binary_int(Sub, room, 1);
    let good_steps = function.binary(Div, last_cell, divisor);
    let good_rounds = function.binary_int(Add, good_steps, 1);
    (function.convert(good_rounds, Type::I64), function.compare(CompareOp::Le, room, distance))
}

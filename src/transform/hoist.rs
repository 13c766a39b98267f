//! Replaces the check or the load that a counted loop makes in every round with one before the loop.

use crate::analysis::linear::Linear;
use crate::ir::*;

/// `body` must be fresh from the simplifier. Returns whether anything moved.
pub fn hoist_checks(function: &mut Function, body: &mut Block) -> bool {
    let mut moved = false;
    for mut stmt in std::mem::take(&mut body.stmts) {
        for inner in stmt.op.blocks_mut() {
            moved |= hoist_checks(function, inner);
        }
        if let Op::For(range) = &mut stmt.op
            && reaches_every_round(function, range)
        {
            let mut hoisted = Vec::new();
            for inner in std::mem::take(&mut range.body.stmts) {
                match for_all_rounds(function, range, &inner) {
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

/// The checks that stand for `stmt`, if it checks an index that is fixed or moves by one cell.
fn for_all_rounds(function: &mut Function, range: &For, stmt: &Stmt) -> Option<Vec<Stmt>> {
    let Op::Check { ok, mask, .. } = stmt.op else { return None };
    let Node::Compare(CompareOp::Below, index, size) = function.node(ok) else { return None };
    let outside = range.index.index();
    let form = Linear::of(function, index);
    let direction = form.coefficient(range.index);
    let roots = function.reachable(stmt.op.operands().into_iter().copied());
    let needs_only_the_counter =
        roots.iter().all(|&value| function.anchor(value) <= Some(range.index));
    let is_regular =
        form.atoms().all(|atom| atom == range.index || function.predates(atom, outside))
            && function.predates(size, outside)
            && function.predates(mask, outside);
    if !(needs_only_the_counter && is_regular && direction.abs() <= 1) {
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
    if direction == 0 {
        return Some(vec![first_check]);
    }
    // The first round that would fail is the one that steps off the array, if the loop gets there.
    let good_rounds = match direction {
        1 => function.binary(BinaryOp::Sub, size, first),
        _ => function.binary_int(BinaryOp::Add, first, 1),
    };
    let rounds = function.binary(BinaryOp::Sub, range.hi, range.lo);
    let gets_there = function.compare(CompareOp::Below, good_rounds, rounds);
    let bad_round = function.binary(BinaryOp::Add, range.lo, good_rounds);
    let (mut last_check, _) = in_round(function, bad_round, runs);
    if let Op::Check { ok, .. } = &mut last_check.op {
        *ok = function.not(gets_there);
    }
    Some(vec![first_check, last_check])
}

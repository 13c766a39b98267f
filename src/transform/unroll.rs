//! Unrolls loops whose number of rounds is known, or known to be small.

use super::simplify::simplify;
use crate::analysis::facts::Facts;
use crate::analysis::size::size;
use crate::ir::*;

/// The size that a kernel may grow to. The items of a worker multiply it later.
const KERNEL_BUDGET: usize = 2500;
const MOST_ROUNDS: usize = 64;

#[derive(Clone, Copy)]
pub struct Unrolling {
    /// Whether loops with barriers are unrolled, which lets their tiles stay in registers.
    pub across_barriers: bool,
    /// The most rounds of a loop that is unrolled only to lay bare its accesses.
    pub plain_rounds: usize,
}

/// Unrolls and simplifies until nothing changes: unrolling one loop can make another constant.
pub fn unroll(
    function: &mut Function,
    facts: &mut Facts,
    mut body: Block,
    policy: Unrolling,
) -> Block {
    loop {
        let budget = KERNEL_BUDGET.saturating_sub(size(function, &body, &[]));
        let (mut unroller, mut changed) = (Unroller { policy, budget }, false);
        facts.at_each_stmt(function, &mut body, &mut |function, facts, stmt| {
            changed |= unroller.unroll(function, facts, stmt);
        });
        if !changed {
            return body;
        }
        body = simplify(function, facts, body);
    }
}

struct Unroller {
    policy: Unrolling,
    budget: usize,
}

impl Unroller {
    /// Returns whether `stmt` was a loop worth unrolling.
    fn unroll(&mut self, function: &mut Function, facts: &mut Facts, stmt: &mut Stmt) -> bool {
        let rounds = match &stmt.op {
            Op::For(range) => most_rounds(function, facts, range),
            Op::While(repeat) => constant_rounds(function, repeat),
            _ => None,
        };
        let Some(rounds) = rounds.filter(|&rounds| self.pays(function, stmt, rounds)) else {
            return false;
        };
        let unrolled = match &stmt.op {
            Op::For(range) => copy_for(function, range, rounds, stmt.site),
            Op::While(repeat) => copy_while(function, repeat, rounds),
            _ => unreachable!(),
        };
        stmt.op = inlined(function, unrolled);
        true
    }

    fn pays(&mut self, function: &Function, stmt: &Stmt, rounds: usize) -> bool {
        let locals: Vec<_> = stmt.op.locals().into_iter().copied().collect();
        let each: usize = stmt.op.blocks().iter().map(|block| size(function, block, &locals)).sum();
        let in_own_memory = |op: &Op| {
            op.access().is_some_and(|access| {
                matches!(function[access.buffer].space, Space::Private | Space::Table(_))
                    && function.anchor(access.index).is_some_and(|anchor| anchor >= locals[0])
            })
        };
        let meets = stmt.any(&|op| op.meeting().is_some());
        let frees_memory = !locals.is_empty() && stmt.any(&in_own_memory);
        let allowance = if rounds <= 1 {
            usize::MAX
        } else if stmt.any(&|op| matches!(op, Op::Barrier(Level::Group))) {
            if self.policy.across_barriers
                && (rounds <= self.policy.plain_rounds || rounds_differ(function, stmt, &locals))
                && !stmt.op.blocks().iter().any(|inner| has_long_loop(function, inner))
            {
                1800
            } else {
                0
            }
        } else if meets || frees_memory {
            800 * (usize::from(meets) + usize::from(frees_memory))
        } else if rounds <= self.policy.plain_rounds
            && !stmt.op.blocks().iter().any(|inner| has_long_loop(function, inner))
        {
            400
        } else {
            0
        };
        let growth = each * rounds.saturating_sub(1);
        let pays = each * rounds <= allowance && growth <= self.budget;
        if pays {
            self.budget -= growth;
        }
        pays
    }
}

fn most_rounds(function: &mut Function, facts: &mut Facts, range: &For) -> Option<usize> {
    let step = function.as_int(range.step).filter(|&step| step != 0)?;
    let [lo, hi] = [range.lo, range.hi].map(|bound| facts.exact(function, bound));
    let distance = facts.form_interval(function, &hi.minus(&lo).times(step.signum()));
    let rounds = usize::try_from((distance.hi.max(0) + step.abs() - 1) / step.abs()).ok()?;
    let is_certain = distance.lo == distance.hi;
    let last = facts.interval(function, range.lo);
    let cannot_wrap = [last.lo, last.hi]
        .iter()
        .all(|end| i64::try_from(end + step * rounds.min(MOST_ROUNDS) as i128).is_ok());
    let most = if is_certain {
        MOST_ROUNDS
    } else if range.takes_tiles(function) {
        // Versioning gives the whole tiles a fast round, but only while this is a loop.
        1
    } else {
        8
    };
    (rounds <= most && cannot_wrap).then_some(rounds)
}

/// Whether the `locals` of a loop steer its rounds, or pick cells of tiles and tables. If
/// not, a copy of a round is no simpler than the loop.
fn rounds_differ(function: &Function, stmt: &Stmt, locals: &[Value]) -> bool {
    let mut steering = Vec::new();
    for block in stmt.op.blocks() {
        block.walk(&mut |Stmt { op, .. }| match op.access() {
            Some(access) if function[access.buffer].space.is_array() => {}
            Some(access) => steering.extend([access.index, access.mask]),
            None if matches!(op, Op::Check { .. }) => {}
            None => steering.extend(op.operands()),
        });
    }
    function.reachable(steering).iter().any(|value| locals.contains(value))
}

/// Whether the block has a counted loop over a constant or a run-time range, which unrolling the
/// loop around it would only repeat.
pub fn has_long_loop(function: &Function, block: &Block) -> bool {
    let is_long = |range: &For| match (
        function.as_int(range.lo),
        function.as_int(range.hi),
        function.as_int(range.step),
    ) {
        (Some(lo), Some(hi), Some(step)) if step != 0 => (hi - lo) / step > 8,
        _ => false,
    };
    block.any(&|op| matches!(op, Op::For(range) if is_long(range)))
}

/// A statement that the simplifier replaces with the block's own.
pub fn inlined(function: &mut Function, block: Block) -> Op {
    let always = function.bool(true);
    function.when(always, block).op
}

/// Puts in the place of each counted loop what `rewrite` makes of it, if anything. Returns whether
/// anything changed. The result is to be simplified.
pub fn rewrite_loops(
    function: &mut Function,
    body: &mut Block,
    mut rewrite: impl FnMut(&mut Function, &Stmt, &For) -> Option<Block>,
) -> bool {
    let mut changed = false;
    body.each_block(&mut |block| {
        for stmt in &mut block.stmts {
            if let Op::For(range) = &stmt.op
                && let Some(rewritten) = rewrite(function, stmt, range)
            {
                stmt.op = inlined(function, rewritten);
                changed = true;
            }
        }
    });
    changed
}

/// How often the body runs, if constants alone decide that.
fn constant_rounds(function: &mut Function, repeat: &While) -> Option<usize> {
    let mut current = repeat.inits.clone();
    for rounds in 0..=MOST_ROUNDS {
        let mut round = Copier::default();
        for (&param, &value) in repeat.params.iter().zip(&current) {
            if function.as_const(value).is_some() {
                round.replace(param, value);
            }
        }
        let condition = round.value(function, repeat.condition());
        if !function.as_const(condition)?.as_bool() {
            return Some(rounds);
        }
        current = round.values(function, &repeat.body.yields);
    }
    None
}

fn copy_while(function: &mut Function, repeat: &While, rounds: usize) -> Block {
    let mut all = Block { stmts: Vec::new(), yields: repeat.inits.clone() };
    for round in 0..=rounds {
        let mut copier = Copier::default();
        copier.replace_all(&repeat.params, &all.yields);
        let head = copier.block(function, &repeat.head);
        all.stmts.extend(head.stmts);
        all.yields = head.yields[1..].to_vec();
        if round < rounds {
            let body = copier.block(function, &repeat.body);
            all.stmts.extend(body.stmts);
            all.yields = body.yields;
        }
    }
    all
}

/// Each round is under its own test, which the simplifier removes where it can.
fn copy_for(function: &mut Function, range: &For, rounds: usize, site: Site) -> Block {
    let step = function.as_int(range.step).expect("only constant steps are unrolled") as i64;
    let mut all = Block { stmts: Vec::new(), yields: range.inits.clone() };
    let types: Vec<_> = range.inits.iter().map(|&init| function.ty(init)).collect();
    for round in 0..rounds as i64 {
        let index = function.binary_int(BinaryOp::Add, range.lo, round.wrapping_mul(step));
        let (less, more) = if step > 0 { (index, range.hi) } else { (range.hi, index) };
        let in_range = function.compare(CompareOp::Lt, less, more);
        let condition =
            range.guard.map_or(in_range, |guard| function.and(in_range, all.yields[guard]));
        let mut copier = Copier::default();
        copier.replace(range.index, index);
        copier.replace_all(&range.params, &all.yields);
        let then = copier.block(function, &range.body);
        let otherwise = Block { stmts: Vec::new(), yields: all.yields };
        function.site = site;
        let stmt =
            function.stmt(Op::If(If { condition, then, otherwise, versioned: false }), &types);
        all.yields = stmt.results.clone();
        all.stmts.push(stmt);
    }
    all
}

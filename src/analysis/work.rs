//! An estimate of what one item of a kernel does, by which the back ends choose their shapes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::size::size;
use super::uniformity::Uniformity;
use crate::ir::*;

/// The rounds of a loop that nothing tells more about.
const UNKNOWN_ROUNDS: u64 = 32;

/// Counts are of operations run, with loops multiplied out, unless said otherwise.
#[derive(Clone, Debug, Default)]
pub struct Work {
    pub operations: u64,
    /// Those that are written down, whether or not in a loop.
    pub code_size: u64,
    /// Those inside loops that items leave at different times.
    pub in_ragged_loops: u64,
    /// Loads and stores at an index that comes from data.
    pub scattered: u64,
    pub atomics: u64,
    /// The accesses of each buffer.
    pub accesses: FxHashMap<Buffer, u64>,
    /// The operations on data, by the size of their type in bytes.
    pub by_width: [u64; 9],
    /// The innermost loop that does the most.
    pub hottest: Option<HotLoop>,
    pub uses_subgroups: bool,
    pub has_barriers: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct HotLoop {
    pub operations: u64,
    pub code_size: u64,
    /// The varying values that go from one round to the next.
    pub carried: u64,
    pub is_ragged: bool,
    pub has_barriers: bool,
}

impl Work {
    pub fn of(function: &Function, body: &Block) -> Work {
        let (seen, data, work) = Default::default();
        let mut counter =
            Counter { function, uniformity: Uniformity::of(function, body), seen, data, work };
        counter.block(body, 1, false);
        counter.work
    }
}

struct Counter<'a> {
    function: &'a Function,
    uniformity: Uniformity,
    seen: FxHashSet<Value>,
    /// The varying values that are more than arithmetic on indices.
    data: FxHashSet<Value>,
    work: Work,
}

fn add(total: &mut u64, count: u64) {
    *total = total.saturating_add(count);
}

/// Whether a loop does nothing but watch a cell. Its rounds are no work to speed up.
fn is_wait(op: &Op) -> bool {
    let does_more =
        |op: &Op| !matches!(op, Op::Atomic { op: AtomicOp::Load, .. } | Op::Check { .. });
    matches!(op, Op::While(While { params, head, body, .. }) if params.is_empty() && !head.any(&does_more) && body.stmts.is_empty())
}

impl Counter<'_> {
    fn count(&mut self, times: u64, is_ragged: bool) {
        self.work.code_size += 1;
        add(&mut self.work.operations, times);
        add(&mut self.work.in_ragged_loops, if is_ragged { times } else { 0 });
    }

    fn value(&mut self, value: Value, times: u64, is_ragged: bool) {
        let (node, ty) = (self.function.node(value), self.function.ty(value));
        if !self.seen.insert(value) || !self.uniformity.varies(self.function, value) {
            return;
        }
        node.operands().for_each(|operand| self.value(operand, times, is_ragged));
        if node == Node::Bound
            || ty.is_float()
            || node.operands().any(|operand| self.data.contains(&operand))
        {
            self.data.insert(value);
            add(
                &mut self.work.by_width[ty.bytes() as usize],
                if ty == Type::Bool { 0 } else { times },
            );
            if node != Node::Bound {
                self.count(times, is_ragged);
            }
        }
    }

    fn rounds(&self, op: &Op) -> u64 {
        let Op::For(range) = op else {
            return if op.is_loop() && !is_wait(op) { UNKNOWN_ROUNDS } else { 1 };
        };
        let known = |bound| self.function.as_int(bound);
        match (known(range.lo).unwrap_or(0), known(range.hi), known(range.step)) {
            (lo, Some(hi), Some(step @ 1..)) if hi > lo => {
                ((hi - lo + step - 1) / step).min(1 << 20) as u64
            }
            _ => UNKNOWN_ROUNDS,
        }
    }

    fn block(&mut self, block: &Block, times: u64, is_ragged: bool) {
        for Stmt { op, .. } in &block.stmts {
            if !matches!(op, Op::Check { .. }) {
                op.operands()
                    .into_iter()
                    .for_each(|&operand| self.value(operand, times, is_ragged));
            }
            self.count(times, is_ragged);
            self.work.uses_subgroups |= op.meeting() == Some(Level::Subgroup);
            self.work.has_barriers |= op.meeting() == Some(Level::Group);
            if let Some(access) = op.access() {
                add(self.work.accesses.entry(access.buffer).or_default(), times);
                match op {
                    Op::Atomic { .. } => add(&mut self.work.atomics, times),
                    _ if self.data.contains(&access.index) => add(&mut self.work.scattered, times),
                    _ => {}
                }
            }
            let varies = self.uniformity.control(self.function, op).level != Level::Group;
            // Items that stride through a uniform range stay together, unless they leave early. Either
            // way their counter is no data.
            let mut is_regular = false;
            if let Op::For(range) = op
                && ![range.lo, range.hi].iter().any(|bound| self.data.contains(bound))
            {
                self.seen.insert(range.index);
                is_regular = range.guard.is_none();
            }
            let ragged = op.is_loop() && varies && !is_regular;
            let before = self.work.operations;
            let is_versioned = matches!(op, Op::If(If { versioned: true, .. }));
            for inner in op.blocks().into_iter().take(if is_versioned { 1 } else { 2 }) {
                self.block(inner, times.saturating_mul(self.rounds(op)), is_ragged || ragged);
            }
            self.note_loop(op, self.work.operations - before, ragged);
        }
        block.yields.iter().for_each(|&value| self.value(value, times, is_ragged));
    }

    fn note_loop(&mut self, op: &Op, operations: u64, is_ragged: bool) {
        let is_innermost = op.is_loop() && !op.blocks().iter().any(|inner| inner.any(&Op::is_loop));
        if is_innermost
            && !is_wait(op)
            && self.work.hottest.is_none_or(|hottest| hottest.operations < operations)
        {
            let locals: Vec<_> = op.locals().into_iter().copied().collect();
            let params = &locals[usize::from(matches!(op, Op::For(_)))..];
            let carried = params
                .iter()
                .filter(|&&param| self.uniformity.varies(self.function, param))
                .count() as u64;
            let code_size =
                op.blocks().iter().map(|inner| size(self.function, inner, &locals) as u64).sum();
            let has_barriers =
                op.blocks().iter().any(|inner| inner.any(&|op| op.meeting().is_some()));
            self.work.hottest =
                Some(HotLoop { operations, code_size, carried, is_ragged, has_barriers });
        }
    }
}

//! A thread's loop over its groups, and what a group costs.

use crate::analysis::linear::Linear;
use crate::analysis::size::own_nodes;
use crate::ir::*;
use crate::transform::mapping::Mapping;

/// The rounds of a loop whose bounds the host cannot see.
const UNKNOWN_ROUNDS: i64 = 64;
/// Estimates stop here, so that the product of two cannot overflow.
const VERY_MANY: i64 = 1 << 30;
const OPERATIONS_PER_NANOSECOND: i64 = 4;

/// Runs `body` for the groups `Task..TaskEnd`, dividing once for each row of groups.
pub fn loop_over_groups(function: &mut Function, mut body: Block, counts: &[Value]) -> Block {
    use BinaryOp::*;
    let [first, end] = [Leaf::Task, Leaf::TaskEnd].map(|leaf| function.leaf(leaf));
    let (row, column, one) = (function.bind(Type::I64), function.bind(Type::I64), function.int(1));
    let (&width, outer) = counts.split_last().expect("a range has a dimension");
    let indices = match *outer {
        [] => vec![column],
        [_] => vec![row, column],
        [.., height] => {
            vec![function.binary(Div, row, height), function.binary(Rem, row, height), column]
        }
    };
    let mut copier = Copier::default();
    (0..)
        .zip(indices)
        .for_each(|(axis, index)| copier.replace(function.leaf(Leaf::GroupIndex(axis)), index));
    copier.substitute(function, &mut body);
    let repeat = |function: &mut Function, index, [lo, hi]: [Value; 2], body| {
        Block::of(vec![function.stmt(Op::For(For::counting(index, [lo, hi, one], body)), &[])])
    };
    if outer.is_empty() {
        return repeat(function, column, [first, end], body);
    }
    let row_start = function.binary(Mul, row, width);
    let [lo, hi] = [first, end].map(|task| function.binary(Sub, task, row_start));
    let columns = [function.binary_int(Max, lo, 0), function.binary(Min, hi, width)];
    let last = function.binary(Sub, end, one);
    let [first_row, last_row] = [first, last].map(|task| function.binary(Div, task, width));
    let (rows, body) =
        ([first_row, function.binary(Add, last_row, one)], repeat(function, column, columns, body));
    repeat(function, row, rows, body)
}

/// About how many nanoseconds a group takes, as a host value, and whether all take that long.
pub fn cost(function: &mut Function, item_form: &Block, mapping: &Mapping) -> (Value, bool) {
    let host = item_form.captures(function);
    let mut estimate = Estimate { function, host, even: true };
    let operations = estimate.block(item_form, &[]);
    let operations =
        estimate.function.binary_int(BinaryOp::Mul, operations, mapping.slots().into());
    let nanoseconds =
        estimate.function.binary_int(BinaryOp::Div, operations, OPERATIONS_PER_NANOSECOND);
    (estimate.function.binary_int(BinaryOp::Add, nanoseconds, 1), estimate.even)
}

struct Estimate<'a> {
    function: &'a mut Function,
    host: Captures,
    even: bool,
}

impl Estimate<'_> {
    fn block(&mut self, block: &Block, given: &[Value]) -> Value {
        let own = block.stmts.len() + own_nodes(self.function, block, given).len();
        let mut total = self.function.int(own as i64);
        for Stmt { op, .. } in &block.stmts {
            let locals: Vec<_> = op.locals().into_iter().copied().collect();
            for inner in
                op.blocks().into_iter().filter(|inner| op.is_loop() || inner.any(&Op::is_loop))
            {
                let (each, rounds) = (self.block(inner, &locals), self.rounds(op));
                let all = self.function.binary(BinaryOp::Mul, each, rounds);
                total = self.function.binary(BinaryOp::Add, total, all);
                total = self.function.binary_int(BinaryOp::Min, total, VERY_MANY);
            }
        }
        total
    }

    fn is_known(&self, value: Value) -> bool {
        self.host.determine(self.function, value)
    }

    fn rounds(&mut self, op: &Op) -> Value {
        match op {
            Op::If(branch) => {
                self.even &= self
                    .function
                    .anchor(branch.condition)
                    .is_none_or(|anchor| self.host.values.contains(&anchor));
                self.function.int(1)
            }
            Op::For(range) if self.is_known(range.hi) => {
                let function = &*self.function;
                let starts_early = self.is_known(range.lo)
                    || function.reachable([range.lo]).iter().any(|&of| is_rank(function, of));
                self.even &= starts_early;
                let lo = self.known_or(range.lo, 0);
                let distance = self.function.binary(BinaryOp::Sub, range.hi, lo);
                self.rounds_over(range, distance)
            }
            Op::For(range) if let Some(distance) = self.window(range) => {
                self.rounds_over(range, distance)
            }
            _ => {
                self.even &=
                    op.blocks().iter().any(|inner| inner.any(&|op| op.meeting().is_some()));
                self.function.int(UNKNOWN_ROUNDS)
            }
        }
    }

    fn rounds_over(&mut self, range: &For, distance: Value) -> Value {
        self.even &= range.guard.is_none();
        let step = self.known_or(range.step, 1);
        let rounds = self.function.binary(BinaryOp::Div, distance, step);
        let rounds = self.function.binary_int(BinaryOp::Max, rounds, 1);
        self.function.binary_int(BinaryOp::Min, rounds, VERY_MANY)
    }

    fn known_or(&mut self, value: Value, usual: i64) -> Value {
        if self.is_known(value) { value } else { self.function.int(usual) }
    }

    /// The length of a range whose ends move together, as in `start..min(start + length, n)`. Where
    /// it is cut short, as at the end of an array, is left out of account.
    fn window(&mut self, range: &For) -> Option<Value> {
        let function = &*self.function;
        let choices = |end, cut| match function.node(end) {
            Node::Binary(op, a, b) if op == cut => [a, b],
            _ => [end; 2],
        };
        let starts = choices(range.lo, BinaryOp::Max);
        let ends = choices(range.hi, BinaryOp::Min).into_iter().filter(|&hi| !self.is_known(hi));
        let length = ends.flat_map(|hi| starts.map(|lo| (lo, hi))).find_map(|(lo, hi)| {
            let length = Linear::of(function, hi).minus(&Linear::of(function, lo));
            let (_, length) = length.partition(|atom, times| times < 0 && is_rank(function, atom));
            let is_known = length.atoms().all(|atom| self.is_known(atom));
            is_known.then_some(length)
        })?;
        Some(length.wrapped(Type::I64).build(self.function, Type::I64))
    }
}

/// Whether `value` is an item's place in its group.
fn is_rank(function: &Function, value: Value) -> bool {
    matches!(function.node(value), Node::Leaf(Leaf::LocalIndex(_) | Leaf::PresentRank))
}

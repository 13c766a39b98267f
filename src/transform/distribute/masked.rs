//! Branches and loops that items take differently, run by all of them under masks.
//!
//! An item that is off goes on computing, and only its effects are masked. So a loop blends just
//! the values that outlive it.

use super::{Column, Distributor, Workers};
use crate::analysis::size::size;
use crate::ir::*;

/// The most operations that are cheaper to run in vain than to test for.
const LIGHT: usize = 40;

pub fn is_light(function: &Function, stmt: &Stmt) -> bool {
    stmt.op.blocks().into_iter().all(|side| is_light_block(function, side)) && !stmt.op.is_loop()
}

fn is_light_block(function: &Function, block: &Block) -> bool {
    let is_costly =
        |op: &Op| op.is_loop() || matches!(op, Op::Print { .. } | Op::Atomic { .. } | Op::Fence(_));
    // A pure side has no values of its own, so all that it yields counts.
    let pure = || function.reachable(block.yields.iter().copied()).len();
    !block.any(&is_costly)
        && if block.stmts.is_empty() {
            pure() <= 4 * LIGHT
        } else {
            size(function, block, &[]) <= LIGHT
        }
}

impl Distributor<'_> {
    pub(super) fn masked(&mut self, stmt: &Stmt, masks: &[Value], out: &mut Vec<Stmt>) {
        let results = match &stmt.op {
            Op::If(branch) => self.masked_if(branch, masks, out),
            Op::For(range) => self.masked_for(range, masks, out),
            Op::While(repeat) => self.masked_while(repeat, masks, out),
            _ => unreachable!("only control flow has blocks"),
        };
        stmt.results.iter().zip(results).for_each(|(&result, column)| self.define(result, &column));
    }

    fn blend(&mut self, masks: &[Value], on: &[Value], off: &[Value]) -> Column {
        let lanes = masks.iter().cycle().zip(on.iter().zip(off));
        lanes.map(|(&mask, (&on, &off))| self.function.select(mask, on, off)).collect()
    }

    fn as_columns(&self, values: &[Value]) -> Vec<Column> {
        values.chunks(self.copies.len()).map(<[Value]>::to_vec).collect()
    }

    fn masked_if(&mut self, branch: &If, masks: &[Value], out: &mut Vec<Stmt>) -> Vec<Column> {
        let opposite = self.function.not(branch.condition);
        let [then, otherwise] = [(&branch.then, branch.condition), (&branch.otherwise, opposite)]
            .map(|(side, taken)| {
                let taken = self.column(taken);
                let masks = self.both(masks, &taken);
                let stmts = self.stmts(&side.stmts, &masks);
                let yields = self.columns(&side.yields).concat();
                let is_trivial = side.stmts.is_empty()
                    && side.yields.iter().all(|&value| self.function.node(value) == Node::Bound);
                if self.workers == Workers::Threads
                    || is_trivial
                    || is_light_block(self.function, side)
                {
                    out.extend(stmts);
                    return yields;
                }
                self.unless_idle(stmts, yields, &masks, out)
            });
        let conditions = self.column(branch.condition);
        let results = self.blend(&conditions, &then, &otherwise);
        self.as_columns(&results)
    }

    fn masked_while(
        &mut self,
        repeat: &While,
        masks: &[Value],
        out: &mut Vec<Stmt>,
    ) -> Vec<Column> {
        let widths = self.widths(&repeat.params, self.workers != Workers::Threads);
        let (params, inits) = self.carry(&repeat.params, &repeat.inits, &widths);
        let running = self.bind_like(masks);

        let mut head = self.stmts(&repeat.head.stmts, &running);
        // What ends the loop for all items at once needs no place in their masks.
        let is_common = |part: &Value| {
            self.workers != Workers::Threads && !self.uniformity.varies(self.function, *part)
        };
        let (common, own): (Vec<_>, Vec<_>) =
            self.function.conjuncts(repeat.condition()).into_iter().partition(is_common);
        let [common, own] = [common, own].map(|parts| self.function.all(parts));
        let conditions = self.column(own);
        let continuing = self.both(&running, &conditions);
        let exits = self.columns(repeat.exits()).concat();
        let earlier_exits = self.bind_like(&exits);
        let exits = self.blend(&running, &exits, &earlier_exits);
        let (is_busy, common) = (self.any(&continuing, &mut head), self.column(common)[0]);
        let goes_on = self.function.and(common, is_busy);

        let body = self.stmts(&repeat.body.stmts, &continuing);
        let next = self.spread(&repeat.body.yields, &widths);
        let types = self.function.types(&exits);
        let unset: Vec<_> = types.iter().map(|&ty| self.function.zero(ty)).collect();
        let repeat = While {
            params: [params, running, earlier_exits].concat(),
            inits: [&inits[..], masks, &unset].concat(),
            head: Block { stmts: head, yields: [&[goes_on], &exits[..]].concat() },
            body: Block { stmts: body, yields: [next, continuing, exits].concat() },
        };
        let stmt = self.function.stmt(Op::While(repeat), &types);
        let results = self.as_columns(&stmt.results);
        out.push(stmt);
        results
    }

    /// Counts rounds rather than indices, so that the indices of neighbours stay a known way apart.
    fn masked_for(&mut self, range: &For, masks: &[Value], out: &mut Vec<Stmt>) -> Vec<Column> {
        let function = &mut *self.function;
        let (round, zero) = (function.bind(Type::I64), function.int(0));
        let rises = function.compare(CompareOp::Lt, zero, range.step);
        let (less, more) = (
            function.select(rises, range.lo, range.hi),
            function.select(rises, range.hi, range.lo),
        );
        let (starts, distance) = (
            function.compare(CompareOp::Lt, less, more),
            function.binary(BinaryOp::Sub, more, less),
        );
        let offset = function.binary(BinaryOp::Mul, round, range.step);
        let index = function.binary(BinaryOp::Add, range.lo, offset);
        // Unsigned, since the distance may be anything below 2^64; and nothing here can wrap.
        let stride = function.unary(UnaryOp::Abs, range.step);
        let travelled = function.binary(BinaryOp::Mul, round, stride);
        let left = function.binary(BinaryOp::Sub, distance, travelled);
        let has_more = function.compare(CompareOp::Below, stride, left);
        let next_round = function.binary_int(BinaryOp::Add, round, 1);
        let (starts, has_more) = match range.guard {
            Some(at) => (
                function.and(starts, range.inits[at]),
                function.and(has_more, range.body.yields[at]),
            ),
            None => (starts, has_more),
        };

        let starts = self.column(starts);
        let starts = self.both(masks, &starts);
        let indices = self.column(index);
        self.define(range.index, &indices);
        let widths = self.widths(&range.params, self.workers != Workers::Threads);
        let firsts = self.columns(&range.inits).concat();
        let (params, inits) = self.carry(&range.params, &range.inits, &widths);
        let (running, results) = (self.bind_like(masks), self.bind_like(&firsts));

        let mut head = Vec::new();
        let goes_on = self.any(&running, &mut head);
        let body = self.stmts(&range.body.stmts, &running);
        let has_more = self.column(has_more);
        let continuing = self.both(&running, &has_more);
        let latest = self.columns(&range.body.yields).concat();
        let latest = self.blend(&running, &latest, &results);
        let next = self.spread(&range.body.yields, &widths);

        let types = self.function.types(&results);
        let repeat = While {
            head: Block { stmts: head, yields: [&[goes_on], &results[..]].concat() },
            body: Block {
                stmts: body,
                yields: [vec![next_round], next, continuing, latest].concat(),
            },
            params: [vec![round], params, running, results].concat(),
            inits: [vec![zero], inits, starts, firsts].concat(),
        };
        let stmt = self.function.stmt(Op::While(repeat), &types);
        let results = self.as_columns(&stmt.results);
        out.push(stmt);
        results
    }
}

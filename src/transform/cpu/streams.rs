//! Writes a large output past the cache. An ordinary store first reads its line from memory, which
//! is a third of all traffic in a copy.
//!
//! A line that is streamed only in part is very slow. So this is only for code that writes one long
//! run of cells at a time.

use rustc_hash::FxHashSet;

use crate::analysis::linear::Linear;
use crate::ir::*;
use crate::transform::alignment::is_aligned;
use crate::transform::groups::Grid;

/// An output below this, or below the size of the cache, may still be there when it is next used.
const LEAST_BYTES: i64 = 32 << 20;
const LEAST_RUN_BYTES: i64 = 16 << 10;
/// Of a launch that writes one of many slices of an output.
const LEAST_SLICE_BYTES: i64 = 2 << 20;

/// `body` is one group's work in worker form. With `at_any_size`, only alignment is tested.
pub fn stream_outputs(
    function: &mut Function,
    body: &mut Block,
    grid: &Grid,
    lanes: u32,
    at_any_size: bool,
) {
    // A fence does not order these stores.
    if body.any(&|op| matches!(op, Op::Fence(Scope::Device))) {
        return;
    }
    let mut read = FxHashSet::default();
    body.walk(&mut |Stmt { op, .. }| {
        if let Op::Load(access) | Op::Atomic { access, .. } = op {
            read.insert(access.buffer);
        }
    });
    let last = grid.group.len() - 1;
    let mut rounds = grid.group_counts(function);
    let index = function.leaf(Leaf::GroupIndex(last as u8));
    let loops =
        vec![Counter { index, first: function.int(0), step: 1, rounds: rounds.remove(last) }];
    let rows = function.product(&rounds);
    let host = body.captures(function);
    Streamer { function, lanes, at_any_size, read, host, rows, loops }.block(body);
}

struct Streamer<'a> {
    function: &'a mut Function,
    lanes: u32,
    at_any_size: bool,
    read: FxHashSet<Buffer>,
    host: Captures,
    /// The number of rows of groups.
    rows: Value,
    /// Those around the block at hand. The first goes along a row of groups.
    loops: Vec<Counter>,
}

struct Counter {
    index: Value,
    first: Value,
    step: i128,
    rounds: Value,
}

impl Streamer<'_> {
    fn block(&mut self, block: &mut Block) {
        let mut stores = Vec::new();
        for stmt in &mut block.stmts {
            match &mut stmt.op {
                Op::Store(access, _) if self.function[access.buffer].space.is_global() => {
                    stores.push(*access)
                }
                Op::If(branch) => self.block(&mut branch.then),
                Op::For(range) => self.inside(range),
                _ => {}
            }
        }
        let Some(start) = self.start_of_run(&stores) else { return };
        let when = self.test(&stores[0], &start, stores.len() as i64 * i64::from(self.lanes));
        for stmt in &mut block.stmts {
            if let Op::Store(access, value) = stmt.op
                && access.buffer == stores[0].buffer
                && !self.function.is_false(when)
            {
                stmt.op = Op::Stream { access, value, when };
            }
        }
    }

    fn inside(&mut self, range: &mut For) {
        let Some(step @ 1..) = self.function.as_int(range.step) else { return };
        let distance = self.function.binary(BinaryOp::Sub, range.hi, range.lo);
        let rounds = self.function.binary(BinaryOp::Div, distance, range.step);
        self.loops.push(Counter { index: range.index, first: range.lo, step, rounds });
        self.block(&mut range.body);
        self.loops.pop();
    }

    /// The first cell, if `stores` are whole vectors that follow each other in one output.
    fn start_of_run(&self, stores: &[Access]) -> Option<Linear> {
        let (function, first) = (&*self.function, stores.first()?);
        let is_whole = |access: &Access| {
            (access.buffer, access.ty) == (first.buffer, first.ty)
                && access.consecutive
                && function.is_true(access.mask)
        };
        let mut starts = Vec::from_iter(stores.iter().map(|of| Linear::of(function, of.index)));
        starts.sort_by_key(|start| start.constant);
        let follows = |pair: &[Linear]| pair[0].clone().offset(self.lanes.into()) == pair[1];
        let is_run = stores.iter().all(is_whole)
            && starts.windows(2).all(follows)
            && (first.ty.bytes() * u64::from(self.lanes)).is_multiple_of(STREAM_ALIGNMENT)
            && !self.read.contains(&first.buffer);
        is_run.then(|| starts.swap_remove(0))
    }

    /// When it is possible, and pays, to stream the `cells` from `start` on.
    fn test(&mut self, access: &Access, start: &Linear, cells: i64) -> Value {
        let (function, bytes) = (&mut *self.function, access.ty.bytes() as i64);
        let aligned = is_aligned(function, access.buffer, start, bytes, STREAM_ALIGNMENT);
        if self.at_any_size {
            return aligned;
        }
        let origin = self.loops[1..].iter().fold(start.clone(), |start, counter| {
            start.substitute(counter.index, &Linear::of(function, counter.first))
        });
        let is_placed = origin.atoms().any(|atom| self.host.determine(function, atom));
        let mut total = function.int(cells);
        let mut run = total;
        for counter in self.loops.iter().rev() {
            let advance = start.coefficient(counter.index).checked_mul(counter.step);
            let goes_on = run == total && advance.is_some() && function.as_int(run) == advance;
            total = function.binary(BinaryOp::Mul, total, counter.rounds);
            run = if goes_on { total } else { run };
        }
        let total = function.binary(BinaryOp::Mul, total, self.rows);
        let cache = function.leaf(Leaf::CacheBytes);
        let least_total = function.binary_int(BinaryOp::Max, cache, LEAST_BYTES);
        let all_cells = function.length(access.buffer);
        let limits = [
            (run, function.int(LEAST_RUN_BYTES)),
            (total, least_total),
            (total, function.int(LEAST_SLICE_BYTES)),
            (all_cells, least_total),
        ];
        let [is_long, is_large, is_thick, is_of_large] = limits.map(|(cells, least)| {
            let taken = function.binary_int(BinaryOp::Mul, cells, bytes);
            function.compare(CompareOp::Le, least, taken)
        });
        // A launch that the host tells where to start is taken for one of many.
        let is_placed = function.bool(is_placed);
        let is_slice = function.all([is_placed, is_thick, is_of_large]);
        let is_large = function.or(is_large, is_slice);
        function.all([is_long, is_large, aligned])
    }
}

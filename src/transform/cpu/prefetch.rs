//! Prefetches what the hardware's own prefetcher would not bring in time.

use indexmap::IndexMap;

use super::CACHE_LINE;
use crate::analysis::linear::Linear;
use crate::analysis::size::size;
use crate::ir::*;
use crate::target::Isa;

/// The streams that a core's own prefetcher keeps up with.
const TRACKED_ROWS: u64 = 16;
const ITEMS_AHEAD: u32 = 32;

/// The least lines of a burst.
const BURST_LINES: usize = 8;
const BYTES_AHEAD: u64 = 3072;

/// Prefetches past each burst of loads. While the core works through one, it sees no further loads,
/// and memory would idle.
pub fn prefetch_after_bursts(function: &mut Function, body: &mut Block, isa: Isa) {
    // The same work takes AVX-512 far fewer operations.
    let work_per_line = if isa == Isa::Avx512 { 7 } else { 20 };
    body.each_block(&mut |block| {
        let mut rows = IndexMap::<_, IndexMap<i128, usize>>::new();
        for (position, stmt) in block.stmts.iter().enumerate() {
            if let Op::Load(access) = &stmt.op
                && access.consecutive
                && function[access.buffer].space.is_global()
            {
                let (row, line) = row_and_line(function, access);
                rows.entry(row).or_default().entry(line).or_insert(position);
            }
        }
        rows.retain(|_, lines| lines.len() >= BURST_LINES);
        let mut loads = Vec::from_iter(rows.into_values().flat_map(IndexMap::into_values));
        if loads.is_empty()
            || block.any(&Op::is_loop)
            || size(function, block, &[]) < work_per_line * loads.len()
        {
            return;
        }
        loads.sort_unstable();
        for position in loads.into_iter().rev() {
            let load = &block.stmts[position];
            let Op::Load(Access { index, ty, .. }) = load.op else { unreachable!() };
            let index =
                function.binary_int(BinaryOp::Add, index, (BYTES_AHEAD / ty.bytes()) as i64);
            block.stmts.insert(position, prefetch(function, load, index));
        }
    });
}

/// An array, and the terms of an index that are not constant.
type Row = (Buffer, Vec<(Value, i128)>);

fn row_and_line(function: &Function, access: &Access) -> (Row, i128) {
    let Linear { terms, constant } = Linear::of(function, access.index);
    (
        (access.buffer, terms),
        (constant * i128::from(access.ty.bytes())).div_euclid(CACHE_LINE.into()),
    )
}

/// Prepares for an access like `like`, at `index`.
fn prefetch(function: &mut Function, like: &Stmt, index: Value) -> Stmt {
    let &Access { buffer, ty, .. } = like.op.access().expect("a load or a store");
    let (access, write) = (function.access(buffer, ty, index), matches!(like.op, Op::Store(..)));
    Stmt { op: Op::Prefetch { access, write }, results: Vec::new(), site: like.site }
}

/// Prefetches for a later group, if `body`, one group's work in worker form, touches many rows. A
/// thread's groups follow each other along the last axis.
pub fn prefetch_next_group(function: &mut Function, body: &mut Block, shape: &[u32]) {
    let axis = shape.len() - 1;
    let (group, distance) =
        (function.leaf(Leaf::GroupIndex(axis as u8)), ITEMS_AHEAD.div_ceil(shape[axis]));
    let mut ahead = Copier::default();
    ahead.replace(group, function.binary_int(BinaryOp::Add, group, distance.into()));
    let (mut rows, mut known) = (0, Vec::from_iter(body.captures(function).values));
    let mut with_prefetches = body.clone();
    Prefetcher { function, group, ahead, known: &mut known, rows: &mut rows }
        .block(&mut with_prefetches, 1);
    if rows > TRACKED_ROWS {
        *body = with_prefetches;
    }
}

struct Prefetcher<'a> {
    function: &'a mut Function,
    group: Value,
    ahead: Copier,
    /// The bound values that will be the same in the next group.
    known: &'a mut Vec<Value>,
    rows: &'a mut u64,
}

impl Prefetcher<'_> {
    fn block(&mut self, block: &mut Block, times: u64) {
        let mut seen = Vec::new();
        for mut stmt in std::mem::take(&mut block.stmts) {
            match &mut stmt.op {
                Op::For(range) => {
                    if let (Some(0), Some(rounds @ ..=64)) =
                        (self.function.as_int(range.lo), self.function.as_int(range.hi))
                    {
                        self.known.push(range.index);
                        self.block(&mut range.body, times * rounds as u64);
                    }
                }
                Op::Load(access) | Op::Store(access, _) if self.moves_with_group(access) => {
                    let (index, line) = (access.index, row_and_line(self.function, access));
                    if !seen.contains(&line) {
                        if !seen.iter().any(|other: &(Row, i128)| other.0 == line.0) {
                            *self.rows += times;
                        }
                        seen.push(line);
                        let index = self.ahead.value(self.function, index);
                        block.stmts.push(prefetch(self.function, &stmt, index));
                    }
                }
                _ => {}
            }
            block.stmts.push(stmt);
        }
    }

    fn moves_with_group(&self, access: &Access) -> bool {
        let roots = self.function.reachable([access.index]);
        let is_predictable =
            |root: &Value| self.function.node(*root) != Node::Bound || self.known.contains(root);
        access.consecutive
            && self.function[access.buffer].space.is_global()
            && roots.contains(&self.group)
            && roots.iter().all(is_predictable)
    }
}

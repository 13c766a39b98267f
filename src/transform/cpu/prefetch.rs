//! Prefetches for a later group, where a group touches more rows than the hardware can follow.

use crate::analysis::linear::Linear;
use crate::ir::*;

/// The streams that a core's own prefetcher keeps up with.
const TRACKED_ROWS: u64 = 16;
const ITEMS_AHEAD: u32 = 32;

/// `body` is one group's work in worker form, and a thread's groups follow each other along the last
/// axis.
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
                    let (access, row) = (*access, Linear::of(self.function, access.index));
                    let line = (
                        access.buffer,
                        row.terms,
                        (row.constant * i128::from(access.ty.bytes())).div_euclid(64),
                    );
                    if !seen.contains(&line) {
                        *self.rows +=
                            if seen.iter().any(|other| (other.0, &other.1) == (line.0, &line.1)) {
                                0
                            } else {
                                times
                            };
                        seen.push(line);
                        let index = self.ahead.value(self.function, access.index);
                        let access = self.function.access(access.buffer, access.ty, index);
                        let write = matches!(stmt.op, Op::Store(..));
                        block.stmts.push(Stmt {
                            op: Op::Prefetch { access, write },
                            results: Vec::new(),
                            site: stmt.site,
                        });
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

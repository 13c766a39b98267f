//! Packs the arrays of one memory space, so that those whose lives do not overlap share bytes.

use std::ops::RangeInclusive;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::ir::*;

#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// Where each array starts, in bytes.
    pub offsets: Vec<(Buffer, u64)>,
    pub bytes: u64,
}

/// The size of an array of constant shape.
pub fn buffer_bytes(function: &Function, buffer: Buffer) -> u64 {
    function.cell_count(buffer).unwrap_or(u64::MAX).saturating_mul(function[buffer].element.bytes())
}

/// An array lives from its declaration to its last use, and through every loop that uses it but
/// does not declare it. One that nothing uses takes no room. Arrays start at multiples of `align`,
/// or of their element's size if that is more.
pub fn pack(function: &Function, body: &Block, space: &Space, align: u64) -> Layout {
    pack_in_rooms(function, body, space, align, |buffer| buffer_bytes(function, buffer))
}

/// The same, with the bytes that each array takes.
pub fn pack_in_rooms(
    function: &Function,
    body: &Block,
    space: &Space,
    align: u64,
    room: impl Fn(Buffer) -> u64,
) -> Layout {
    let mut lives =
        Lives { function, space, now: 0, declared: FxHashMap::default(), lives: IndexMap::new() };
    lives.block(body);
    let mut arrays: Vec<_> = lives.lives.into_iter().collect();
    arrays.sort_by_key(|(buffer, _)| std::cmp::Reverse(buffer_bytes(function, *buffer)));

    let mut layout = Layout::default();
    let mut placed: Vec<(u64, u64, RangeInclusive<usize>)> = Vec::new();
    for (buffer, life) in arrays {
        let (bytes, align) = (room(buffer), align.max(function[buffer].element.align()));
        let mut start = 0u64;
        for (from, to, other) in &placed {
            let coexist = life.start() <= other.end() && other.start() <= life.end();
            if coexist && start < *to && *from < start.saturating_add(bytes) {
                start = to.checked_next_multiple_of(align).unwrap_or(u64::MAX);
            }
        }
        let end = start.saturating_add(bytes);
        placed.insert(placed.partition_point(|(from, ..)| *from < start), (start, end, life));
        layout.offsets.push((buffer, start));
        layout.bytes = layout.bytes.max(end);
    }
    layout
}

struct Lives<'a> {
    function: &'a Function,
    space: &'a Space,
    now: usize,
    declared: FxHashMap<Buffer, usize>,
    lives: IndexMap<Buffer, RangeInclusive<usize>>,
}

impl Lives<'_> {
    fn block(&mut self, block: &Block) {
        for stmt in &block.stmts {
            self.now += 1;
            let start = self.now;
            if let Op::Declare { buffer, .. } = stmt.op {
                self.declared.insert(buffer, start);
            }
            if let Some(access) =
                stmt.op.access().filter(|access| self.function[access.buffer].space == *self.space)
            {
                let birth = self.declared.get(&access.buffer).copied().unwrap_or(0);
                self.lives.insert(access.buffer, birth..=start);
            }
            stmt.op.blocks().into_iter().for_each(|inner| self.block(inner));
            if matches!(stmt.op, Op::For(_) | Op::While(_)) {
                for life in self.lives.values_mut().filter(|life| life.contains(&start)) {
                    *life = *life.start()..=self.now;
                }
            }
        }
    }
}

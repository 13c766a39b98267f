//! Packs teams into blocks, and finds a team's group from its block.

use super::WARP;
use crate::ir::*;
use crate::transform::groups::Grid;
use crate::transform::mapping::scaled_sum;

/// Blocks start too slowly to be any smaller.
const LEAST_THREADS: u32 = 128;
const STATIC_SHARED_BYTES: u64 = 48 << 10;

/// Only teams within a warp can share a block, since others need its barrier.
pub fn teams_per_block(lanes: u32, team_bytes: u64) -> u32 {
    let fitting = STATIC_SHARED_BYTES / team_bytes.next_multiple_of(16).max(1);
    if lanes > WARP { 1 } else { (LEAST_THREADS / lanes).min(fitting.max(1) as u32) }
}

/// The teams of a block take neighbouring groups of a row. Returns the body and the number of blocks.
pub fn find_group(
    function: &mut Function,
    mut body: Block,
    grid: &Grid,
    lanes: u32,
    teams: u32,
) -> (Block, Value) {
    let mut blocks = grid.group_counts(function);
    let last = blocks.len() - 1;
    let groups_in_row = blocks[last];
    blocks[last] = function.group_count(grid.range[last], grid.group[last] * teams);

    // A grid has fewer than 2^31 blocks.
    let task = function.leaf(Leaf::Task);
    let mut rest = function.convert(task, Type::U32);
    let mut indices = vec![task; blocks.len()];
    for axis in (1..=last).rev() {
        let count = function.convert(blocks[axis], Type::U32);
        let outer = function.binary(BinaryOp::Div, rest, count);
        let passed = function.binary(BinaryOp::Mul, outer, count);
        let index = function.binary(BinaryOp::Sub, rest, passed);
        [indices[axis], indices[0]] =
            [index, outer].map(|index| function.convert(index, Type::I64));
        rest = outer;
    }
    if teams > 1 {
        let team = function.leaf(Leaf::Team);
        indices[last] = scaled_sum(function, indices[last], teams, team);
    }
    let mut copier = Copier::default();
    (0..)
        .zip(&indices)
        .for_each(|(axis, &index)| copier.replace(function.leaf(Leaf::GroupIndex(axis)), index));
    copier.substitute(function, &mut body);

    if lanes <= WARP {
        body.walk_mut(&mut |stmt| {
            if let Op::Barrier(level) = &mut stmt.op {
                *level = Level::Subgroup;
            }
        });
    }
    if teams > 1 {
        let exists = function.compare(CompareOp::Lt, indices[last], groups_in_row);
        body = Block::of(vec![function.when(exists, body)]);
    }
    (body, function.product(&blocks))
}

//! Packs teams into blocks, and finds a team's group from its block.

use super::WARP;
use crate::ir::*;
use crate::transform::groups::{Grid, cover};
use crate::transform::mapping::scaled_sum;

/// Blocks start too slowly to be any smaller.
pub const LEAST_THREADS: u32 = 128;
pub const STATIC_SHARED_BYTES: u64 = 48 << 10;

/// Only teams within a warp can share a block, since others need its barrier.
pub fn teams_per_block(lanes: u32, team_bytes: u64) -> u32 {
    let fitting = STATIC_SHARED_BYTES / team_bytes.next_multiple_of(16).max(1);
    if lanes > WARP { 1 } else { (LEAST_THREADS / lanes).min(fitting.max(1) as u32) }
}

/// Where a block's teams are in the grid.
#[derive(Clone, Copy)]
pub struct Packing {
    pub lanes: u32,
    pub teams: u32,
    /// The teams take groups that are neighbours along this axis.
    pub axis: usize,
    /// Whether the last groups of the first axis start first. They take the general path, and would
    /// otherwise finish alone.
    pub edge_first: bool,
    /// Whether the launcher computes what follows from the arguments alone.
    pub is_prepared: bool,
}

/// Returns the body and the number of blocks.
pub fn find_group(
    function: &mut Function,
    mut body: Block,
    grid: &Grid,
    Packing { lanes, teams, axis, edge_first, is_prepared }: Packing,
) -> (Block, Value) {
    let mut blocks = grid.group_counts(function);
    let groups_along_axis = blocks[axis];
    blocks[axis] = cover(function, grid.range[axis], grid.group[axis] * teams);

    // A grid has fewer than 2^31 blocks.
    let task = function.leaf(Leaf::Task);
    let mut indices = vec![function.convert(task, Type::U32); blocks.len()];
    for inner in (1..blocks.len()).rev() {
        let count = function.convert(blocks[inner], Type::U32);
        let outer = match is_prepared && function.as_int(count).is_none() {
            true => times_reciprocal(function, indices[0], count),
            false => function.binary(BinaryOp::Div, indices[0], count),
        };
        let passed = function.binary(BinaryOp::Mul, outer, count);
        indices[inner] = function.binary(BinaryOp::Sub, indices[0], passed);
        indices[0] = outer;
    }
    if edge_first {
        let count = function.convert(blocks[0], Type::U32);
        let [previous, last] =
            [indices[0], count].map(|of| function.binary_int(BinaryOp::Sub, of, 1));
        indices[0] = function.binary(BinaryOp::Min, previous, last);
    }
    indices.iter_mut().for_each(|index| *index = function.convert(*index, Type::I64));
    if teams > 1 {
        let team = function.leaf(Leaf::Team);
        indices[axis] = scaled_sum(function, indices[axis], teams, team);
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
        let exists = function.compare(CompareOp::Lt, indices[axis], groups_along_axis);
        body = Block::of(vec![function.when(exists, body)]);
    }
    (body, function.product(&blocks))
}

/// `dividend / divisor`, for `U32`s below 2^31, in two operations that depend on the dividend.
///
/// The reciprocal is rounded up by less than `divisor / 2^shift`, which is at most 2^-31, so the
/// product stays below the next whole quotient.
fn times_reciprocal(function: &mut Function, dividend: Value, divisor: Value) -> Value {
    use BinaryOp::*;
    let divisor = function.convert(divisor, Type::U64);
    let divisor = function.binary_int(Max, divisor, 1);
    let below = function.binary_int(Sub, divisor, 1);
    let zeros = function.unary(UnaryOp::Clz, below);
    let [top, one] = [31 + 64, 1].map(|number| function.constant(Const::int(Type::U64, number)));
    let shift = function.binary(Sub, top, zeros);
    let scale = function.binary(Shl, one, shift);
    let padded = function.binary(Add, scale, below);
    let reciprocal = function.binary(Div, padded, divisor);
    let reciprocal = function.convert(reciprocal, Type::U32);
    let [a, b] = [dividend, reciprocal].map(|factor| function.convert(factor, Type::U64));
    let product = function.binary(Mul, a, b);
    let quotient = function.binary(Shr, product, shift);
    function.convert(quotient, Type::U32)
}

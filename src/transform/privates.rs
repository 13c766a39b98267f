//! Moves private arrays into a team's local memory.

use super::mapping::scaled_sum;
use crate::ir::*;

/// The private arrays that `body` declares.
pub fn private_arrays(function: &Function, body: &Block) -> Vec<Buffer> {
    let mut arrays = Vec::new();
    body.walk(&mut |stmt| match stmt.op {
        Op::Declare { buffer, .. } if function[buffer].space == Space::Private => {
            arrays.push(buffer)
        }
        _ => {}
    });
    arrays
}

/// Interleaves the workers' arrays, so that one cell of all of them is a vector, and so that no two
/// threads of a warp meet in a bank.
pub fn move_to_local(function: &mut Function, body: &mut Block, arrays: &[Buffer], lanes: u32) {
    let lane = function.leaf(Leaf::Lane);
    body.walk_mut(&mut |stmt| {
        if let Some(access) = stmt.op.access_mut().filter(|access| arrays.contains(&access.buffer))
        {
            let cell = function.convert(access.index, Type::I64);
            access.index = scaled_sum(function, cell, lanes, lane);
        }
    });
    for &array in arrays {
        let cells = function.cell_count(array).unwrap_or(0) * u64::from(lanes);
        function[array].shape = vec![function.int(cells as i64)];
        function[array].space = Space::Local;
    }
}

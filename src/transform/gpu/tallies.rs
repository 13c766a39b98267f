//! Gathers a block's atomic updates in shared memory. A line of global memory takes them one by one.

use super::blocks::{Packing, STATIC_SHARED_BYTES};
use crate::ir::*;
use crate::transform::fills::Fillers;
use crate::transform::kernel::Kernel;
use crate::transform::mapping::scaled_sum;
use crate::transform::tallies::{Tally, redirect_updates};

const MOST_CELLS: u64 = 2048;
/// Shared memory has no wider atomics.
const CELL_BYTES: u64 = 4;

/// `body` is in worker form. A block has `items` items, and `taken` bytes of shared memory so far.
pub fn gather_in_block(
    kernel: &mut Kernel,
    body: &mut Block,
    items: u32,
    mut taken: u64,
) -> Vec<Tally> {
    let work = &kernel.work;
    let room = |function: &Function, array: Buffer| {
        // Each cell should get two updates or more.
        let paying = work.accesses.get(&array)?.saturating_mul(items.into()) / 2;
        let cells = function.cell_count(array).unwrap_or(paying.min(MOST_CELLS));
        let end = taken.saturating_add(cells.saturating_mul(CELL_BYTES));
        let pays = function[array].element.bytes() == CELL_BYTES
            && (1..=paying.min(MOST_CELLS)).contains(&cells)
            && end <= STATIC_SHARED_BYTES;
        pays.then(|| {
            taken = end;
            cells as u32
        })
    };
    let tallies = redirect_updates(kernel.function, body, room);
    for tally in &tallies {
        let name = &kernel.function[tally.global].name;
        let text =
            format!("each block gathers its atomic updates of `{name}`, and makes them at the end");
        kernel.remark(kernel.site, text);
    }
    tallies
}

/// `body` is the whole block's.
pub fn surround(function: &mut Function, body: &mut Block, tallies: &[Tally], packing: Packing) {
    if tallies.is_empty() {
        return;
    }
    let [team, lane] = [Leaf::Team, Leaf::Lane].map(|leaf| function.leaf(leaf));
    let fillers = Fillers {
        first: scaled_sum(function, team, packing.lanes, lane),
        step: function.int((packing.teams * packing.lanes).into()),
        mask: function.bool(true),
    };
    let (starts, ends): (Vec<_>, Vec<_>) =
        tallies.iter().map(|tally| tally.start_and_end(function, fillers).into()).unzip();
    let barrier = vec![function.stmt(Op::Barrier(Level::Group), &[])];
    body.stmts = [starts, barrier.clone(), std::mem::take(&mut body.stmts), barrier, ends].concat();
}

//! How much of what an item loads its neighbour loads too, judged in the middle of a typical launch.

use rustc_hash::FxHashSet;

use crate::ir::*;

const TYPICAL_SIZE: i128 = 120;
const TYPICAL_INDEX: i64 = 20;
/// How much more a load counts for each loop around it.
const LOOP_WEIGHT: f64 = 16.0;

/// For each axis but the last, the share of the loads of global memory that the next item along it also makes.
/// What a whole row of items loads alike is not counted. An access of the cell after one's own counts
/// too, where the rows of items cross those of the array.
pub fn shared_loads(function: &mut Function, launch: &Launch) -> Vec<f64> {
    let (rank, mut typical) = (launch.range.len(), Copier::default());
    for value in launch.body.captures(function).values {
        if function.ty(value).is_integer() {
            typical.replace(value, function.constant(Const::int(function.ty(value), TYPICAL_SIZE)));
        }
    }
    launch.body.walk(&mut |stmt| {
        if let Op::For(range) = &stmt.op {
            let first = function.int(1);
            typical.replace(range.index, first);
        }
    });
    let (mut loads, written) = (Vec::new(), launch.body.written_buffers());
    collect(function, &launch.body, 1.0, &mut loads);
    let mut cells_after_step = |moved: Option<usize>| {
        let mut item = typical.clone();
        for axis in 0..rank {
            let index = function.int(TYPICAL_INDEX + i64::from(moved == Some(axis)));
            item.replace(function.leaf(Leaf::GlobalIndex(axis as u8)), index);
        }
        Vec::from_iter(
            loads.iter().map(|(load, _)| (load.buffer, item.value(function, load.index))),
        )
    };
    let cells: Vec<_> =
        [None].into_iter().chain((0..rank).map(Some)).map(&mut cells_after_step).collect();
    let (own, along_row) = (&cells[0], &cells[rank]);
    let follows = |cells: &[(Buffer, Value)], at: usize| {
        let [cell, own] = [cells[at].1, own[at].1].map(|index| function.as_int(index));
        own.is_some_and(|own| cell == Some(own + 1))
    };
    let known = FxHashSet::from_iter(own);
    let weight = |at: usize| match loads[at] {
        _ if own[at] == along_row[at] => 0.0,
        (Access { buffer, .. }, _) if follows(along_row, at) && written.contains(&buffer) => 0.0,
        (_, weight) => weight,
    };
    let total = (0..loads.len()).map(weight).sum::<f64>().max(1.0);
    let share = |cells: &Vec<_>| {
        let is_shared = |&at: &usize| known.contains(&cells[at]) || follows(cells, at);
        (0..loads.len()).filter(is_shared).map(weight).sum::<f64>() / total
    };
    cells[1..rank].iter().map(share).collect()
}

fn collect(function: &Function, block: &Block, weight: f64, loads: &mut Vec<(Access, f64)>) {
    for Stmt { op, .. } in &block.stmts {
        match op {
            Op::Load(access) | Op::Store(access, _)
                if function[access.buffer].space.is_global() =>
            {
                loads.push((*access, weight))
            }
            _ => {
                let weight = if op.is_loop() { weight * LOOP_WEIGHT } else { weight };
                op.blocks().into_iter().for_each(|inner| collect(function, inner, weight, loads));
            }
        }
    }
}

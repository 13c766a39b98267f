//! Chooses the width of vectors, the shape of groups, and how many vectors are in flight.

use crate::analysis::samples::Samples;
use crate::analysis::work::Work;
use crate::ir::*;
use crate::target::Isa;
use crate::transform::kernel::Kernel;
use crate::transform::mapping::{Axis, Mapping};
use crate::transform::unroll::Unrolling;

/// The most vectors, and the most operations, that a group may take if all of it is in flight.
const MOST_SLOTS: u32 = 32;
const MOST_CODE: u64 = 16_000;

pub struct Plan {
    pub mapping: Mapping,
    isa: Isa,
    optimize: bool,
    uses_subgroups: bool,
}

impl Plan {
    pub fn choose(kernel: &mut Kernel, isa: Isa) -> Plan {
        let (work, optimize) = (kernel.work.clone(), kernel.options.optimize);
        let mut lanes =
            isa.vector_bytes() / if work.by_width[8] > work.by_width[4] { 8 } else { 4 };
        if let Some(why) = reason_for_scalars(&work).filter(|_| optimize) {
            kernel.remark(
                kernel.site,
                format!("`{}` runs one item at a time, because {why}", kernel.launch.name),
            );
            lanes = 1;
        }
        let mapping = match &kernel.launch.group {
            Some(group) if work.uses_subgroups => Mapping::flat(group, lanes, true),
            Some(group) => along_rows(group, lanes),
            None => {
                let vectors = if optimize { vectors_in_flight(&work, isa, lanes) } else { 1 };
                along_rows(&chosen_group(kernel, lanes, vectors), lanes)
            }
        };
        Plan { mapping, isa, optimize, uses_subgroups: work.uses_subgroups }
    }

    fn could_fit_in_registers(&self) -> bool {
        self.optimize && self.mapping.lanes() > 1 && self.mapping.slots() <= MOST_SLOTS
    }

    pub fn unrolling(&self) -> Unrolling {
        Unrolling { across_barriers: self.could_fit_in_registers(), plain_rounds: 8 }
    }

    /// Whether to run all of a group's items at once, so that its tiles can stay in registers.
    pub fn keeps_group_in_flight(&self, function: &mut Function, body: &Block) -> bool {
        let work = Work::of(function, body);
        if !self.could_fit_in_registers()
            || !work.has_barriers
            || work.code_size * u64::from(self.mapping.slots()) > MOST_CODE
        {
            return false;
        }
        let mut items = Samples::of_items(function, &self.mapping.group);
        let (mut tiles, mut has_known_cells) = (Vec::new(), true);
        body.walk(&mut |stmt| {
            let in_tile =
                |op: &Op| op.access().is_some_and(|access| tiles.contains(&access.buffer));
            match &stmt.op {
                Op::Declare { buffer, .. } if function[*buffer].space == Space::Local => {
                    tiles.push(*buffer)
                }
                Op::Load(access) | Op::Store(access, _) if in_tile(&stmt.op) => {
                    has_known_cells &= items.get(function, access.index).is_some();
                }
                Op::Atomic { .. } | Op::For(_) | Op::While(_) => {
                    has_known_cells &= !stmt.any(&in_tile)
                }
                _ => {}
            }
        });
        has_known_cells
    }

    /// The repeats of each axis that run together through `region`.
    pub fn jam(&self, function: &Function, region: &Block, is_fast: bool) -> Vec<u32> {
        let (work, lanes) = (Work::of(function, region), self.mapping.lanes());
        let pays = self.optimize && (is_fast || work.hottest.is_some());
        let vectors = if pays { vectors_in_flight(&work, self.isa, lanes) } else { 1 };
        if !self.uses_subgroups || !work.uses_subgroups {
            return self.mapping.jam(vectors);
        }
        vec![SUBGROUP_SIZE / lanes]
    }
}

fn reason_for_scalars(work: &Work) -> Option<&'static str> {
    if work.uses_subgroups {
        None
    } else if work.atomics * 12 > work.operations {
        Some("most of its work is atomics")
    } else if work.in_ragged_loops * 2 > work.operations
        && work.scattered * 6 > work.in_ragged_loops
    {
        Some("it mostly gathers, in loops of uneven length")
    } else {
        None
    }
}

/// Enough to hide the latency of a loop's arithmetic, and few enough to stay in registers.
fn vectors_in_flight(work: &Work, isa: Isa, lanes: u32) -> u32 {
    let most = match work.hottest.filter(|hot| hot.operations * 2 > work.operations) {
        Some(hot) if lanes == 1 && hot.is_ragged => 1,
        // Each vector also holds a mask, and all wait for the slowest.
        Some(hot) if hot.is_ragged => (u64::from(isa.vector_registers()) / (2 * hot.carried + 4))
            .min(128 / hot.code_size.max(1)),
        Some(hot) => (u64::from(isa.vector_registers()) / 2 / hot.carried.max(1))
            .min(160 / hot.code_size.max(1)),
        None => (u64::from(isa.vector_registers()) * 8 / work.code_size.max(1)).min(4),
    };
    1 << most.min(2000 / work.code_size.max(1)).max(1).ilog2()
}

/// Lanes run along the last dimension, unless it is too short for them.
fn along_rows(group: &[u32], lanes: u32) -> Mapping {
    let last = group.iter().rposition(|&size| size > 1).unwrap_or(group.len() - 1);
    let items: u32 = group.iter().product();
    if group[last] < lanes.min(4) {
        return Mapping::flat(group, lanes.min(items.next_power_of_two()), false);
    }
    let lanes = lanes.min(group[last].next_power_of_two());
    let axis = |(axis, &size)| Axis::covering(size, if axis == last { lanes } else { 1 }, 1);
    Mapping { group: group.to_vec(), axes: group.iter().enumerate().map(axis).collect() }
}

fn chosen_group(kernel: &Kernel, lanes: u32, vectors: u32) -> Vec<u32> {
    let rank = kernel.launch.range.len();
    let mut group = vec![1; rank];
    let width = kernel.function.as_int(kernel.launch.range[rank - 1]);
    // A stencil's rows share loads, and a narrow group leaves fewer items to the general path.
    let shares_rows =
        kernel.work.accesses.values().any(|&count| count > 3) && kernel.work.hottest.is_none();
    match width {
        Some(width @ 1..4) if rank > 1 => {
            group[rank - 2..].copy_from_slice(&[lanes * vectors.div_ceil(2), width as u32])
        }
        Some(width @ 4..64) if rank > 1 => {
            group[rank - 2..].copy_from_slice(&[vectors, width as u32])
        }
        _ if rank > 1 && shares_rows => group[rank - 2..].copy_from_slice(&[vectors, lanes]),
        _ => group[rank - 1] = lanes * vectors,
    }
    group
}

//! Chooses the width of vectors, the shape of groups, and how many vectors are in flight.

use super::passes::active_repeats;
use super::rows::walks_rows;
use crate::analysis::work::Work;
use crate::ir::*;
use crate::target::Isa;
use crate::transform::kernel::Kernel;
use crate::transform::mapping::{Axis, Mapping, Sweep, sweeps};
use crate::transform::unroll::Unrolling;

/// The most vectors that a group may take if all of it is in flight.
const MOST_SLOTS: u32 = 32;

/// The share of common loads that pays for going through several rows at once.
const WORTH_SHARING: f64 = 1.0 / 3.0;

/// The most items in a row of a group, where those at the edges are far slower.
const CLAMPED_WIDTH: u32 = 32;

pub struct Plan {
    pub mapping: Mapping,
    pub isa: Isa,
    optimize: bool,
    uses_subgroups: bool,
    /// Whether the group is the compiler's choice, and so no larger than what should be in flight.
    is_chosen_to_fly: bool,
}

impl Plan {
    pub fn choose(kernel: &mut Kernel, isa: Isa) -> Plan {
        let (work, optimize) = (kernel.work.clone(), kernel.options.optimize);
        let mut lanes = (isa.vector_bytes() / usual_width(&work)).min(SUBGROUP_SIZE);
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
                let last = kernel.launch.range.len() as u8 - 1;
                let walks = |op: &Op| matches!(op, Op::For(range) if walks_rows(kernel.function, range, last));
                // Each lane is then a stream from memory of its own.
                let is_one_enough = !optimize
                    || (lanes > 1
                        && kernel.launch.body.any(&walks)
                        && kernel.sharing.iter().all(|&share| share < WORTH_SHARING));
                let vectors = if is_one_enough { 1 } else { vectors_in_flight(&work, isa, lanes) };
                along_rows(&chosen_group(kernel, lanes, vectors), lanes)
            }
        };
        let is_chosen_to_fly = optimize && kernel.launch.group.is_none();
        Plan { mapping, isa, optimize, uses_subgroups: work.uses_subgroups, is_chosen_to_fly }
    }

    pub fn could_fit_in_registers(&self) -> bool {
        self.optimize && self.mapping.lanes() > 1 && self.mapping.slots() <= MOST_SLOTS
    }

    /// Whether the loops over items may leave out those that do nothing.
    pub fn bounds_passes(&self) -> bool {
        self.optimize && !self.uses_subgroups && !self.is_chosen_to_fly
    }

    pub fn unrolling(&self) -> Unrolling {
        Unrolling { across_barriers: self.optimize && self.mapping.lanes() > 1, plain_rounds: 8 }
    }

    /// The repeats of each axis that run together through `region`.
    pub fn jam(&self, function: &mut Function, region: &Block, is_usual: bool) -> Vec<Sweep> {
        let (work, lanes) = (Work::of(function, region), self.mapping.lanes());
        if work.has_barriers {
            return self.mapping.jam(self.mapping.slots());
        }
        if work.uses_subgroups {
            return self.mapping.jam(SUBGROUP_SIZE / lanes);
        }
        if is_usual && self.is_chosen_to_fly {
            return self.mapping.jam(self.mapping.slots());
        }
        let pays = self.optimize && (is_usual || work.hottest.is_some());
        let vectors = if pays { vectors_in_flight(&work, self.isa, lanes) } else { 1 };
        if !self.bounds_passes() {
            return self.mapping.jam(vectors);
        }
        let repeats = active_repeats(function, region, &self.mapping);
        let has_rows = self.mapping.group.iter().filter(|&&size| size > 1).count() > 1;
        match is_usual && has_rows && is_stencil(&work) {
            true => sweeps(repeats, vectors.max(rows_in_flight(&work).min(4)), true),
            false => sweeps(repeats, vectors, false),
        }
    }
}

/// The size in bytes of the values to fill a vector with. Wider ones take several registers.
fn usual_width(work: &Work) -> u32 {
    let [_, bytes, halves, _, words, _, _, _, doubles] = work.by_width.map(u128::from);
    let is_short = (words + doubles) * 4 < bytes + halves && work.scattered + work.atomics == 0;
    match is_short {
        true if bytes > halves => 1,
        true => 2,
        false if doubles > words => 8,
        false => 4,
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
        None => (u64::from(isa.vector_registers()) * 8 / work.code_size.max(1))
            .clamp(u64::from(isa.vector_registers()) / 8, 4),
    };
    1 << most.min(2000 / work.code_size.max(1)).max(1).ilog2()
}

fn is_stencil(work: &Work) -> bool {
    work.accesses.values().any(|&count| count > 4) && work.hottest.is_none()
}

/// A stencil's rows share loads and what is made of them, but each is one more stream from memory.
fn rows_in_flight(work: &Work) -> u32 {
    let is_cheap_stencil = is_stencil(work) && work.code_size <= 64;
    let most = if is_cheap_stencil { 4 } else { 8 };
    1 << (1200 / work.code_size.max(1)).clamp(1, most).ilog2()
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

/// Whether the ends of a row cut short a loop of the items there.
fn has_clamped_loop(kernel: &Kernel) -> bool {
    let (function, last) = (&*kernel.function, kernel.launch.range.len() as u8 - 1);
    let is_column = |&of: &Value| function.node(of) == Node::Leaf(Leaf::GlobalIndex(last));
    let is_clamped = |bound| {
        matches!(function.node(bound), Node::Binary(BinaryOp::Min | BinaryOp::Max, ..))
            && function.reachable([bound]).iter().any(is_column)
    };
    kernel
        .launch
        .body
        .any(&|op| matches!(op, Op::For(range) if is_clamped(range.lo) || is_clamped(range.hi)))
}

fn chosen_group(kernel: &Kernel, lanes: u32, vectors: u32) -> Vec<u32> {
    let rank = kernel.launch.range.len();
    let mut group = vec![1; rank];
    let width = kernel.function.as_int(kernel.launch.range[rank - 1]);
    let outer = (0..rank - 1).max_by(|&a, &b| kernel.sharing[a].total_cmp(&kernel.sharing[b]));
    let sharing_axis = outer.filter(|&axis| kernel.sharing[axis] >= WORTH_SHARING);
    match width {
        Some(width @ 1..4) if rank > 1 => {
            group[rank - 2..].copy_from_slice(&[lanes * vectors.div_ceil(2), width as u32])
        }
        Some(width @ 4..64)
            if rank > 1 && (width < 2 * i128::from(lanes) || sharing_axis.is_none()) =>
        {
            group[rank - 2..].copy_from_slice(&[vectors, width as u32])
        }
        // A narrow group leaves fewer items to the general path.
        _ if let Some(axis) = sharing_axis => {
            let is_in_loop = kernel.work.hottest.is_some();
            group[axis] = if is_in_loop { vectors.min(4) } else { rows_in_flight(&kernel.work) };
            group[rank - 1] = lanes * if is_in_loop { vectors / group[axis] } else { 1 };
        }
        _ if rank > 1 && has_clamped_loop(kernel) => {
            group[rank - 1] = lanes * vectors.min(CLAMPED_WIDTH / lanes)
        }
        _ => group[rank - 1] = lanes * vectors,
    }
    group
}

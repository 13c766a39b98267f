//! Chooses how many items a thread takes, and the mappings worth trying for that.

use super::WARP;
use super::blocks::LEAST_THREADS;
use crate::analysis::layout::pack;
use crate::ir::*;
use crate::transform::kernel::Kernel;
use crate::transform::mapping::{Axis, Mapping};

/// The threads of a block, where the compiler chooses the group.
const THREADS: u32 = 256;
/// The warps below which a large card idles.
const WARPS_TO_FILL: i64 = 132 * 16;
/// The local memory for each warp that still lets enough warps run.
const BYTES_PER_WARP: u64 = 12 << 10;
/// What a thread can keep in registers beside its other values.
const HELD_BYTES: u64 = 128;
/// The widest access.
const RUN_BYTES: u64 = 16;

pub struct Plan {
    /// They agree in group, workers and padding. The first gives neighbouring threads neighbouring
    /// items.
    pub candidates: Vec<Mapping>,
    /// The items in flight on a general path without barriers.
    pub general_jam: u32,
    /// The smallest launch that the plan pays for.
    pub least_items: i64,
}

impl Plan {
    /// One item for each thread. Small blocks spread a small launch over more multiprocessors.
    pub fn plain(kernel: &Kernel) -> Plan {
        // Items that are close in both directions tend to leave a loop together.
        let is_ragged = kernel.work.in_ragged_loops * 2 > kernel.work.operations;
        let across = if is_ragged && kernel.work.scattered == 0 { 8 } else { WARP };
        let group = kernel
            .launch
            .group
            .clone()
            .unwrap_or_else(|| chosen_group(kernel, LEAST_THREADS, [1, 1], across));
        let items: u32 = group.iter().product();
        let lanes = if kernel.work.uses_subgroups || items > WARP {
            items.next_multiple_of(WARP)
        } else {
            items.next_power_of_two()
        };
        Plan {
            candidates: vec![Mapping::flat(&group, lanes, false)],
            general_jam: 1,
            least_items: 0,
        }
    }

    /// Several items for each thread, if that can pay.
    pub fn coarse(kernel: &Kernel) -> Option<Plan> {
        let Kernel { function, work, launch, .. } = kernel;
        let has_arrays = launch.body.any(&|op| matches!(op, Op::Declare { buffer, .. } if function[*buffer].space == Space::Private));
        if !kernel.options.optimize || has_arrays || work.in_ragged_loops * 2 > work.operations {
            return None;
        }
        let most = most_items(kernel);
        let (group, lanes) = match &launch.group {
            Some(group) => {
                let (items, bytes) = (
                    group.iter().product::<u32>(),
                    pack(function, &launch.body, &Space::Local, RUN_BYTES).bytes,
                );
                // One warp needs no barriers, which is worth twice the code.
                let warps = if items <= 2 * WARP * most && !shares_loads(kernel) {
                    1
                } else {
                    items.div_ceil(WARP * most)
                };
                let warps = warps.max(bytes.div_ceil(BYTES_PER_WARP) as u32);
                (group.clone(), WARP * warps.next_power_of_two())
            }
            None if launch.range.len() == 1 => {
                (vec![THREADS * natural_run(kernel).min(most)], THREADS)
            }
            // Each warp is a group, so that few items are in groups at the edges.
            None if is_stencil(kernel) => {
                let run = natural_run(kernel).min(most).min(4);
                let rows = (most / run).min(4);
                // The widths that measure best, by the bytes of a cell.
                let across = match RUN_BYTES / u64::from(natural_run(kernel)) {
                    8 => WARP,
                    2 => WARP / 4,
                    _ => WARP / 2,
                };
                (chosen_group(kernel, WARP, [rows, run], across), WARP)
            }
            None => {
                let run = natural_run(kernel).min(most);
                (chosen_group(kernel, WARP, [1, run], (WARP * 4 / run).min(WARP)), WARP)
            }
        };
        let items: u32 = group.iter().product();
        if items <= lanes {
            return None;
        }
        let mut runs = vec![1, natural_run(kernel).min(items / lanes), (items / lanes).min(4)];
        runs.extend(Some(items / lanes).filter(|&all| all <= 8));
        if is_stencil(kernel) && launch.group.is_none() {
            runs.retain(|&run| run <= 4);
        }
        runs.sort_unstable();
        runs.dedup();
        let mut candidates: Vec<_> =
            runs.into_iter().filter_map(|run| tiled(&group, lanes, run)).collect();
        if work.uses_subgroups || candidates.is_empty() {
            candidates = vec![Mapping::flat(&group, lanes, work.uses_subgroups)];
        }
        let filling = WARPS_TO_FILL * i64::from(WARP * candidates[0].slots());
        let least_items = match work.hottest {
            _ if shares_loads(kernel) || is_stencil(kernel) && work.hottest.is_some() => {
                filling / 8
            }
            // Long threads gain little, and lose much if some multiprocessors get a block more.
            Some(hot) if !hot.has_barriers => filling * 4,
            _ => filling,
        };
        Some(Plan {
            candidates,
            general_jam: if work.hottest.is_some() { most } else { 1 },
            least_items,
        })
    }
}

/// As many as the registers and the size of the code allow.
fn most_items(kernel: &Kernel) -> u32 {
    let work = &kernel.work;
    let for_loop = work.hottest.map_or(u64::MAX, |hot| {
        let registers = if shares_loads(kernel) { 64 } else { 32 };
        // Barriers cost far less within one warp.
        let code = if hot.has_barriers { 2400 } else { 256 };
        (registers / hot.carried.max(1)).min(code / hot.code_size.max(1))
    });
    let budget = if work.has_barriers {
        4800
    } else if is_stencil(kernel) {
        2400
    } else {
        640
    };
    // All of a thread's items hold their arrays at a barrier.
    let waits = work.has_barriers && !shares_loads(kernel);
    let for_arrays = if waits { HELD_BYTES / kernel.private_bytes.max(1) } else { u64::MAX };
    1 << for_loop.min(for_arrays).min(budget / work.code_size.max(1)).clamp(1, 32).ilog2()
}

/// Whether a loop mostly reads tiles of a group with rows, which a thread's items then share.
fn shares_loads(kernel: &Kernel) -> bool {
    let Kernel { function, work, launch, .. } = kernel;
    let in_tiles = work.accesses.iter().filter(|of| function[*of.0].space == Space::Local);
    launch.range.len() > 1
        && work.hottest.is_some()
        && in_tiles.fold(0u64, |sum, of| sum.saturating_add(*of.1)) > work.operations / 3
}

/// The items whose narrowest global elements make one widest access.
fn natural_run(kernel: &Kernel) -> u32 {
    let buffers = kernel.work.accesses.keys().map(|&buffer| &kernel.function[buffer]);
    let global = buffers.filter(|buffer| buffer.space.is_array());
    (RUN_BYTES / global.map(|buffer| buffer.element.align()).min().unwrap_or(4)) as u32
}

/// Whether neighbouring rows share loads.
fn is_stencil(kernel: &Kernel) -> bool {
    kernel.sharing.last().is_some_and(|&share| share >= 0.25)
}

/// A group of `threads` threads, `across` of them in a row, that each take `rows` rows of `run` items.
fn chosen_group(kernel: &Kernel, threads: u32, [rows, run]: [u32; 2], across: u32) -> Vec<u32> {
    let rank = kernel.launch.range.len();
    let mut group = vec![1; rank];
    match kernel.function.as_int(kernel.launch.range[rank - 1]) {
        _ if rank == 1 => group[0] = threads * run,
        Some(width @ 1..32) => group[rank - 2..]
            .copy_from_slice(&[threads * run / (width as u32).next_power_of_two(), width as u32]),
        _ => group[rank - 2..].copy_from_slice(&[threads / across * rows, across * run]),
    }
    group
}

/// Threads fill the last dimension first, in runs of `run`, if all divides evenly. A thread that has
/// runs has neighbouring rows too.
fn tiled(group: &[u32], lanes: u32, run: u32) -> Option<Mapping> {
    let (mut left, mut axes) = (lanes, Vec::new());
    let adjacent_rows = run > 1;
    for (position, &size) in group.iter().rev().enumerate() {
        let run = if position == 0 { run } else { 1 };
        if !size.is_multiple_of(run) {
            return None;
        }
        let workers = left.min(1 << (size / run).trailing_zeros());
        left /= workers;
        let is_run = position > 0 && adjacent_rows;
        axes.insert(0, Axis::covering(size, workers, if is_run { size / workers } else { run }));
    }
    (left == 1 && group.last().is_some_and(|size| size.is_multiple_of(8)))
        .then(|| Mapping { group: group.to_vec(), axes })
}

//! A launch for a GPU: a team of threads runs a group, each thread several of its items.

mod blocks;
mod cost;
mod memory;
mod plan;
mod rereads;
mod runs;
mod tallies;

use self::blocks::Packing;
use self::plan::Plan;
use super::dead_code::remove_dead_code;
use super::distribute::{Workers, distribute};
use super::early_loads::load_early;
use super::kernel::{Kernel, Preparation};
use super::lanes::tiles::promote_tiles;
use super::mapping::Mapping;
use super::narrow::{Sharers, narrow};
use super::place::{Manner, place};
use super::rounds::{merge_rounds, merge_strides};
use super::simplify::simplify;
use super::unroll::Unrolling;
use super::version::Versions;
use crate::analysis::layout::buffer_bytes;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

const WARP: u32 = SUBGROUP_SIZE;
/// The most cells that a thread loads ahead of their use.
const EARLY_CELLS: u32 = 64;

/// The variant for launches that would lose by several items a thread, if it differs, and then the
/// one for all others.
pub fn variants(kernel: &mut Kernel) -> Vec<Variant> {
    let plain = Plan::plain(kernel);
    let Some(coarse) = Plan::coarse(kernel) else { return vec![variant(kernel, &plain, false)] };
    if kernel.options.large_launches {
        return vec![variant(kernel, &coarse, false)];
    }
    let (mut few, many) = (variant(kernel, &plain, true), variant(kernel, &coarse, false));
    if let Machine::Gpu { when, .. } = &mut few.machine {
        let (items, enough) = (
            kernel.function.product(&kernel.launch.range),
            kernel.function.int(coarse.least_items),
        );
        let is_small = kernel.function.compare(CompareOp::Lt, items, enough);
        let thrashes = rereads::outgrow_cache(kernel);
        *when = kernel.function.or(is_small, thrashes);
    }
    vec![few, many]
}

/// Only our own launcher starts an alternative.
fn variant(kernel: &mut Kernel, plan: &Plan, is_alternative: bool) -> Variant {
    let mark = kernel.facts.mark();
    let first = &plan.candidates[0];
    let (grid, lanes) = (kernel.grid(&first.group), first.lanes());
    grid.assume(kernel.function, kernel.facts);
    let unrolling = Unrolling { across_barriers: true, plain_rounds: 8 };
    let versions = kernel.versions(
        &grid,
        Preparation {
            padded: first.is_padded(),
            has_several_items: first.slots() > 1,
            separate_threads: true,
            unrolling,
        },
    );
    let versions = match is_alternative && gains_nothing(&versions) {
        true => Versions::single(kernel.function, versions.general),
        false => versions,
    };
    let mut body = in_threads(kernel, plan, versions, is_alternative).join(kernel.function);
    let memory = memory::lay_out(kernel, &mut body, lanes);
    let (teams, mut tallies) = (blocks::teams_per_block(lanes, memory.bytes), Vec::new());
    if kernel.options.optimize {
        let taken = u64::from(teams) * memory.bytes.next_multiple_of(16);
        tallies = tallies::gather_in_block(kernel, &mut body, teams * grid.items(), taken);
        kernel.assume_lanes(lanes);
        let repeats = !is_alternative || kernel.work.hottest.is_some();
        narrow(kernel.function, kernel.facts, &mut body, Sharers::Threads { repeats });
    }
    kernel.facts.rewind(mark);

    let function = &mut *kernel.function;
    function.site = kernel.site;
    let rank = grid.group.len();
    let axis = rank - if kernel.launch.group.is_none() { rank.min(2) } else { 1 };
    // Groups that wait for each other count on starting in order.
    let edge_first = (rank > 1 || kernel.work.hottest.is_some()) && kernel.work.atomics == 0;
    let packing = Packing { lanes, teams, axis, edge_first, is_prepared: is_alternative };
    let (mut body, tasks) = blocks::find_group(function, body, &grid, packing);
    tallies::surround(function, &mut body, &tallies, packing);
    place(function, &mut body, Manner::Threads);
    body.each_block(&mut |block| block.stmts.retain(|stmt| !matches!(stmt.op, Op::Declare { .. })));
    let mut items_per_block = grid.group;
    items_per_block[axis] *= teams;
    let common =
        tallies.iter().map(|tally| (tally.own, buffer_bytes(function, tally.own))).collect();
    let machine = Machine::Gpu { when: function.bool(true), teams, items_per_block, common };
    Variant { machine, tasks, lanes, offsets: memory.offsets, team_bytes: memory.bytes, body }
}

/// Whether the fast version only lacks a few guards. A small launch ends with its slowest block, to
/// which the test between the versions would only add.
fn gains_nothing(versions: &Versions) -> bool {
    let is_dear =
        |op: &Op| op.is_loop() || op.meeting().is_some() || matches!(op, Op::Check { .. });
    !versions.general.stmts.is_empty() && !versions.general.any(&is_dear)
}

/// Tries each mapping on the fast version, and takes the general one through the best.
fn in_threads(
    kernel: &mut Kernel,
    plan: &Plan,
    versions: Versions,
    is_alternative: bool,
) -> Versions {
    let mut chosen = &plan.candidates[0];
    kernel.map_versions(versions, |kernel, mut body, is_fast| {
        let (slots, has_barriers) = (chosen.slots(), body.any(&|op| op.meeting().is_some()));
        if kernel.options.optimize && (is_fast || kernel.work.hottest.is_some()) {
            let has_strides =
                is_fast && is_alternative && merge_strides(kernel.function, &mut body);
            if merge_rounds(kernel.function, &mut body, slots, is_fast) || has_strides {
                body = simplify(kernel.function, kernel.facts, body);
            }
            load_early(kernel.function, &mut body, (EARLY_CELLS / slots).min(16) as usize);
        }
        if !is_fast {
            let (mapping, together) = if has_barriers {
                (chosen, slots)
            } else {
                (&plan.candidates[0], plan.general_jam)
            };
            return with_mapping(kernel, &body, mapping, together, false).0;
        }
        let mut trials: Vec<_> = plan
            .candidates
            .iter()
            .map(|mapping| (with_mapping(kernel, &body, mapping, slots, true), mapping))
            .collect();
        if trials.len() > 1 {
            trials.sort_by_cached_key(|((body, _), mapping)| {
                cost::cycles(kernel.function, body, mapping.lanes())
            });
        }
        let ((body, tiles), mapping) = trials.swap_remove(0);
        tiles.into_iter().for_each(|tile| kernel.remark_on_tile(tile));
        chosen = mapping;
        body
    })
}

/// Worker form, and the local arrays that it keeps in registers.
fn with_mapping(
    kernel: &mut Kernel,
    body: &Block,
    mapping: &Mapping,
    together: u32,
    is_fast: bool,
) -> (Block, Vec<Buffer>) {
    let (function, lanes) = (&mut *kernel.function, mapping.lanes());
    let body = Copier::default().block(function, body);
    let uniformity = match kernel.work.uses_subgroups && !mapping.is_padded() {
        true => Uniformity::with_subgroups(function, &body, &mapping.group),
        false => Uniformity::of(function, &body),
    };
    let (main, ending) = body.stmts.split_at(start_of_atomic_ending(function, &body));
    let flat = Mapping::flat(&mapping.group, lanes, false);
    let mut stmts = Vec::new();
    for (part, mapping) in [(main, mapping), (ending, &flat)] {
        let jam = mapping.jam(together);
        stmts.extend(distribute(function, &uniformity, part, mapping, &jam, Workers::Threads));
    }
    let mut body = kernel.simplify_lanes(Block::of(stmts), lanes);
    if !kernel.options.optimize {
        return (body, Vec::new());
    }
    let tiles = if lanes == WARP {
        promote_tiles(kernel.function, &mut body, lanes, false)
    } else {
        Vec::new()
    };
    remove_dead_code(kernel.function, &mut body);
    (memory::with_best_padding(kernel, body, lanes, is_fast), tiles)
}

/// Where the code after the last barrier starts, if it has global atomics and needs nothing that
/// the items hold; else the end. Atomics are far slower unless neighbouring threads make them on
/// neighbouring cells.
fn start_of_atomic_ending(function: &Function, body: &Block) -> usize {
    let end = body.stmts.len();
    let barrier = body.stmts.iter().rposition(|stmt| stmt.op == Op::Barrier(Level::Group));
    let ending = Block::of(body.stmts[barrier.map_or(end, |at| at + 1)..].to_vec());
    let (needs, given) = (ending.captures(function), body.captures(function));
    let stands_alone = needs.values.is_subset(&given.values)
        && needs.buffers.iter().all(|&buffer| function[buffer].space != Space::Private);
    let has_atomics = ending.any(&|op| op.is_global_atomic(function));
    if stands_alone && has_atomics { end - ending.stmts.len() } else { end }
}

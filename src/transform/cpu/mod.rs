//! A launch for a CPU: a task is a group, and its items run in the lanes of a few vectors.

mod coalesce;
mod flight;
mod guess;
mod overread;
mod passes;
mod plan;
mod prefetch;
mod rows;
mod streams;
mod tasks;
mod unmask;

use self::coalesce::coalesce;
use self::flight::{fits_in_flight, runs_in_flight};
use self::plan::Plan;
use self::prefetch::{prefetch_after_bursts, prefetch_next_group};
use super::dead_code::remove_dead_code;
use super::distribute::{Workers, distribute};
use super::early_loads::load_early;
use super::fills::Fillers;
use super::kernel::{Kernel, Preparation};
use super::lanes::tiles::promote_tiles;
use super::mapping::Sweep;
use super::narrow::{Sharers, narrow};
use super::place::{Manner, place};
use super::privates::{move_to_local, private_arrays};
use super::regions::split_at_barriers;
use super::remarks::remark_on_gathers;
use super::rounds::merge_rounds_of;
use super::simplify::simplify;
use super::tallies::{Tally, redirect_updates};
use crate::analysis::layout::{buffer_bytes, pack_in_rooms};
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;
use crate::target::Isa;

const CACHE_LINE: u64 = 64;
const EARLY_LOADS: usize = 64;
const TALLY_CELLS: u32 = 4096;

pub fn variants(kernel: &mut Kernel, isas: &[Isa]) -> Vec<Variant> {
    let mut tallies = Vec::new();
    if kernel.options.optimize {
        tallies =
            redirect_updates(kernel.function, &mut kernel.launch.body, |_, _| Some(TALLY_CELLS));
    }
    for tally in &tallies {
        let name = &kernel.function[tally.global].name;
        kernel.remark(
            kernel.site,
            format!(
                "each thread gathers its atomic updates of `{name}`, and makes them at the end"
            ),
        );
    }
    isas.iter().map(|&isa| variant(kernel, isa, &tallies)).collect()
}

fn variant(kernel: &mut Kernel, isa: Isa, tallies: &[Tally]) -> Variant {
    let mark = kernel.facts.mark();
    let plan = Plan::choose(kernel, isa);
    let (grid, lanes) = (kernel.grid(&plan.mapping.group), plan.mapping.lanes());
    grid.assume(kernel.function, kernel.facts);
    let how = Preparation {
        padded: plan.mapping.is_padded(),
        separate_threads: false,
        has_several_items: plan.mapping.slots() > 1,
        unrolling: plan.unrolling(),
    };
    let versions = kernel.versions(&grid, how);
    let versions = kernel
        .map_versions(versions, |kernel, body, is_fast| in_lanes(kernel, &plan, body, is_fast));

    let mut body = versions.join(kernel.function);
    if kernel.options.optimize {
        kernel.assume_lanes(lanes);
        narrow(kernel.function, kernel.facts, &mut body, Sharers::Lanes);
    }
    kernel.facts.rewind(mark);
    remark_on_gathers(kernel.function, &body, kernel.remarks);

    let function = &mut *kernel.function;
    function.site = kernel.site;
    let counts = grid.group_counts(function);
    let mut body = tasks::loop_over_groups(function, body, &counts);
    for tally in tallies {
        let (lane, first, step) = (function.leaf(Leaf::Lane), function.int(0), function.int(1));
        let mask = function.compare(CompareOp::Eq, lane, first);
        let [start, end] = tally.start_and_end(function, Fillers { first, step, mask });
        body.stmts.insert(0, start);
        body.stmts.push(end);
    }
    let room = |array| staggered(buffer_bytes(function, array));
    let layout = pack_in_rooms(function, &body, &Space::Local, CACHE_LINE, room);
    place(function, &mut body, Manner::Vectors { registers: isa.vector_registers() as usize });
    body.each_block(&mut |block| {
        block.stmts.retain(|stmt| !matches!(stmt.op, Op::Declare { .. } | Op::Barrier(_)))
    });
    let (task_cost, even) = tasks::cost(function, &kernel.launch.body, &plan.mapping);
    let machine = Machine::Cpu { isa, task_cost, even };
    Variant {
        machine,
        tasks: function.product(&counts),
        lanes,
        offsets: layout.offsets,
        team_bytes: layout.bytes,
        body,
    }
}

/// The counting of such a loop competes with its arithmetic, most of all on a shared core. With many
/// sums, the loads of several rounds from arrays would not fit in the registers.
fn is_counted_sum(function: &Function, range: &For) -> bool {
    let accesses = range.body.stmts.iter().filter_map(|stmt| stmt.op.access());
    let in_arrays = accesses.filter(|of| function[of.buffer].space.is_array()).count();
    !range.params.is_empty()
        && [range.lo, range.hi].iter().all(|&end| function.as_int(end).is_some())
        && (range.params.len() <= 4 || in_arrays <= 2)
}

/// Arrays that start a large power of two apart would compete for the same sets of the cache.
fn staggered(bytes: u64) -> u64 {
    if bytes.is_multiple_of(16 * CACHE_LINE) { bytes + CACHE_LINE } else { bytes }
}

/// One group's work in worker form. The fast version may hold general paths of its own, which are
/// not *usual*.
fn in_lanes(kernel: &mut Kernel, plan: &Plan, mut body: Block, is_fast: bool) -> Block {
    let (mapping, lanes) = (&plan.mapping, plan.mapping.lanes());
    let workers = if lanes == 1 { Workers::Alone } else { Workers::Lockstep };
    let for_all_items = |function: &mut Function, region: Block, jam: Vec<Sweep>| {
        distribute(
            function,
            &Uniformity::of(function, &region),
            &region.stmts,
            mapping,
            &jam,
            workers,
        )
    };
    kernel.remove_idle_barriers(&mut body);
    if kernel.options.optimize && is_fast {
        let walks_rows = |function: &Function, range: &For| {
            lanes >= 4 && rows::walks_rows(function, range, mapping.group.len() as u8 - 1)
        };
        merge_rounds_of(kernel.function, &mut body, lanes.into(), walks_rows);
        body = simplify(kernel.function, kernel.facts, body);
        load_early(kernel.function, &mut body, EARLY_LOADS);
        body = Copier::default().block(kernel.function, &body);
    }
    let mut body = if is_fast && fits_in_flight(kernel.function, plan, &body) {
        Block::of(for_all_items(kernel.function, body, mapping.jam(mapping.slots())))
    } else {
        if is_fast && plan.bounds_passes() {
            passes::isolate_guards(kernel.function, &mut body, &mapping.group);
        }
        split_at_barriers(
            kernel.function,
            body,
            is_fast,
            mapping.slots(),
            &|function, block, is_usual| match is_fast {
                true => runs_in_flight(function, plan, block, is_usual),
                false => Vec::new(),
            },
            &mut |function, region, is_usual| {
                let jam = plan.jam(function, &region, is_usual);
                for_all_items(function, region, jam)
            },
        )
    };
    let arrays = private_arrays(kernel.function, &body);
    move_to_local(kernel.function, &mut body, &arrays, lanes);
    if kernel.options.optimize && is_fast {
        merge_rounds_of(kernel.function, &mut body, 4, is_counted_sum);
    }
    let mut body = kernel.simplify_lanes(body, lanes);
    if kernel.options.optimize && lanes > 1 {
        for tile in promote_tiles(kernel.function, &mut body, lanes, true) {
            kernel.remark_on_tile(tile);
        }
        kernel.remove_idle_barriers(&mut body);
        coalesce(kernel.function, &mut body, lanes, plan.isa.vector_bytes());
        body = Copier::default().block(kernel.function, &body);
        rows::transpose_rows(kernel.function, &mut body, lanes);
        remove_dead_code(kernel.function, &mut body);
        guess::guess_consecutive(kernel.function, &mut body);
        if !plan.isa.has_mask_registers() {
            unmask::unmask_local_accesses(kernel.function, &mut body, lanes);
            overread::read_whole_vectors(kernel.function, &mut body, lanes);
        }
        if is_fast {
            prefetch_next_group(kernel.function, &mut body, &mapping.group);
            prefetch_after_bursts(kernel.function, &mut body, plan.isa);
        }
        if is_fast && plan.isa != Isa::Neon {
            let (grid, at_any_size) = (kernel.grid(&mapping.group), kernel.options.large_launches);
            streams::stream_outputs(kernel.function, &mut body, &grid, lanes, at_any_size);
        }
    }
    body
}

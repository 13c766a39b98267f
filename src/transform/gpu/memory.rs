//! Lays out a team's shared memory: padding against bank conflicts, sharing by liveness, and the
//! private arrays that move there.

use super::runs::join_runs;
use super::{WARP, cost};
use crate::analysis::layout::{Layout, buffer_bytes, pack};
use crate::analysis::work::Work;
use crate::ir::*;
use crate::target::PrivateToLocal;
use crate::transform::barriers::remove_idle_barriers;
use crate::transform::kernel::Kernel;
use crate::transform::privates::{move_to_local, private_arrays};

const BANK_ROW_BYTES: u64 = 128;
/// The private bytes for each thread that leave room for enough warps.
const PRIVATE_BUDGET: u64 = 384;

/// Joins runs, after padding each array whose threads would meet in a bank, if that helps.
pub fn with_best_padding(kernel: &mut Kernel, mut body: Block, lanes: u32, is_fast: bool) -> Block {
    let joined = |function: &mut Function, mut body: Block| {
        join_runs(function, &mut body, lanes, is_fast);
        body
    };
    let mut best = joined(kernel.function, body.clone());
    let mut spare = kernel
        .options
        .target
        .local_bytes_limit()
        .saturating_sub(pack(kernel.function, &body, &Space::Local, 16).bytes);
    for (array, distance) in cost::conflicted_arrays(kernel.function, &best, lanes) {
        let Some(left) = spare.checked_sub(buffer_bytes(kernel.function, array) / 8 + 32) else {
            continue;
        };
        spare = left;
        let (mut least, unpadded) = (cost::cycles(kernel.function, &best, lanes), body.clone());
        for gap_bytes in [4, 16] {
            let padded = pad(kernel, unpadded.clone(), array, [distance, gap_bytes], lanes);
            let trial = joined(kernel.function, padded.clone());
            let cycles = cost::cycles(kernel.function, &trial, lanes);
            if cycles < least {
                (least, best, body) = (cycles, trial, padded);
            }
        }
    }
    best
}

/// Leaves gaps that part the cells `distance` bytes apart. Where that would take a division, there
/// is one after each row of `array`.
fn pad(
    kernel: &mut Kernel,
    mut body: Block,
    array: Buffer,
    [distance, gap_bytes]: [u64; 2],
    lanes: u32,
) -> Block {
    let function = &mut *kernel.function;
    let (mut data, cells) = (function[array].clone(), function.cell_count(array).unwrap_or(0));
    let width =
        data.shape[1..].last().and_then(|&width| function.as_int(width)).unwrap_or(0) as u64;
    let period = if distance.is_power_of_two() { distance } else { BANK_ROW_BYTES };
    let (row, gap) =
        (width.max(period / data.element.bytes()), gap_bytes.div_ceil(data.element.bytes()));
    data.shape = vec![function.int((cells + cells / row * gap) as i64)];
    let padded = function.add_buffer(data);
    body.walk_mut(&mut |stmt| match &mut stmt.op {
        Op::Declare { buffer, .. } if *buffer == array => *buffer = padded,
        op => {
            let Some(access) = op.access_mut().filter(|access| access.buffer == array) else {
                return;
            };
            let rows = match row.is_power_of_two() {
                true => function.binary_int(BinaryOp::Shr, access.index, row.ilog2().into()),
                false => function.binary_int(BinaryOp::Div, access.index, row as i64),
            };
            let gaps = function.binary_int(BinaryOp::Mul, rows, gap as i64);
            (access.buffer, access.index) =
                (padded, function.binary(BinaryOp::Add, access.index, gaps));
        }
    });
    kernel.simplify_lanes(body, lanes)
}

/// Gives every array its place, and then removes the barriers that no sharing of bytes needs.
pub fn lay_out(kernel: &mut Kernel, body: &mut Block, lanes: u32) -> Layout {
    let function = &*kernel.function;
    let mut layout = pack(function, body, &Space::Local, 16);
    if kernel.options.optimize {
        let bytes_of = |array| {
            layout
                .offsets
                .iter()
                .find(|of| of.0 == array)
                .map(|&(_, start)| start..start + buffer_bytes(function, array))
        };
        let overlap = |a, b| {
            bytes_of(a).zip(bytes_of(b)).is_some_and(|(a, b)| a.start < b.end && b.start < a.end)
        };
        remove_idle_barriers(function, body, &overlap);
    }
    // No barrier guards these, so they share with nothing but the same array of another version.
    let mut moved = Vec::<(Buffer, u64)>::new();
    let (work, start) = (Work::of(kernel.function, body), layout.bytes);
    for array in private_arrays(kernel.function, body) {
        let function = &*kernel.function;
        let (BufferData { name, site, .. }, bytes) =
            (function[array].clone(), buffer_bytes(function, array) * u64::from(lanes));
        let is_twin = |other: Buffer| {
            function[other].site == site
                && function[other].name == name
                && buffer_bytes(function, other) == buffer_bytes(function, array)
        };
        if let Some(&(_, offset)) =
            moved.iter().find(|other| is_twin(other.0) && !are_on_one_path(body, other.0, array))
        {
            moved.push((array, offset));
            continue;
        }
        let end = layout.bytes.next_multiple_of(16) + bytes;
        let uses = work.accesses.get(&array).copied().unwrap_or(0);
        let refusal = match &kernel.options.private_to_local {
            _ if end > kernel.options.target.local_bytes_limit() => Some("it does not fit"),
            PrivateToLocal::None => Some("`--private-to-local` says so"),
            PrivateToLocal::Named(names) => {
                (!names.contains(&name)).then_some("`--private-to-local` does not name it")
            }
            PrivateToLocal::All => None,
            PrivateToLocal::Auto if !kernel.options.optimize => Some("of `-O0`"),
            PrivateToLocal::Auto if end - start > PRIVATE_BUDGET * u64::from(lanes.max(WARP)) => {
                Some("it would leave room for too few threads")
            }
            PrivateToLocal::Auto => {
                is_seldom_used(function, &work, array, uses).then_some("it is seldom used")
            }
        };
        match refusal {
            Some(why) => kernel.remark(
                site,
                format!("`{name}` ({bytes} bytes a group) stays in private memory, because {why}"),
            ),
            None => {
                kernel.remark(
                    site,
                    format!("`{name}` moves to shared memory ({bytes} bytes a group)"),
                );
                moved.push((array, end - bytes));
                layout.bytes = end;
            }
        }
    }
    move_to_local(kernel.function, body, &moved.iter().map(|of| of.0).collect::<Vec<_>>(), lanes);
    layout.offsets.extend(moved);
    layout
}

/// Shared memory is taken from the cache, which a kernel that mostly gathers has more use for.
fn is_seldom_used(function: &Function, work: &Work, array: Buffer, uses: u64) -> bool {
    let global = work
        .accesses
        .iter()
        .filter(|of| function[*of.0].space.is_global())
        .fold(0u64, |sum, of| sum.saturating_add(*of.1));
    let beyond_fill = uses.saturating_sub(2 * function.cell_count(array).unwrap_or(0));
    beyond_fill.saturating_mul(8) < global && work.scattered > uses
}

/// Whether one thread could use both arrays: it takes only one version of the whole kernel.
fn are_on_one_path(body: &Block, a: Buffer, b: Buffer) -> bool {
    let declares = |block: &Block, array| {
        block.any(&|op| matches!(op, Op::Declare { buffer, .. } if *buffer == array))
    };
    match &body.stmts[..] {
        [Stmt { op: Op::If(branch), .. }] if branch.versioned => {
            declares(&branch.then, a) == declares(&branch.then, b)
        }
        _ => true,
    }
}

//! Tells the assembler how many blocks should share a multiprocessor, where it would guess badly.
//! That decides how many registers a thread may have.

use rustc_hash::FxHashSet;

use super::kernel::{Kernel, is_plain_alternative};
use crate::analysis::pressure::held_words;
use crate::ir::*;

/// Of a multiprocessor.
const REGISTERS: u32 = 64 << 10;
/// What every supported GPU can hold at once.
const MOST_BLOCKS: u32 = 16;
/// As many threads as every supported GPU can hold may each have this many.
const FEW_REGISTERS: u32 = 64;
/// For indices, addresses and the values at hand.
const SPARE_REGISTERS: u64 = 24;

pub fn least_blocks(function: &Function, kernel: &Kernel) -> Option<u32> {
    let body = &kernel.variant.body;
    if waits_for_its_loads(function, kernel.variant) {
        return Some((REGISTERS / 128).div_ceil(kernel.threads()));
    }
    let is_light = || held_words(function, body) + SPARE_REGISTERS <= FEW_REGISTERS.into();
    let blocks = REGISTERS / FEW_REGISTERS / kernel.threads();
    let is_misjudged =
        || waits_for_other_groups(function, body) || gathers_in_a_loop(function, body);
    ((2..=MOST_BLOCKS).contains(&blocks) && is_misjudged() && is_light()).then_some(blocks)
}

/// Whether few threads each go through a loop. Left alone, the assembler would save registers for
/// threads that are not there, by making each load just before its use.
fn waits_for_its_loads(function: &Function, variant: &Variant) -> bool {
    is_plain_alternative(function, variant)
        && variant.body.any(&Op::is_loop)
        && !variant.body.any(&|op| op.meeting().is_some())
}

/// Such a loop waits for memory twice in a round. Left alone, the assembler would make some of the
/// second loads late, to fit a few more threads.
fn gathers_in_a_loop(function: &Function, body: &Block) -> bool {
    let gathers = |round: &Block| {
        let mut loaded = FxHashSet::<Value>::default();
        round.stmts.iter().any(|stmt| {
            let Op::Load(access) = &stmt.op else { return false };
            let is_global = function[access.buffer].space.is_global();
            loaded.extend(stmt.results.iter().filter(|_| is_global));
            is_global && function.reachable([access.index]).iter().any(|of| loaded.contains(of))
        })
    };
    body.any(&|op| matches!(op, Op::For(range) if gathers(&range.body)))
}

/// Only further blocks can keep memory busy meanwhile. Left alone, the assembler would spend their
/// registers on the general path, which few groups take.
fn waits_for_other_groups(function: &Function, body: &Block) -> bool {
    let watches = |op: &Op| {
        matches!(op, Op::Atomic { op: AtomicOp::Load, .. }) && op.is_global_atomic(function)
    };
    body.any(&|op| {
        matches!(op, Op::While(_)) && op.blocks().iter().any(|inner| inner.any(&watches))
    })
}

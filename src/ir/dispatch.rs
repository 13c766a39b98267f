//! Launches in worker form.
//!
//! A *team* of workers runs one group at a time: the threads of a GPU block or of one of its
//! warps, or the lanes of a CPU vector. A body says what each worker does, for all of its items.

use super::{Block, Buffer, Function, Op, Value};
use crate::target::Isa;

/// Runs the first of `variants` that applies. One always does, given a processor new enough.
#[derive(Clone, Debug, PartialEq)]
pub struct Dispatch {
    pub name: String,
    /// The launch's range and stated group shape, for the description.
    pub range: Vec<Value>,
    pub group: Option<Vec<u32>>,
    /// A group's `@localmem` after sharing and an item's `@private`, for the description.
    pub local_bytes: u64,
    pub private_bytes: u64,
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub machine: Machine,
    /// A host `I64`: the number of GPU blocks or CPU tasks. Nothing runs if it is zero.
    pub tasks: Value,
    /// The workers in a team.
    pub lanes: u32,
    /// Where each local buffer that `body` uses starts in the team's memory, in bytes. Buffers
    /// whose lives do not overlap may share bytes.
    pub offsets: Vec<(Buffer, u64)>,
    /// The size of a team's memory, which is aligned to 64 bytes on a CPU and 16 on a GPU.
    pub team_bytes: u64,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Machine {
    /// `body` runs the tasks from `Task` to `TaskEnd` on one thread, on vectors of `lanes` lanes.
    /// Control flow never differs between lanes, and there are no private buffers. Where lanes
    /// store to one cell, any may win; atomics and prints go lane by lane.
    Cpu {
        isa: Isa,
        /// A host `I64`: about how many nanoseconds one task takes, at least 1.
        task_cost: Value,
        /// Whether the tasks take equally long, so that threads can have equal shares.
        even: bool,
    },
    /// A block has `teams * lanes` threads: thread `t` is `Lane` `t % lanes` of `Team`
    /// `t / lanes`. A private buffer is one thread's own array.
    Gpu {
        /// A host `Bool`. It is true in the last variant, and any variant is right for any launch.
        when: Value,
        teams: u32,
        items_per_block: Vec<u32>,
        /// The local buffers that all teams of a block share, with their sizes in bytes. They
        /// follow the teams' own memory.
        common: Vec<(Buffer, u64)>,
    },
}

impl Function {
    /// The dispatch of a function that does nothing else but check its arguments. On a GPU, its
    /// last variant is the entry that users may launch themselves.
    pub fn sole_dispatch(&self) -> Option<&Dispatch> {
        let is_work = |op: &&Op| !matches!(op, Op::Check { .. } | Op::Compute(_));
        let mut work = self.body.stmts.iter().map(|stmt| &stmt.op).filter(is_work);
        match (work.next(), work.next()) {
            (Some(Op::Dispatch(dispatch)), None) => Some(dispatch),
            _ => None,
        }
    }
}

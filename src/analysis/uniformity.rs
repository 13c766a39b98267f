//! Which items agree on each value, and what makes them differ.
//!
//! In worker form the workers of a team take the place of the items of a group.

use rustc_hash::{FxHashMap, FxHashSet};

use super::samples::Samples;
use crate::ir::*;

/// How uniform a value or a point of control flow is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variation {
    pub level: Level,
    /// The index, load or atomic that it comes from, unless it is group-uniform.
    pub source: Option<Value>,
}

impl Variation {
    pub const NONE: Variation = Variation { level: Level::Group, source: None };

    fn from(source: Value, level: Level) -> Variation {
        Variation { level, source: Some(source) }
    }

    /// The less uniform of the two.
    pub fn join(self, other: Variation) -> Variation {
        if other.level > self.level { other } else { self }
    }
}

/// A value that is bound outside the analysed block is group-uniform. A value inside varying
/// control flow is judged among the items that get there.
#[derive(Clone, Debug, Default)]
pub struct Uniformity {
    bound: FxHashMap<Value, Variation>,
    pure: std::cell::RefCell<FxHashMap<Value, Variation>>,
    lockstep: bool,
    /// The functions of the local indices that are the same throughout each subgroup.
    per_subgroup: FxHashSet<Value>,
}

impl Uniformity {
    /// For a kernel's body in item form, or in worker form on a GPU.
    pub fn of(function: &Function, body: &Block) -> Uniformity {
        Uniformity::assuming(function, body, [])
    }

    /// The same, with some bound values taken to vary.
    pub fn assuming(
        function: &Function,
        body: &Block,
        varying: impl IntoIterator<Item = Value>,
    ) -> Uniformity {
        let bound =
            varying.into_iter().map(|value| (value, Variation::from(value, Level::Item))).collect();
        Uniformity { bound, ..Uniformity::default() }.solve(function, body)
    }

    /// For item form in which the subgroup's index has become arithmetic on the local ones. `group`
    /// must be made of whole subgroups.
    pub fn with_subgroups(function: &mut Function, body: &Block, group: &[u32]) -> Uniformity {
        let mut items = Samples::of_items(function, group);
        let mut per_subgroup: FxHashSet<_> = function.reachable(body.uses()).into_iter().collect();
        per_subgroup.retain(|&value| {
            items.get(function, value).is_some_and(|column| {
                let is_level = |cells: &[Const]| cells.iter().all(|cell| *cell == cells[0]);
                column.chunks(SUBGROUP_SIZE as usize).all(is_level)
            })
        });
        Uniformity { per_subgroup, ..Uniformity::default() }.solve(function, body)
    }

    /// For worker form on a CPU: the values that vary are the vectors. A load from one cell is a
    /// scalar whatever its mask, because the lanes that are masked off may hold anything.
    pub fn of_lanes(function: &Function, body: &Block) -> Uniformity {
        Uniformity { lockstep: true, ..Uniformity::default() }.solve(function, body)
    }

    fn solve(mut self, function: &Function, body: &Block) -> Uniformity {
        while self.sweep(function, body) {
            self.pure.get_mut().clear();
        }
        self
    }

    /// For a bound value that is newer than the analysis.
    pub fn note_varying(&mut self, value: Value) {
        self.raise(value, Variation::from(value, Level::Item));
    }

    pub fn varies(&self, function: &Function, value: Value) -> bool {
        self.level(function, value) != Level::Group
    }

    pub fn level(&self, function: &Function, value: Value) -> Level {
        self.value(function, value).level
    }

    pub fn value(&self, function: &Function, value: Value) -> Variation {
        match function.node(value) {
            Node::Bound => self.bound.get(&value).copied().unwrap_or(Variation::NONE),
            Node::Leaf(
                Leaf::GlobalIndex(_)
                | Leaf::LocalIndex(_)
                | Leaf::PresentRank
                | Leaf::InGroup
                | Leaf::Slot
                | Leaf::Lane,
            ) => Variation::from(value, Level::Item),
            Node::Leaf(Leaf::SubgroupIndex) => Variation::from(value, Level::Subgroup),
            Node::Const(_)
            | Node::Leaf(_)
            | Node::AnyLane(_)
            | Node::LaneBits(_)
            | Node::ReadLane(..) => Variation::NONE,
            Node::Permute(a, b, _) if a != b => Variation::from(value, Level::Item),
            node => {
                if let Some(&known) = self.pure.borrow().get(&value) {
                    return known;
                }
                let mut joined = self.all(function, node.operands());
                if self.per_subgroup.contains(&value) {
                    joined.level = joined.level.min(Level::Subgroup);
                }
                self.pure.borrow_mut().insert(value, joined);
                joined
            }
        }
    }

    fn all(&self, function: &Function, values: impl IntoIterator<Item = Value>) -> Variation {
        values
            .into_iter()
            .fold(Variation::NONE, |joined, value| joined.join(self.value(function, value)))
    }

    /// How far items agree on which way an `if` goes, or on how often a loop runs.
    pub fn control(&self, function: &Function, op: &Op) -> Variation {
        match op {
            Op::If(branch) => self.value(function, branch.condition),
            Op::For(For { lo, hi, step, params, guard, .. }) => self.all(
                function,
                [*lo, *hi, *step].into_iter().chain(guard.map(|guard| params[guard])),
            ),
            Op::While(repeat) => self.value(function, repeat.condition()),
            _ => Variation::NONE,
        }
    }

    /// Returns whether `value` became less uniform.
    fn raise(&mut self, value: Value, to: Variation) -> bool {
        let raised = to.level > self.bound.get(&value).map_or(Level::Group, |known| known.level);
        if raised {
            self.bound.insert(value, to);
        }
        raised
    }

    /// Returns whether a loop's parameter was raised after its uses were judged.
    fn sweep(&mut self, function: &Function, block: &Block) -> bool {
        let mut stale = false;
        for stmt in &block.stmts {
            let carried = stmt.op.carried();
            if let Op::For(range) = &stmt.op {
                self.raise(range.index, self.all(function, [range.lo, range.step]));
            }
            for (&param, &init) in
                carried.iter().flat_map(|(params, inits, _)| params.iter().zip(*inits))
            {
                self.raise(param, self.value(function, init));
            }
            for inner in stmt.op.blocks() {
                stale |= self.sweep(function, inner);
            }
            for (&param, &next) in
                carried.iter().flat_map(|(params, _, body)| params.iter().zip(&body.yields))
            {
                stale |= self.raise(param, self.value(function, next));
            }
            for (position, &result) in stmt.results.iter().enumerate() {
                self.raise(result, self.result(function, &stmt.op, position, result));
            }
        }
        stale
    }

    fn result(&self, function: &Function, op: &Op, position: usize, result: Value) -> Variation {
        let merged = |values: &[Value]| {
            self.control(function, op).join(self.all(function, values.iter().copied()))
        };
        match op {
            Op::Load(access) | Op::LoadRun(access) => {
                if access.consecutive || function[access.buffer].space == Space::Private {
                    Variation::from(result, Level::Item)
                } else if self.lockstep {
                    self.value(function, access.index)
                } else {
                    self.all(function, [access.index, access.mask])
                }
            }
            Op::Ballot(_) | Op::SubgroupFirst(_) => Variation::from(result, Level::Subgroup),
            Op::If(branch) => {
                merged(&[branch.then.yields[position], branch.otherwise.yields[position]])
            }
            Op::For(range) => merged(&[range.params[position]]),
            Op::While(repeat) => merged(&[repeat.exits()[position]]),
            _ => Variation::from(result, Level::Item),
        }
    }
}

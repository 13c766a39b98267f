//! Passes on worker form that know, for each lane, which cell an access reaches.

pub mod batches;
mod conditions;
mod halves;
mod permute;
pub mod route;
pub mod tiles;

use crate::analysis::samples::Samples;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// Builds values that move data between the lanes of a team.
pub struct Lanes<'a> {
    pub function: &'a mut Function,
    pub samples: Samples,
    uniformity: Uniformity,
    /// Whether they are a CPU's, where one permutation can draw on two vectors.
    lockstep: bool,
    /// The permutations made so far: the value, and where each lane took it from.
    permuted: rustc_hash::FxHashMap<(Value, Pattern), Value>,
    /// How many operations across lanes were made.
    moves: usize,
}

impl<'a> Lanes<'a> {
    pub fn new(function: &'a mut Function, body: &Block, count: u32, lockstep: bool) -> Lanes<'a> {
        let uniformity = if lockstep {
            Uniformity::of_lanes(function, body)
        } else {
            Uniformity::of(function, body)
        };
        let samples = Samples::of_lanes(function, count);
        Lanes { function, samples, uniformity, lockstep, permuted: Default::default(), moves: 0 }
    }

    pub fn count(&self) -> usize {
        self.samples.count()
    }

    pub fn varies(&self, value: Value) -> bool {
        self.uniformity.varies(self.function, value)
    }

    /// For the result of a new statement.
    pub fn note_varying(&mut self, result: Value) {
        self.uniformity.note_varying(result);
    }

    /// The `Bool` that is true in the given lanes.
    pub fn mask(&mut self, on: &[bool]) -> Value {
        let function = &mut *self.function;
        if on.iter().all(|&lane| lane == on[0]) {
            return function.bool(on[0]);
        }
        let bits = on.iter().rev().fold(0, |later, &lane| later << 1 | i64::from(lane));
        let (lane, one) = (function.leaf(Leaf::Lane), function.constant(Const::int(Type::U32, 1)));
        let (lane, none) = (function.convert(lane, Type::U32), function.zero(Type::U32));
        let own = function.binary(BinaryOp::Shl, one, lane);
        let chosen = function.binary_int(BinaryOp::And, own, bits);
        function.compare(CompareOp::Ne, chosen, none)
    }
}

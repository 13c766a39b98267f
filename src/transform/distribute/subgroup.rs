//! Subgroup operations. On a GPU a copy's subgroup is its warp. On a CPU it is some neighbouring
//! copies, which exchange values through a local array.

use super::{Column, Distributor, Workers};
use crate::ir::*;
use crate::transform::mapping::scaled_sum;

impl Distributor<'_> {
    pub(super) fn subgroup(&mut self, stmt: &Stmt, masks: &[Value], out: &mut Vec<Stmt>) {
        let column = match stmt.op {
            Op::Ballot(vote) => {
                let votes = self.column(vote);
                let votes = self.both(masks, &votes);
                self.ballots(&votes, out)
            }
            Op::Shuffle { value, lane } => {
                let (members, wanted) = (self.ballots(masks, out), self.column(lane));
                let sources = (0..masks.len())
                    .map(|copy| self.source(copy, wanted[copy], members[copy]))
                    .collect();
                self.exchange(value, sources, out)
            }
            Op::SubgroupFirst(value) => {
                let first = |function: &mut Function, members| {
                    let lane = function.unary(UnaryOp::Ctz, members);
                    let lane = function.binary_int(BinaryOp::And, lane, (SUBGROUP_SIZE - 1).into());
                    function.convert(lane, Type::I64)
                };
                let sources = self
                    .ballots(masks, out)
                    .into_iter()
                    .map(|members| first(self.function, members))
                    .collect();
                self.exchange(value, sources, out)
            }
            _ => unreachable!("not a subgroup operation"),
        };
        self.define(stmt.results[0], &column);
    }

    fn copies_per_subgroup(&self) -> usize {
        (SUBGROUP_SIZE / self.lanes).max(1) as usize
    }

    fn ballots(&mut self, votes: &[Value], out: &mut Vec<Stmt>) -> Column {
        let mut ballots = Vec::new();
        for votes in votes.chunks(self.copies_per_subgroup()) {
            let function = &mut *self.function;
            let ballot = if votes.iter().all(|&vote| function.is_true(vote)) {
                function.constant(Const::int(Type::U32, u32::MAX.into()))
            } else if self.workers == Workers::Threads {
                function.emit(out, Op::Ballot(votes[0]), Type::U32)
            } else {
                votes.iter().rev().fold(function.zero(Type::U32), |later, &vote| {
                    let shifted = function.binary_int(BinaryOp::Shl, later, self.lanes.into());
                    let bits = function.intern(Node::LaneBits(vote), Type::U32);
                    function.or(shifted, bits)
                })
            };
            ballots.extend(votes.iter().map(|_| ballot));
        }
        ballots
    }

    fn own_lane(&mut self, copy: usize) -> Value {
        let lane = self.function.leaf(Leaf::Lane);
        let lane = self.function.binary_int(BinaryOp::And, lane, (SUBGROUP_SIZE - 1).into());
        let earlier = self.function.int((copy % self.copies_per_subgroup()) as i64);
        scaled_sum(self.function, earlier, self.lanes, lane)
    }

    /// The lane `wanted` if it is one of `members`, or else one's own.
    fn source(&mut self, copy: usize, wanted: Value, members: Value) -> Value {
        let own = self.own_lane(copy);
        let function = &mut *self.function;
        let size = function.int(SUBGROUP_SIZE.into());
        let mut exists = function.compare(CompareOp::Below, wanted, size);
        if function.as_const(members).is_none() {
            let (count, zero) = (function.convert(wanted, Type::U32), function.zero(Type::U32));
            let shifted = function.binary(BinaryOp::Shr, members, count);
            let bit = function.binary_int(BinaryOp::And, shifted, 1);
            let is_member = function.compare(CompareOp::Ne, bit, zero);
            exists = function.and(exists, is_member);
        }
        function.select(exists, wanted, own)
    }

    fn exchange(&mut self, value: Value, sources: Column, out: &mut Vec<Stmt>) -> Column {
        let (values, ty) = (self.column(value), self.function.ty(value));
        if self.workers == Workers::Threads {
            let shuffles =
                values.into_iter().zip(sources).map(|(value, lane)| Op::Shuffle { value, lane });
            return shuffles.map(|shuffle| self.function.emit(out, shuffle, ty)).collect();
        }
        let mut results = Vec::new();
        let together = self.copies_per_subgroup();
        for (values, sources) in values.chunks(together).zip(sources.chunks(together)) {
            let buffer =
                self.function.add_array("a shuffle", Space::Local, ty.in_memory(), SUBGROUP_SIZE);
            out.push(self.function.stmt(Op::Declare { buffer, fill: None }, &[]));
            for (copy, &value) in values.iter().enumerate() {
                let lane = self.own_lane(copy);
                self.function.emit_store(out, buffer, lane, value);
            }
            out.push(self.function.stmt(Op::Barrier(Level::Subgroup), &[]));
            results
                .extend(sources.iter().map(|&lane| self.function.emit_load(out, buffer, lane, ty)));
        }
        results
    }
}

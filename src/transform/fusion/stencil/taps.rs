//! The loads by which a consumer reads the outputs of a producer.

use rustc_hash::FxHashMap;

use super::producer::{self, Producer};
use crate::ir::*;
use crate::transform::fusion::frame;
use crate::transform::fusion::proof::Facts;

pub struct Tap {
    pub buffer: Buffer,
    /// The indices of the producer's item that writes the cell, and which of its cells it is.
    pub item: Vec<Value>,
    pub cell: Value,
    /// Whether it takes divisions to find those.
    pub divides: bool,
    /// The least and the most by which each index exceeds that of the consumer's item.
    pub reach: Option<Vec<(i128, i128)>>,
    /// How often one item of the consumer may run the load.
    rounds: u64,
}

/// A cell of an array whose leading dimensions are the range of a launch.
pub struct Split {
    pub item: Vec<Value>,
    pub cell: Value,
}

impl Split {
    /// Takes apart an index that was written one dimension at a time, each within its bounds.
    pub fn of(
        function: &mut Function,
        facts: &mut Facts,
        access: Access,
        rank: usize,
    ) -> Option<Split> {
        let shape = function[access.buffer].shape.clone();
        let mut indices = vec![access.index];
        for &size in shape[1..].iter().rev() {
            let Node::Binary(BinaryOp::Add, start, inner) = function.node(indices.pop()?) else {
                return None;
            };
            let Node::Binary(BinaryOp::Mul, outer, stride) = function.node(start) else {
                return None;
            };
            facts.equal(function, stride, size).then_some(())?;
            indices.extend([inner, outer]);
        }
        indices.reverse();
        let is_valid = shape.len() == 1
            || indices
                .iter()
                .zip(&shape)
                .all(|(&index, &size)| facts.within(function, index, size));
        is_valid.then(|| Split::from_indices(function, indices, &shape, rank))
    }

    fn by_division(function: &mut Function, access: Access, rank: usize) -> Split {
        let shape = function[access.buffer].shape.clone();
        let indices = frame::unravel(function, access.index, &shape);
        Split::from_indices(function, indices, &shape, rank)
    }

    fn from_indices(
        function: &mut Function,
        mut item: Vec<Value>,
        shape: &[Value],
        rank: usize,
    ) -> Split {
        let cell = function.row_major(&item.split_off(rank), &shape[rank..]);
        Split { item, cell }
    }
}

/// In the order of [`Block::walk`].
pub fn find(
    function: &mut Function,
    facts: &Facts,
    consumer: &Launch,
    producer: &Producer,
) -> Vec<Tap> {
    let rank = producer.remainder.range.len();
    let own = frame::global_indices(function, consumer.range.len());
    let mut rounds = FxHashMap::default();
    count_rounds(function, &consumer.body, 1, &mut rounds);
    let mut taps = Vec::new();
    let facts = facts.in_kernel(function, &consumer.range, None, &consumer.body);
    facts.walk(function, &consumer.body, &mut |function, facts, stmt| {
        let Some(access) = tapped(producer, &stmt.op) else { return };
        let written = Split::of(function, facts, access, rank);
        let divides = written.is_none();
        let Split { item, cell } =
            written.unwrap_or_else(|| Split::by_division(function, access, rank));
        let reach = item
            .iter()
            .zip(&own)
            .map(|(&index, &own)| facts.distance(function, index, own))
            .collect();
        taps.push(Tap {
            buffer: access.buffer,
            item,
            cell,
            divides,
            reach,
            rounds: rounds[&stmt.results[0]],
        });
    });
    taps
}

fn tapped(producer: &Producer, op: &Op) -> Option<Access> {
    match *op {
        Op::Load(access) if producer.outputs.contains_key(&access.buffer) => Some(access),
        _ => None,
    }
}

/// How often each result in `block` is computed.
fn count_rounds(
    function: &Function,
    block: &Block,
    times: u64,
    rounds: &mut FxHashMap<Value, u64>,
) {
    for stmt in &block.stmts {
        rounds.extend(stmt.results.iter().map(|&result| (result, times)));
        let times = times.saturating_mul(producer::rounds(function, &stmt.op));
        stmt.op.blocks().into_iter().for_each(|inner| count_rounds(function, inner, times, rounds));
    }
}

/// How many items of the producer one item of the consumer needs.
pub fn evaluations(taps: &[Tap]) -> u64 {
    let distinct: FxHashMap<_, _> = taps.iter().map(|tap| (&tap.item, tap.rounds)).collect();
    distinct.into_values().fold(0, u64::saturating_add)
}

/// Makes each tap load the array and the index that `source` gives, after the statements it adds.
pub fn replace<'a>(
    function: &mut Function,
    block: &mut Block,
    taps: &mut impl Iterator<Item = &'a Tap>,
    producer: &Producer,
    source: &mut impl FnMut(&mut Function, &Tap, &mut Vec<Stmt>) -> (Buffer, Value),
) {
    for mut stmt in std::mem::take(&mut block.stmts) {
        if let Some(access) = tapped(producer, &stmt.op) {
            let tap = taps.next().expect("a tap for each load of an output");
            let (buffer, index) = source(function, tap, &mut block.stmts);
            stmt.op = Op::Load(Access { buffer, index, ..access });
        }
        for inner in stmt.op.blocks_mut() {
            replace(function, inner, taps, producer, source);
        }
        block.stmts.push(stmt);
    }
}

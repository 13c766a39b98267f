//! A group computes the cells that its items read, with a halo around them, in local memory.

use indexmap::IndexMap;

use super::producer::Producer;
use super::taps::{self, Tap};
use crate::ir::*;
use crate::transform::fusion::frame::{self, Frame};
use crate::transform::fusion::proof::Facts;

/// By rank: large, so that the halo is a small share, and with long rows for vectors.
const GROUP_SHAPES: [&[u32]; 3] = [&[512], &[16, 64], &[4, 8, 32]];

/// How many operations for each item the halo may add, to save a cell's round trip to memory.
const HALO_BUDGET: u64 = 48;

const LONGEST_REACH: i128 = 256;

pub struct Tile {
    group: &'static [u32],
    /// In each dimension, where the tile starts relative to the group, and its size.
    spans: Vec<(i64, i64)>,
}

impl Tile {
    /// None if the consumer is no stencil over the producer's range, or if a tile would not pay.
    pub fn plan(
        function: &mut Function,
        facts: &mut Facts,
        producer: &Producer,
        consumer: &Launch,
        taps: &[Tap],
    ) -> Option<Tile> {
        let shape_is_free = consumer.group.is_none() && producer.remainder.group.is_none();
        let same_items = facts.all_equal(function, &producer.remainder.range, &consumer.range);
        if !shape_is_free || !same_items || producer.has_other_outputs {
            return None;
        }
        let group = GROUP_SHAPES[consumer.range.len() - 1];
        let mut reach = vec![(0, 0); group.len()];
        for tap in taps {
            for ((lo, hi), &(least, most)) in reach.iter_mut().zip(tap.reach.as_ref()?) {
                (*lo, *hi) = (least.min(*lo), most.max(*hi));
            }
        }
        let spans = reach.into_iter().zip(group).map(|((lo, hi), &size)| {
            (hi - lo <= 2 * LONGEST_REACH).then(|| (lo as i64, (hi - lo) as i64 + i64::from(size)))
        });
        let spans: Vec<_> = spans.collect::<Option<_>>()?;
        let items = u64::from(group.iter().product::<u32>());
        let halo = spans.iter().map(|&(_, size)| size as u64).product::<u64>() - items;
        (halo.saturating_mul(producer.cost) <= HALO_BUDGET * items).then_some(Tile { group, spans })
    }

    /// The groups are whole, so that all their items fill the tile and none has to count the others.
    pub fn build(
        &self,
        function: &mut Function,
        producer: &Producer,
        consumer: &Launch,
        taps: &[Tap],
    ) -> Launch {
        let shape: Vec<_> = self.spans.iter().map(|&(_, size)| function.int(size)).collect();
        let mut body = Block::default();
        let mut tiles = IndexMap::new();
        for (&output, &private) in &producer.outputs {
            let data = function[private].clone();
            function.site = data.site;
            let shape = [&shape[..], &data.shape].concat();
            let buffer = function.add_buffer(BufferData { space: Space::Local, shape, ..data });
            body.stmts.push(function.stmt(Op::Declare { buffer, fill: None }, &[]));
            tiles.insert(output, buffer);
        }
        let origin: Vec<_> = (0..)
            .zip(&self.spans)
            .map(|(axis, &(start, _))| {
                let first = frame::group_start(function, axis, self.group);
                function.binary_int(BinaryOp::Add, first, start)
            })
            .collect();
        body.stmts.extend(self.fill(function, producer, &tiles, &origin).stmts);
        body.stmts.push(function.stmt(Op::Barrier(Level::Group), &[]));

        let mut reads = consumer.body.clone();
        taps::replace(function, &mut reads, &mut taps.iter(), producer, &mut |function, tap, _| {
            let offsets = tap
                .item
                .iter()
                .zip(&origin)
                .map(|(&index, &start)| function.binary(BinaryOp::Sub, index, start));
            let offsets: Vec<_> = offsets.collect();
            (tiles[&tap.buffer], cell_of(function, tiles[&tap.buffer], &offsets, tap.cell))
        });
        let padded = consumer.range.iter().zip(self.group).map(|(&items, &size)| {
            let groups = function.group_count(items, size);
            function.binary_int(BinaryOp::Mul, groups, size.into())
        });
        let frame =
            Frame { range: padded.collect(), group: Some(self.group.to_vec()), whole_groups: true };
        let is_inside = frame::is_inside(function, &Frame::of(consumer), &frame.range);
        body.stmts.extend(frame::only_if(function, is_inside, reads).stmts);
        frame.launch(consumer.name.clone(), body)
    }

    /// Runs the producer for each place of the tile that is in its range.
    fn fill(
        &self,
        function: &mut Function,
        producer: &Producer,
        tiles: &IndexMap<Buffer, Buffer>,
        origin: &[Value],
    ) -> Block {
        let offsets: Vec<_> = origin.iter().map(|_| function.bind(Type::I64)).collect();
        let item: Vec<_> = origin
            .iter()
            .zip(&offsets)
            .map(|(&start, &offset)| function.binary(BinaryOp::Add, start, offset))
            .collect();
        let mut stmts = Vec::new();
        for (output, private) in producer.instantiate(function, &item, &mut stmts) {
            let (tile, ty) = (tiles[&output], function[private].element.leaves()[0].0);
            for cell in 0..function.cell_count(private).expect("a constant shape") {
                let cell = function.int(cell as i64);
                let index = cell_of(function, tile, &offsets, cell);
                let (from, to) =
                    (function.access(private, ty, cell), function.access(tile, ty, index));
                let load = function.stmt(Op::Load(from), &[ty]);
                let store = function.stmt(Op::Store(to, load.results[0]), &[]);
                stmts.extend([load, store]);
            }
        }
        let mut exists = function.bool(true);
        for (&index, &size) in item.iter().zip(&producer.remainder.range) {
            let below = function.compare(CompareOp::Below, index, size);
            exists = function.and(exists, below);
        }
        let mut body = frame::only_if(function, exists, Block::of(stmts));
        for (axis, &index) in offsets.iter().enumerate().rev() {
            let lo = function.leaf(Leaf::LocalIndex(axis as u8));
            let (hi, step) =
                (function.int(self.spans[axis].1), function.int(self.group[axis].into()));
            let rounds = For {
                index,
                lo,
                hi,
                step,
                params: Vec::new(),
                inits: Vec::new(),
                guard: None,
                body,
            };
            body = Block::of(vec![function.stmt(Op::For(rounds), &[])]);
        }
        body
    }
}

fn cell_of(function: &mut Function, tile: Buffer, offsets: &[Value], cell: Value) -> Value {
    let shape = function[tile].shape.clone();
    function.row_major(&[offsets, &[cell]].concat(), &shape)
}

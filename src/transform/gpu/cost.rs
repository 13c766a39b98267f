//! Estimates the time that a warp takes from its multiprocessor, to compare forms of one kernel.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::WARP;
use crate::analysis::samples::Samples;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// A cycle issues this many instructions, or serves one shuffle or one row of the banks.
const ISSUE: u64 = 4;
const BANKS: usize = 32;
const LINE_BYTES: i64 = 128;
const SECTOR_BYTES: i64 = 32;

/// In quarters of a cycle.
pub fn cycles(function: &mut Function, body: &Block, lanes: u32) -> u64 {
    Meter::new(function, body, lanes).block(body)
}

/// The local arrays with an access whose threads meet in a bank, and how many bytes apart the
/// closest such cells are.
pub fn conflicted_arrays(
    function: &mut Function,
    body: &Block,
    lanes: u32,
) -> IndexMap<Buffer, u64> {
    let mut meter = Meter::new(function, body, lanes);
    meter.block(body);
    meter.conflicted
}

struct Meter<'a> {
    function: &'a mut Function,
    uniformity: Uniformity,
    warp: Samples,
    /// Puts a large round number in the place of whatever is uniform.
    typical: Copier,
    counted: FxHashSet<Value>,
    conflicted: IndexMap<Buffer, u64>,
}

impl<'a> Meter<'a> {
    fn new(function: &'a mut Function, body: &Block, lanes: u32) -> Meter<'a> {
        let (uniformity, warp) =
            (Uniformity::of(function, body), Samples::of_lanes(function, lanes.min(WARP)));
        let mut typical = Copier::default();
        for value in function.reachable(body.uses()) {
            let ty = function.ty(value);
            if matches!(function.node(value), Node::Bound | Node::Leaf(_))
                && ty.is_integer()
                && !uniformity.varies(function, value)
            {
                typical.replace(
                    value,
                    function.constant(Const::int(
                        ty,
                        if function.scalars.contains(&value) { 1 << 20 } else { 128 },
                    )),
                );
            }
        }
        Meter {
            function,
            uniformity,
            warp,
            typical,
            counted: FxHashSet::default(),
            conflicted: IndexMap::new(),
        }
    }

    fn value(&mut self, value: Value) -> u64 {
        let node = self.function.node(value);
        if !self.uniformity.varies(self.function, value) && !node.crosses_lanes()
            || node == Node::Bound
            || !self.counted.insert(value)
        {
            return 0;
        }
        let own = if node.crosses_lanes() {
            ISSUE
        } else {
            u64::from(self.function.anchor(value).is_some())
        };
        own + node.operands().map(|operand| self.value(operand)).sum::<u64>()
    }

    fn block(&mut self, block: &Block) -> u64 {
        let mut total = 0u64;
        for stmt in &block.stmts {
            let addresses = usize::from(stmt.op.access().is_some());
            total += stmt
                .op
                .operands()
                .into_iter()
                .skip(addresses)
                .map(|&operand| self.value(operand))
                .sum::<u64>();
            let own = match &stmt.op {
                Op::If(If { then, versioned: true, .. }) => self.block(then),
                Op::StoreRun(access, values) => self.access(access, values.len(), true),
                Op::Store(access, _) | Op::Atomic { access, .. } => self.access(access, 1, true),
                Op::Load(access) | Op::LoadRun(access) => {
                    let each = self.function.ty(stmt.results[0]).bytes() / access.ty.bytes();
                    self.access(access, stmt.results.len() * each as usize, false)
                }
                op => {
                    op.blocks().into_iter().map(|inner| self.block(inner)).sum::<u64>()
                        * if op.is_loop() { 8 } else { 1 }
                }
            };
            total = (total + own + 1).min(1 << 48);
        }
        total + block.yields.iter().map(|&value| self.value(value)).sum::<u64>()
    }

    fn access(&mut self, access: &Access, cells: usize, writes: bool) -> u64 {
        let index = self.typical.value(self.function, access.index);
        let Some(indices) = self.warp.ints(self.function, index) else { return 4 * ISSUE };
        let (admitted, _) = self.warp.split_mask(self.function, access.mask);
        let (size, bytes) = (access.ty.bytes() as i64, access.ty.bytes() as usize * cells);
        let addresses: Vec<_> = indices
            .into_iter()
            .zip(admitted)
            .map(|(index, on)| on.then_some(index.wrapping_mul(size)))
            .collect();
        let distinct = |addresses: &[Option<i64>], unit: i64| {
            addresses
                .iter()
                .flatten()
                .map(|address| address.div_euclid(unit))
                .collect::<FxHashSet<_>>()
        };
        if self.function[access.buffer].space != Space::Local {
            // The first-level cache absorbs a second load of a sector, but not a second store.
            let sectors = distinct(&addresses, SECTOR_BYTES).len() as u64;
            return ISSUE * distinct(&addresses, LINE_BYTES).len() as u64
                + sectors * if writes { ISSUE } else { 1 };
        }
        // Wide accesses are served to a part of the warp at a time.
        let mut rows = 0;
        // It is twice as large if pairs of neighbours share their addresses.
        let is_paired = |apart| {
            (0..addresses.len()).all(|lane| addresses.get(lane ^ apart) == Some(&addresses[lane]))
        };
        let pairs = if is_paired(1) || is_paired(2) { 2 } else { 1 };
        for part in addresses.chunks(pairs * 4 * BANKS / bytes.max(4)) {
            let mut words = Vec::from_iter(distinct(part, 4));
            words.sort_unstable_by_key(|&word| (word.rem_euclid(BANKS as i64), word));
            let banks = || words.chunk_by(|a, b| a.abs_diff(*b) % BANKS as u64 == 0);
            for pair in banks().flat_map(|bank| bank.windows(2)) {
                let closest = self.conflicted.entry(access.buffer).or_insert(u64::MAX);
                *closest = pair[0].abs_diff(pair[1]).saturating_mul(4).min(*closest);
            }
            rows += banks().map(<[i64]>::len).max().unwrap_or(0) as u64;
        }
        ISSUE * rows
    }
}

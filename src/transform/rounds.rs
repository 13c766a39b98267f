//! Makes each round of a small innermost loop do the work of several, so that the accesses of
//! neighbouring rounds can become one, and so that no check stands between their loads.

use std::ops::Range;

use crate::analysis::linear::Linear;
use crate::analysis::size::size;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;
use crate::transform::unroll::rewrite_loops;

/// The rounds whose accesses make a run.
const RUN: i64 = 4;
/// The largest body to merge, and the size that a merged one over constants aims for.
const MOST_CODE: usize = 64;
const MERGED_CODE: usize = 512;
/// Of merged strides, and of each of them.
const LOADS_IN_FLIGHT: usize = 16;
const MOST_LOADS: usize = 2;
/// Rounds beyond this are left as they are, so that rounding an index up cannot wrap.
const REACH: i64 = 1 << 62;

/// A thread has `slots` items. Only loops over constants are merged, unless the code `may_grow` for
/// the odd rounds of others. Returns whether anything changed. The result is to be simplified.
pub fn merge_rounds(function: &mut Function, body: &mut Block, slots: u32, may_grow: bool) -> bool {
    let uniformity = Uniformity::of(function, body);
    rewrite_loops(function, body, |function, stmt, range| {
        let is_constant = [range.lo, range.hi].iter().all(|&end| function.as_int(end).is_some());
        if !(may_grow || is_constant) || !pays(function, range) {
            return None;
        }
        let code = size(function, &range.body, &[range.index]);
        let is_ragged = uniformity.control(function, &stmt.op).level != Level::Group;
        let mut merger = Merger::new(function, range, stmt.site);
        Some(if is_constant {
            let fitting = (MERGED_CODE / (code * slots as usize)).clamp(RUN as usize, 16);
            merger.with_single_rounds(1 << fitting.ilog2())
        } else if is_ragged && merger.interleaves {
            merger.with_masked_rounds()
        } else {
            merger.with_single_rounds(RUN)
        })
    })
}

/// Merges `length` rounds of the loops that are `chosen` and that all items take together. Returns
/// whether anything changed.
pub fn merge_rounds_of(
    function: &mut Function,
    body: &mut Block,
    length: i64,
    chosen: impl Fn(&Function, &For) -> bool,
) -> bool {
    let uniformity = Uniformity::of(function, body);
    rewrite_loops(function, body, |function, stmt, range| {
        let merges = uniformity.control(function, &stmt.op).level == Level::Group
            && pays(function, range)
            && chosen(function, range);
        merges.then(|| Merger::new(function, range, stmt.site).with_single_rounds(length))
    })
}

/// For a launch too small to hide its loads behind other threads. Returns whether anything changed.
/// The result is to be simplified.
pub fn merge_strides(function: &mut Function, body: &mut Block) -> bool {
    rewrite_loops(function, body, |function, stmt, range| {
        let length = strides_in_flight(function, range)?;
        Some(Merger::new(function, range, stmt.site).with_masked_strides(length))
    })
}

/// How many rounds to take at once, if this loop strides through global memory and only reads.
fn strides_in_flight(function: &Function, range: &For) -> Option<i64> {
    let reads = |stmt: &&Stmt| matches!(&stmt.op, Op::Load(access) if function[access.buffer].space.is_global());
    let loads = range.body.stmts.iter().filter(reads).count();
    let pays = function.as_int(range.step).is_some_and(|step| (2..1 << 31).contains(&step))
        && range.guard.is_none()
        && (1..=MOST_LOADS).contains(&loads)
        && range.body.written_buffers().is_empty()
        && rounds_are_independent(function, range)
        && size(function, &range.body, &[range.index]) <= MOST_CODE / 4;
    pays.then(|| (LOADS_IN_FLIGHT / loads) as i64)
}

fn pays(function: &Function, range: &For) -> bool {
    let gains = |op: &Op| match op {
        Op::Load(access) | Op::Store(access, _) => {
            function[access.buffer].space != Space::Private
                && Linear::of(function, access.index).coefficient(range.index) == 1
        }
        _ => matches!(op, Op::Check { .. }),
    };
    function.as_int(range.step) == Some(1)
        && range.guard.is_none()
        && !range.body.any(&|op| !op.blocks().is_empty() || op.meeting().is_some())
        && range.body.any(&gains)
        && size(function, &range.body, &[range.index]) <= MOST_CODE
}

/// Whether each statement may run for several rounds before the next statement starts.
fn rounds_are_independent(function: &Function, range: &For) -> bool {
    let stmts = &range.body.stmts;
    let accesses = |buffer| {
        stmts.iter().filter(|stmt| stmt.op.access().is_some_and(|of| of.buffer == buffer)).count()
    };
    let can_move = |stmt: &Stmt| match &stmt.op {
        Op::Store(access, _) => accesses(access.buffer) == 1,
        Op::Check { failure, .. } => failure.status == Status::OutOfBounds,
        op => matches!(op, Op::Load(_)),
    };
    let operands = stmts.iter().flat_map(|stmt| stmt.op.operands()).copied();
    stmts.iter().all(can_move)
        && !function.reachable(operands).iter().any(|value| range.params.contains(value))
}

struct Merger<'a> {
    function: &'a mut Function,
    range: &'a For,
    interleaves: bool,
    site: Site,
}

/// A round's index, and whether it happens.
type Round = (Value, Value);

impl<'a> Merger<'a> {
    fn new(function: &'a mut Function, range: &'a For, site: Site) -> Self {
        Merger { interleaves: rounds_are_independent(function, range), function, range, site }
    }

    /// The whole runs of `length` rounds, counted from round 0.
    fn runs(&mut self, length: i64) -> [Value; 2] {
        use BinaryOp::*;
        let (function, shift) = (&mut *self.function, length.ilog2().into());
        let [start, end] =
            [self.range.lo, self.range.hi].map(|of| function.binary_int(Min, of, REACH));
        let padded = function.binary_int(Add, start, length - 1);
        let [first, end] = [padded, end].map(|of| function.binary_int(Shr, of, shift));
        [first, function.binary(Max, first, end)]
    }

    /// The rounds before the first whole run, and those after the last.
    fn odd_rounds(&mut self, runs: [Value; 2], length: i64) -> [For; 2] {
        let (function, range) = (&mut *self.function, self.range);
        let [aligned, passed] = runs.map(|run| function.binary_int(BinaryOp::Mul, run, length));
        [
            For { hi: function.binary(BinaryOp::Min, aligned, range.hi), ..range.clone() },
            For { lo: function.binary(BinaryOp::Max, passed, range.lo), ..range.clone() },
        ]
    }

    /// The simplifier drops the loops that are empty.
    fn with_single_rounds(&mut self, length: i64) -> Block {
        let runs @ [lo, hi] = self.runs(length);
        let [head, tail] = self.odd_rounds(runs, length);
        let (index, always) = (self.function.bind(Type::I64), self.function.bool(true));
        let rounds = self.rounds_of_run(index, length, 0..length, always);
        let body = self.together(&rounds, self.range.params.clone());
        let mut parts = Block::yielding(self.range.inits.clone());
        for part in [head, For { index, lo, hi, body, ..self.range.clone() }, tail] {
            self.append(&mut parts, part);
        }
        parts
    }

    /// A warp waits for its longest loop, and for memory once in each round of it. So this takes
    /// the odd rounds at each end together, and two runs at a time between.
    fn with_masked_rounds(&mut self) -> Block {
        let runs @ [lo, hi] = self.runs(RUN);
        let [head, mut tail] = self.odd_rounds(runs, RUN);
        let first = self.first_rounds(&head);
        let mut parts = self.together(&first, self.range.inits.clone());

        let (index, always) = (self.function.bind(Type::I64), self.function.bool(true));
        let next = self.function.binary_int(BinaryOp::Add, index, 1);
        let has_next = self.function.compare(CompareOp::Lt, next, hi);
        let rounds = [(0..RUN, always), (RUN..2 * RUN, has_next)]
            .map(|(offsets, happens)| self.rounds_of_run(index, RUN, offsets, happens));
        let (body, step) =
            (self.together(&rounds.concat(), self.range.params.clone()), self.function.int(2));
        self.append(&mut parts, For { index, lo, hi, step, body, ..self.range.clone() });

        let last = self.first_rounds(&tail);
        let end = self.together(&last, parts.yields);
        parts.stmts.extend(end.stmts);
        parts.yields = end.yields;
        // Only rounds beyond the reach can be left.
        let (function, &(index, happened)) = (&mut *self.function, &last[last.len() - 1]);
        let reach = function.int(REACH);
        let is_far = function.compare(CompareOp::Lt, reach, tail.hi);
        let (goes_on, next) =
            (function.and(is_far, happened), function.binary_int(BinaryOp::Add, index, 1));
        tail.lo = function.select(goes_on, next, tail.hi);
        self.append(&mut parts, tail);
        parts
    }

    /// A thread waits for memory once in each round, so this takes `length` rounds at a time.
    fn with_masked_strides(&mut self, length: i64) -> Block {
        let (function, range) = (&mut *self.function, self.range);
        let step = function.binary_int(BinaryOp::Mul, range.step, length);
        let distance = function.binary(BinaryOp::Sub, range.hi, range.index);
        // Unsigned, it cannot have wrapped.
        let distance = function.convert(distance, Type::U64);
        let round = |offset| {
            let ahead = function.binary_int(BinaryOp::Mul, range.step, offset);
            let needed = function.convert(ahead, Type::U64);
            let is_inside = function.compare(CompareOp::Lt, needed, distance);
            let happens = if offset == 0 { function.bool(true) } else { is_inside };
            (function.binary(BinaryOp::Add, range.index, ahead), happens)
        };
        let rounds: Vec<_> = (0..length).map(round).collect();
        let body = self.together(&rounds, range.params.clone());
        let mut parts = Block::yielding(range.inits.clone());
        self.append(&mut parts, For { step, body, ..range.clone() });
        parts
    }

    /// As many as can be odd.
    fn first_rounds(&mut self, part: &For) -> Vec<Round> {
        let mut happens = self.function.bool(true);
        let round = |offset| {
            let index = self.function.binary_int(BinaryOp::Add, part.lo, offset);
            let is_inside = self.function.compare(CompareOp::Lt, index, part.hi);
            happens = self.function.and(happens, is_inside);
            (index, happens)
        };
        (0..RUN - 1).map(round).collect()
    }

    fn rounds_of_run(
        &mut self,
        run: Value,
        length: i64,
        offsets: Range<i64>,
        happens: Value,
    ) -> Vec<Round> {
        let first = self.function.binary_int(BinaryOp::Mul, run, length);
        offsets
            .map(|offset| (self.function.binary_int(BinaryOp::Add, first, offset), happens))
            .collect()
    }

    /// The body for each of `rounds`, starting from the `carried` values.
    fn together(&mut self, rounds: &[Round], mut carried: Vec<Value>) -> Block {
        let (function, mut stmts) = (&mut *self.function, Vec::new());
        for &(index, happens) in rounds {
            let mut copier = Copier::default();
            copier.replace(self.range.index, index);
            copier.replace_all(&self.range.params, &carried);
            let mut copy = copier.block(function, &self.range.body);
            for mask in copy.stmts.iter_mut().filter_map(|stmt| stmt.op.mask_mut()) {
                *mask = function.and(happens, *mask);
            }
            stmts.extend(copy.stmts.into_iter().enumerate());
            for (value, next) in carried.iter_mut().zip(copy.yields) {
                *value = function.select(happens, next, *value);
            }
        }
        if self.interleaves {
            stmts.sort_by_key(|&(position, _)| position);
        }
        Block { stmts: stmts.into_iter().map(|(_, stmt)| stmt).collect(), yields: carried }
    }

    /// Adds a loop that goes on from what `parts` yields.
    fn append(&mut self, parts: &mut Block, part: For) {
        self.function.site = self.site;
        let types = self.function.types(&parts.yields);
        let inits = std::mem::take(&mut parts.yields);
        let stmt = self.function.stmt(Op::For(For { inits, ..part }), &types);
        let stmt = Copier::default().stmt(self.function, &stmt);
        parts.yields = stmt.results.clone();
        parts.stmts.push(stmt);
    }
}

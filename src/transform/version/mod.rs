//! Versioning: one uniform test picks a copy of the code in which the checks, guards and clamps
//! that only matter at the edges of the range are gone.
//!
//! This pass only guesses a test. The simplifier then removes what the test proves, so a bad guess
//! costs time but cannot change a result.

mod origins;
mod wishes;

use rustc_hash::FxHashSet;

use self::origins::origins;
use self::wishes::wished_test;
use super::groups::{Grid, declares_tile, gathers_the_group};
use super::simplify::simplify;
use super::unroll::{Unrolling, inlined, unroll};
use crate::analysis::facts::Facts;
use crate::analysis::size::size;
use crate::ir::*;

/// The share of its size that code must lose for a version that data picks.
const LEAST_GAIN: f64 = 0.1;

/// Two copies of some code. The fast one may assume that `test` holds.
pub struct Versions {
    pub test: Value,
    pub fast: Block,
    pub general: Block,
}

impl Versions {
    /// Only `body`.
    pub fn single(function: &mut Function, body: Block) -> Versions {
        Versions { test: function.bool(true), fast: body, general: Block::default() }
    }

    pub fn join(self, function: &mut Function) -> Block {
        if function.is_true(self.test) {
            return self.fast;
        }
        let types = function.types(&self.fast.yields);
        let branch =
            If { condition: self.test, then: self.fast, otherwise: self.general, versioned: true };
        let stmt = function.stmt(Op::If(branch), &types);
        Block { yields: stmt.results.clone(), stmts: vec![stmt] }
    }
}

/// Versions the whole kernel, then what follows its [`origins`], then the code between the barriers
/// of each loop that is left.
pub fn version(
    function: &mut Function,
    facts: &mut Facts,
    body: Block,
    grid: &Grid,
    unrolling: Unrolling,
) -> Versions {
    let buffers = body.captures(function).buffers;
    let shapes = buffers.iter().flat_map(|&buffer| &function[buffer].shape);
    let [extents, sizes] = [grid.range.clone(), grid.range.iter().chain(shapes).copied().collect()]
        .map(|roots| {
            function
                .reachable(roots)
                .into_iter()
                .filter(|&of| function.node(of) == Node::Bound)
                .collect()
        });
    let kernel_start = function.value_count();
    let mut versioner = Versioner {
        function,
        facts,
        sizes,
        extents,
        counters: Vec::new(),
        origins: Vec::new(),
        unrolling,
        kernel_start,
    };
    versioner.code(body)
}

/// Whether a round is straight code with local arrays of its own, as collectives leave it.
fn has_own_tiles(function: &Function, round: &Block) -> bool {
    declares_tile(function, round) && !round.any(&Op::is_loop)
}

struct Versioner<'a> {
    function: &'a mut Function,
    facts: &'a mut Facts,
    /// The host's values that measure arrays and ranges, which are expected to be large.
    sizes: FxHashSet<Value>,
    /// Those that measure the range.
    extents: FxHashSet<Value>,
    /// The counters of the loops around the code, which grow as the group index does.
    counters: Vec<Value>,
    /// The [`origins`] before the code, which stand in for the group index.
    origins: Vec<Value>,
    unrolling: Unrolling,
    /// Bound values older than this are the host's.
    kernel_start: usize,
}

impl Versioner<'_> {
    fn code(&mut self, general: Block) -> Versions {
        let mark = self.facts.mark();
        let mut fast = Copier::default().block(self.function, &general);
        let mut test = self.function.bool(true);
        // A clamp that folds in one round lays bare a check for the next.
        for _ in 0..3 {
            fast = unroll(self.function, self.facts, fast, self.unrolling);
            let more = wished_test(self, &fast);
            if self.function.is_true(more) {
                break;
            }
            test = self.function.and(test, more);
            self.facts.assume(self.function, more, true);
            fast = simplify(self.function, self.facts, fast);
        }
        let is_kernel = self.counters.is_empty() && self.origins.is_empty();
        let rest = if is_kernel { self.after_origins(&mut fast) } else { None };
        self.barrier_loops(&mut fast, false);
        fast.stmts.extend(rest);
        let fast = simplify(self.function, self.facts, fast);
        self.facts.rewind(mark);
        Versions { test, fast, general }
    }

    /// Takes what follows the origins out of `body`, and returns it versioned, if that pays.
    fn after_origins(&mut self, body: &mut Block) -> Option<Stmt> {
        let (origins, position) = origins(self, body)?;
        let site = body.stmts.get(position)?.site;
        let rest = Block::of(body.stmts[position..].to_vec());
        let rest = Copier::default().block(self.function, &rest);
        let mark = self.facts.mark();
        body.stmts[..position].iter().for_each(|stmt| self.facts.pass(self.function, &stmt.op));
        self.origins = origins;
        let mut versions = self.code(rest);
        self.origins.clear();
        self.barrier_loops(&mut versions.general, false);
        self.facts.rewind(mark);
        let [fast, general] =
            [&versions.fast, &versions.general].map(|of| size(self.function, of, &[]) as f64);
        if fast > general * (1.0 - LEAST_GAIN) {
            return None;
        }
        body.stmts.truncate(position);
        let versioned = versions.join(self.function);
        Some(Stmt { op: inlined(self.function, versioned), results: Vec::new(), site })
    }

    /// Versions each run of statements between the barriers of a counted loop, or its whole round
    /// where that may keep tiles in registers.
    fn barrier_loops(&mut self, block: &mut Block, in_loop: bool) {
        let mut run = Vec::new();
        for mut stmt in std::mem::take(&mut block.stmts) {
            let function = &*self.function;
            if in_loop
                && !stmt.any(&|op| gathers_the_group(function, op))
                && !matches!(stmt.op, Op::Declare { .. })
            {
                run.push(stmt);
                continue;
            }
            block.stmts.extend(self.run(std::mem::take(&mut run)));
            let function = &*self.function;
            let takes_tiles = |op: &Op| matches!(op, Op::For(range) if range.takes_tiles(function));
            if stmt.any(&|op| gathers_the_group(function, op) || takes_tiles(op)) {
                let (mark, depth) = (self.facts.mark(), self.counters.len());
                if let Op::For(range) = &stmt.op {
                    self.counters.push(range.index);
                    self.facts.enter(self.function, &stmt.op, 0);
                }
                let in_loop = !self.counters.is_empty();
                match &mut stmt.op {
                    Op::For(For { body, .. }) if has_own_tiles(self.function, body) => {
                        let round = Copier::default().block(self.function, body);
                        *body = self.code(round).join(self.function);
                    }
                    op => op
                        .blocks_mut()
                        .into_iter()
                        .for_each(|inner| self.barrier_loops(inner, in_loop)),
                }
                self.counters.truncate(depth);
                self.facts.rewind(mark);
            }
            block.stmts.push(stmt);
        }
        block.stmts.extend(self.run(run));
    }

    fn run(&mut self, stmts: Vec<Stmt>) -> Option<Stmt> {
        let site = stmts.first()?.site;
        let results: Vec<_> = stmts.iter().flat_map(|stmt| stmt.results.clone()).collect();
        let copy =
            Copier::default().block(self.function, &Block { stmts, yields: results.clone() });
        let versioned = self.code(copy).join(self.function);
        Some(Stmt { op: inlined(self.function, versioned), results, site })
    }
}

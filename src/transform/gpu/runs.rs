//! Joins a thread's accesses of adjacent cells into wide ones.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::analysis::linear::{Linear, base_and_offset};
use crate::analysis::samples::Samples;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;
use crate::transform::alignment::is_aligned;
use crate::transform::lanes::batches::{batches, families};

/// Local arrays are aligned by construction. For global ones, which are left alone unless
/// `also_global`, each batch of accesses tests its addresses, and keeps its narrow form for when
/// they are not.
pub fn join_runs(function: &mut Function, body: &mut Block, lanes: u32, also_global: bool) {
    let samples = Samples::of_lanes(function, lanes);
    let mut steps = FxHashMap::default();
    body.walk(&mut |stmt| {
        if let Op::For(range) = &stmt.op {
            steps.extend(function.as_int(range.step).map(|step| (range.index, step as i64)));
        }
    });
    let uniformity = Uniformity::of(function, body);
    let mut joiner =
        Joiner { function, uniformity, samples, steps, also_global, renamed: Copier::default() };
    body.each_block(&mut |block| {
        for batch in batches(joiner.function, std::mem::take(&mut block.stmts)) {
            joiner.batch(batch, &mut block.stmts);
        }
    });
    joiner.renamed.substitute(function, body);
    if also_global {
        test_before_loops(function, body);
    }
}

/// Gives an innermost loop a wide and a narrow copy, if all of its threads and rounds test the same
/// alignment. The assembler would turn a branch inside it into both kinds of access, each under a
/// predicate.
fn test_before_loops(function: &mut Function, body: &mut Block) {
    let uniformity = Uniformity::of(function, body);
    body.each_block(&mut |block| {
        for stmt in &mut block.stmts {
            let Op::For(range) = &stmt.op else { continue };
            let tests = range.body.stmts.iter().filter_map(|inner| match inner.op {
                Op::If(If { condition, versioned: true, .. }) => Some(condition),
                _ => None,
            });
            // Only a test of alignment may be taken as false where it holds.
            let is_address =
                |of: &Value| matches!(function.node(*of), Node::Leaf(Leaf::Misalignment(_)));
            let is_settled = |&test: &Value| {
                function.reachable([test]).iter().any(is_address)
                    && function.predates(test, range.index.index())
                    && !uniformity.varies(function, test)
            };
            let tests = Vec::from_iter(tests.filter(is_settled));
            let is_ragged = uniformity.control(function, &stmt.op).level != Level::Group;
            if tests.is_empty()
                || is_ragged
                || range.body.any(&|op| op.is_loop() || op.meeting().is_some())
            {
                continue;
            }
            let alone = Block { stmts: vec![stmt.clone()], yields: stmt.results.clone() };
            let [then, otherwise] = [true, false].map(|holds| {
                let (mut copier, holds) = (Copier::default(), function.bool(holds));
                tests.iter().for_each(|&test| copier.replace(test, holds));
                copier.block(function, &alone)
            });
            stmt.op =
                Op::If(If { condition: function.all(tests), then, otherwise, versioned: true });
        }
    });
}

struct Joiner<'a> {
    function: &'a mut Function,
    uniformity: Uniformity,
    samples: Samples,
    /// Of the counters of loops.
    steps: FxHashMap<Value, i64>,
    also_global: bool,
    renamed: Copier,
}

/// The wide form of a batch.
#[derive(Default)]
struct Wide {
    stmts: Vec<Stmt>,
    /// When the addresses are aligned.
    conditions: Vec<Value>,
    /// The results that hold several short cells, with the results that those were.
    words: Vec<(Value, Vec<Value>)>,
}

#[derive(PartialEq)]
struct Family {
    buffer: Buffer,
    ty: Type,
    base: Option<Value>,
    mask: Value,
}

impl Joiner<'_> {
    fn batch(&mut self, batch: Vec<Stmt>, out: &mut Vec<Stmt>) {
        if batch.len() <= 1 {
            return out.extend(batch);
        }
        let is_stores = matches!(batch[0].op, Op::Store(..));
        let keyed = batch.iter().filter_map(|stmt| {
            let &Access { buffer, ty, index, mask, .. } = stmt.op.access()?;
            let (base, offset) = base_and_offset(self.function, index);
            Some((Family { buffer, ty, base, mask }, (offset, stmt)))
        });
        let mut wide = Wide::default();
        for (family, members) in families(is_stores, keyed.collect::<Vec<_>>()) {
            self.family(&family, members, &mut wide);
        }
        let Wide { stmts, conditions, words } = wide;
        let is_aligned = self.function.all(conditions);
        // What comes out of a test that differs between threads is no longer known to be uniform,
        // and a branch on it could then hold no exchange between them.
        let varies = |value: &Value| self.uniformity.varies(self.function, *value);
        let is_uniform = |load: &Stmt| !load.results.iter().all(varies);
        if varies(&is_aligned) && batch.iter().any(is_uniform) {
            let (uniform, others): (Vec<_>, Vec<_>) = batch.into_iter().partition(is_uniform);
            out.extend(uniform);
            return self.batch(others, out);
        }
        if self.function.is_true(is_aligned) {
            out.extend(stmts);
        } else {
            let results: Vec<_> = stmts.iter().flat_map(|stmt| stmt.results.clone()).collect();
            let from_cells = |&result| match words.iter().find(|word| word.0 == result) {
                Some((word, cells)) => pack(self.function, cells, self.function.ty(*word)),
                None => result,
            };
            let (site, packed) = (batch[0].site, results.iter().map(from_cells).collect());
            let [then, otherwise] =
                [(stmts, results.clone()), (batch, packed)].map(|(stmts, yields)| {
                    Copier::default().block(self.function, &Block { stmts, yields })
                });
            let op = Op::If(If { condition: is_aligned, then, otherwise, versioned: true });
            out.push(Stmt { op, results, site });
        }
        for (word, cells) in words {
            for (position, cell) in (0..).zip(cells) {
                let part = unpack(self.function, word, position, self.function.ty(cell));
                self.renamed.replace(cell, part);
            }
        }
    }

    /// Registers have 32 bits, so short cells stay packed until they are used.
    fn load_results(&mut self, cells: Vec<Value>, wide: &mut Wide) -> Vec<Value> {
        let bits = self.function.ty(cells[0]).bits();
        if bits >= 32 {
            return cells;
        }
        let word = |cells: &[Value]| {
            let ty =
                Type::integer(bits * cells.len() as u32, false).expect("runs are powers of two");
            let word = self.function.bind(ty);
            wide.words.push((word, cells.to_vec()));
            word
        };
        cells.chunks(32 / bits as usize).map(word).collect()
    }

    fn family(&mut self, family: &Family, members: Vec<(i64, &Stmt)>, wide: &mut Wide) {
        let mut cells: BTreeMap<i64, &Stmt> = members.iter().copied().collect();
        if cells.len() < members.len() {
            return wide.stmts.extend(members.into_iter().map(|member| member.1.clone()));
        }
        let (longest, mut widest) = (self.longest_run(family), 1);
        while let Some((first, stmt)) = cells.pop_first() {
            let mut lengths = (1..=longest.ilog2()).rev().map(|power| 1i64 << power);
            let is_whole = |&length: &i64| {
                first % length == 0 && (1..length).all(|next| cells.contains_key(&(first + next)))
            };
            let Some(length) = lengths.find(is_whole) else {
                wide.stmts.push(stmt.clone());
                continue;
            };
            widest = length.max(widest);
            let run: Vec<_> = std::iter::once(stmt)
                .chain((1..length).filter_map(|next| cells.remove(&(first + next))))
                .collect();
            let stored = run.iter().filter_map(|stmt| {
                if let Op::Store(_, value) = stmt.op { Some(value) } else { None }
            });
            let loaded = run.iter().flat_map(|stmt| stmt.results.clone()).collect();
            let (op, results) = match stmt.op {
                Op::Store(access, _) => (Op::StoreRun(access, stored.collect()), Vec::new()),
                Op::Load(access) => (Op::LoadRun(access), self.load_results(loaded, wide)),
                _ => unreachable!("a batch has only loads and stores"),
            };
            wide.stmts.push(Stmt { op, results, site: stmt.site });
        }
        if widest > 1 && self.function[family.buffer].space != Space::Local {
            let base = family.base.map(|base| Linear::of(self.function, base)).unwrap_or_default();
            let (buffer, bytes) = (family.buffer, family.ty.bytes() as i64);
            let width = (widest * bytes) as u64;
            wide.conditions.push(is_aligned(self.function, buffer, &base, bytes, width));
        }
    }

    /// The most cells that the base may be a multiple of in all threads.
    fn longest_run(&mut self, family: &Family) -> i64 {
        let base = family.base.unwrap_or_else(|| self.function.int(0));
        let (known, unknown) = self.samples.split_index(self.function, base);
        let factors = match self.function[family.buffer].space {
            Space::Private | Space::Table(_) => return 1,
            Space::Local => unknown.terms.iter().map(|term| term.1 as i64).chain(known).collect(),
            _ if !self.also_global => return 1,
            // A counter that steps by one is aligned too seldom to be worth a test.
            _ => {
                let counters = unknown.terms.iter().filter(|term| {
                    self.function.node(term.0) == Node::Bound
                        && !self.function.scalars.contains(&term.0)
                });
                let step = |counter| self.steps.get(&counter).copied().unwrap_or(1);
                counters
                    .map(|term| (term.1 as i64).wrapping_mul(step(term.0)))
                    .chain(known)
                    .collect::<Vec<_>>()
            }
        };
        1 << factors
            .into_iter()
            .fold(16 / family.ty.bytes() as i64, |all, factor| all | factor)
            .trailing_zeros()
    }
}

fn pack(function: &mut Function, cells: &[Value], word: Type) -> Value {
    let ty = function.ty(cells[0]);
    let unsigned = Type::integer(ty.bits(), false).expect("a cell has whole bytes");
    (0..).zip(cells).fold(function.zero(word), |so_far, (position, &cell)| {
        let bits = function.intern(Node::Bitcast(cell), unsigned);
        let bits = function.convert(bits, word);
        let shifted = function.binary_int(BinaryOp::Shl, bits, position * i64::from(ty.bits()));
        function.or(so_far, shifted)
    })
}

fn unpack(function: &mut Function, word: Value, position: i64, cell: Type) -> Value {
    let shifted = function.binary_int(BinaryOp::Shr, word, position * i64::from(cell.bits()));
    function.low_cell(shifted, cell)
}

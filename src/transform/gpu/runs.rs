//! Joins a thread's accesses of adjacent cells into wide ones.

use std::collections::BTreeMap;

use crate::analysis::linear::base_and_offset;
use crate::analysis::samples::Samples;
use crate::ir::*;
use crate::transform::lanes::batches::{batches, families};

/// Local arrays are aligned by construction. For global ones, each batch of accesses tests its
/// addresses, and keeps its narrow form for when they are not.
pub fn join_runs(function: &mut Function, body: &mut Block, lanes: u32) {
    let samples = Samples::of_lanes(function, lanes);
    let mut joiner = Joiner { function, samples };
    body.each_block(&mut |block| {
        for batch in batches(joiner.function, std::mem::take(&mut block.stmts)) {
            joiner.batch(batch, &mut block.stmts);
        }
    });
}

struct Joiner<'a> {
    function: &'a mut Function,
    samples: Samples,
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
        if batch.len() == 1 {
            return out.extend(batch);
        }
        let is_stores = matches!(batch[0].op, Op::Store(..));
        let keyed = batch.iter().filter_map(|stmt| {
            let &Access { buffer, ty, index, mask, .. } = stmt.op.access()?;
            let (base, offset) = base_and_offset(self.function, index);
            Some((Family { buffer, ty, base, mask }, (offset, stmt)))
        });
        let (mut wide, mut conditions) = (Vec::new(), Vec::new());
        for (family, members) in families(is_stores, keyed.collect::<Vec<_>>()) {
            self.family(&family, members, &mut wide, &mut conditions);
        }
        let is_aligned = self.function.all(conditions);
        if self.function.is_true(is_aligned) {
            return out.extend(wide);
        }
        let results: Vec<_> = batch.iter().flat_map(|stmt| stmt.results.clone()).collect();
        let site = batch[0].site;
        let [then, otherwise] = [wide, batch].map(|stmts| {
            Copier::default().block(self.function, &Block { stmts, yields: results.clone() })
        });
        out.push(Stmt {
            op: Op::If(If { condition: is_aligned, then, otherwise, versioned: true }),
            results,
            site,
        });
    }

    fn family(
        &mut self,
        family: &Family,
        members: Vec<(i64, &Stmt)>,
        out: &mut Vec<Stmt>,
        conditions: &mut Vec<Value>,
    ) {
        let mut cells: BTreeMap<i64, &Stmt> = members.iter().copied().collect();
        if cells.len() < members.len() {
            return out.extend(members.into_iter().map(|member| member.1.clone()));
        }
        let (longest, mut widest) = (self.longest_run(family), 1);
        while let Some((first, stmt)) = cells.pop_first() {
            let mut lengths = (1..=longest.ilog2()).rev().map(|power| 1i64 << power);
            let is_whole = |&length: &i64| {
                first % length == 0 && (1..length).all(|next| cells.contains_key(&(first + next)))
            };
            let Some(length) = lengths.find(is_whole) else {
                out.push(stmt.clone());
                continue;
            };
            widest = length.max(widest);
            let run: Vec<_> = std::iter::once(stmt)
                .chain((1..length).filter_map(|next| cells.remove(&(first + next))))
                .collect();
            let stored = run.iter().filter_map(|stmt| {
                if let Op::Store(_, value) = stmt.op { Some(value) } else { None }
            });
            let op = match stmt.op {
                Op::Store(access, _) => Op::StoreRun(access, stored.collect()),
                Op::Load(access) => Op::LoadRun(access),
                _ => unreachable!("a batch has only loads and stores"),
            };
            out.push(Stmt {
                op,
                results: run.iter().flat_map(|stmt| stmt.results.clone()).collect(),
                site: stmt.site,
            });
        }
        if widest > 1 && self.function[family.buffer].space != Space::Local {
            conditions.push(self.is_aligned(family, widest));
        }
    }

    /// The most cells that the base may be a multiple of in all threads.
    fn longest_run(&mut self, family: &Family) -> i64 {
        let base = family.base.unwrap_or_else(|| self.function.int(0));
        let (known, unknown) = self.samples.split_index(self.function, base);
        let factors = match self.function[family.buffer].space {
            Space::Private | Space::Table(_) => return 1,
            Space::Local => unknown.terms.iter().map(|term| term.1 as i64).chain(known).collect(),
            // A counter that steps by one is aligned too seldom to be worth a test.
            _ => {
                let counters = unknown.terms.iter().filter(|term| {
                    self.function.node(term.0) == Node::Bound
                        && !self.function.scalars.contains(&term.0)
                });
                counters.map(|term| term.1 as i64).chain(known).collect::<Vec<_>>()
            }
        };
        1 << factors
            .into_iter()
            .fold(16 / family.ty.bytes() as i64, |all, factor| all | factor)
            .trailing_zeros()
    }

    fn is_aligned(&mut self, family: &Family, cells: i64) -> Value {
        let function = &mut *self.function;
        let bytes = family.ty.bytes() as i64;
        let base = family
            .base
            .map(|base| crate::analysis::linear::Linear::of(function, base))
            .unwrap_or_default();
        let (_, doubtful) = base.partition(|_, coefficient| coefficient % i128::from(cells) == 0);
        let mut address = doubtful.times(bytes.into());
        address.add_term(function.leaf(Leaf::Misalignment(family.buffer)), 1);
        let (address, zero) = (address.build(function, Type::I32), function.zero(Type::I32));
        let excess = function.binary_int(BinaryOp::And, address, cells * bytes - 1);
        function.compare(CompareOp::Eq, excess, zero)
    }
}

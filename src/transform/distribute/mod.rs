//! From item form to worker form: one worker runs several items, statement by statement.
//!
//! What all items agree on is done once. Control flow that they disagree on becomes masks, or, for
//! a worker that can branch alone, a branch for each item.

mod masked;
mod subgroup;
mod uniform;

use rustc_hash::FxHashMap;

use super::mapping::{Mapping, Sweep};
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workers {
    /// The lanes of a vector.
    Lockstep,
    /// A team of one CPU thread.
    Alone,
    /// GPU threads.
    Threads,
}

/// Runs `stmts` for all of a worker's items, `jam` of them at a time. `uniformity` covers them.
pub fn distribute(
    function: &mut Function,
    uniformity: &Uniformity,
    stmts: &[Stmt],
    mapping: &Mapping,
    jam: &[Sweep],
    workers: Workers,
) -> Vec<Stmt> {
    let mut passes = mapping.passes(function, jam);
    let copies = std::mem::take(&mut passes.copies);
    let masks = vec![function.bool(true); copies.len()];
    let mut distributor =
        Distributor { function, uniformity, copies, workers, lanes: mapping.lanes() };
    let body = distributor.stmts(stmts, &masks);
    passes.around(function, body)
}

struct Distributor<'a> {
    function: &'a mut Function,
    uniformity: &'a Uniformity,
    copies: Vec<Copier>,
    workers: Workers,
    lanes: u32,
}

/// A value of the item form, as each copy has it.
type Column = Vec<Value>;

impl Distributor<'_> {
    fn column(&mut self, value: Value) -> Column {
        self.copies.iter_mut().map(|copy| copy.value(self.function, value)).collect()
    }

    fn columns(&mut self, values: &[Value]) -> Vec<Column> {
        values.iter().map(|&value| self.column(value)).collect()
    }

    /// A column of one value stands for all copies.
    fn define(&mut self, old: Value, column: &[Value]) {
        self.copies
            .iter_mut()
            .zip(column.iter().cycle())
            .for_each(|(copy, &new)| copy.replace(old, new));
    }

    fn both(&mut self, a: &[Value], b: &[Value]) -> Column {
        a.iter().zip(b).map(|(&a, &b)| self.function.and(a, b)).collect()
    }

    fn either(&mut self, masks: &[Value]) -> Value {
        let never = self.function.bool(false);
        let mut masks = masks.to_vec();
        masks.dedup();
        masks.into_iter().fold(never, |so_far, mask| self.function.or(so_far, mask))
    }

    fn are_all_on(&self, masks: &[Value]) -> bool {
        masks.iter().all(|&mask| self.function.is_true(mask))
    }

    /// Whether any item that must stay in step with this worker's is on.
    fn any(&mut self, masks: &[Value], out: &mut Vec<Stmt>) -> Value {
        let own = self.either(masks);
        match self.workers {
            Workers::Lockstep => self.function.intern(Node::AnyLane(own), Type::Bool),
            Workers::Alone => own,
            Workers::Threads => {
                let votes = self.function.emit(out, Op::Ballot(own), Type::U32);
                let none = self.function.zero(Type::U32);
                self.function.compare(CompareOp::Ne, votes, none)
            }
        }
    }

    fn stmts(&mut self, stmts: &[Stmt], masks: &[Value]) -> Vec<Stmt> {
        let mut out = Vec::new();
        stmts.iter().for_each(|stmt| self.stmt(stmt, masks, &mut out));
        out
    }

    fn stmt(&mut self, stmt: &Stmt, masks: &[Value], out: &mut Vec<Stmt>) {
        self.function.site = stmt.site;
        match &stmt.op {
            Op::Require { .. } | Op::Compute(_) => {}
            Op::Declare { buffer, .. } if self.function[*buffer].space == Space::Private => {
                out.extend(self.copies.iter_mut().map(|copy| copy.stmt(self.function, stmt)));
            }
            Op::Declare { .. } | Op::Barrier(_) | Op::Fence(_) => out.push(stmt.clone()),
            Op::Load(_) => self.load(stmt, masks, out),
            Op::Shuffle { .. } | Op::Ballot(_) | Op::SubgroupFirst(_) => {
                self.subgroup(stmt, masks, out)
            }
            Op::If(_) | Op::For(_) | Op::While(_) => self.control(stmt, masks, out),
            _ => self.effect(stmt, masks, out),
        }
    }

    fn masked_copy(&mut self, stmt: &Stmt, copy: usize, mask: Value) -> Stmt {
        let mut stmt = self.copies[copy].stmt(self.function, stmt);
        let own = stmt.op.mask_mut().expect("every other effect has a mask");
        *own = self.function.and(mask, *own);
        stmt
    }

    fn effect(&mut self, stmt: &Stmt, masks: &[Value], out: &mut Vec<Stmt>) {
        let (first, can_merge) = (out.len(), matches!(stmt.op, Op::Check { .. } | Op::Store(..)));
        for (copy, &mask) in masks.iter().enumerate() {
            let stmt = self.masked_copy(stmt, copy, mask);
            if !(can_merge && out[first..].contains(&stmt)) {
                out.push(stmt);
            }
        }
    }

    /// Copies that load one cell share the load.
    fn load(&mut self, stmt: &Stmt, masks: &[Value], out: &mut Vec<Stmt>) {
        let mut made = FxHashMap::<(Buffer, Value), usize>::default();
        for (copy, &mask) in masks.iter().enumerate() {
            let load = self.masked_copy(stmt, copy, mask);
            let Op::Load(access) = load.op else { unreachable!() };
            let at = *made.entry((access.buffer, access.index)).or_insert(out.len());
            if at == out.len() {
                out.push(load);
                continue;
            }
            let shared = out[at].op.mask_mut().expect("a load has a mask");
            *shared = self.either(&[*shared, access.mask]);
            self.copies[copy].replace(stmt.results[0], out[at].results[0]);
        }
    }

    /// Whether what is uniform among the items is right in all of this worker's copies. A thread
    /// whose own items are masked off has not made the loads that others have.
    fn shares_values(&self, masks: &[Value]) -> bool {
        self.workers != Workers::Threads || self.are_all_on(masks)
    }

    fn control(&mut self, stmt: &Stmt, masks: &[Value], out: &mut Vec<Stmt>) {
        let level = self.uniformity.control(self.function, &stmt.op).level;
        if level == Level::Group && self.shares_values(masks) {
            return self.uniform(stmt, masks, out);
        }
        let meets = stmt.any(&|op| op.meeting().is_some());
        if level == Level::Subgroup
            && meets
            && self.workers == Workers::Threads
            && self.are_all_on(masks)
        {
            self.warp_by_warp(stmt, masks, out);
        } else if self.workers == Workers::Lockstep || meets || self.interleaves(stmt) {
            self.masked(stmt, masks, out);
        } else {
            self.separately(stmt, masks, out);
        }
    }

    /// Whether masks beat branches, by letting the copies' accesses overlap or meet in registers.
    fn interleaves(&self, stmt: &Stmt) -> bool {
        if self.workers != Workers::Threads || !masked::is_light(self.function, stmt) {
            return false;
        }
        let mut local_loads = 0;
        stmt.walk(&mut |inner| {
            let is_local = |of: &Access| self.function[of.buffer].space == Space::Local;
            local_loads += usize::from(matches!(&inner.op, Op::Load(access) if is_local(access)));
        });
        // Each masked load also clears its register.
        self.copies.len() > 1 || local_loads <= 2
    }

    /// For control flow that each warp takes as one. The copies are different subgroups.
    fn warp_by_warp(&mut self, stmt: &Stmt, masks: &[Value], out: &mut Vec<Stmt>) {
        debug_assert!(!stmt.any(&|op| *op == Op::Barrier(Level::Group)));
        let mut done = Vec::new();
        for copy in std::mem::take(&mut self.copies) {
            self.copies.push(copy);
            self.uniform(stmt, &masks[..1], out);
            done.append(&mut self.copies);
        }
        self.copies = done;
    }

    fn separately(&mut self, stmt: &Stmt, masks: &[Value], out: &mut Vec<Stmt>) {
        for (copy, &mask) in self.copies.iter_mut().zip(masks) {
            let mut own = copy.stmt(self.function, stmt);
            if !self.function.is_true(mask) {
                own = self
                    .function
                    .when(mask, Block { yields: own.results.clone(), stmts: vec![own] });
                copy.replace_all(&stmt.results, &own.results);
            }
            out.push(own);
        }
    }

    /// Adds `stmts` to `out`, to be skipped if no item is on. Returns what `yields` become.
    fn unless_idle(
        &mut self,
        stmts: Vec<Stmt>,
        yields: Vec<Value>,
        masks: &[Value],
        out: &mut Vec<Stmt>,
    ) -> Vec<Value> {
        if self.are_all_on(masks) {
            out.extend(stmts);
            return yields;
        }
        let is_busy = self.any(masks, out);
        let guarded = self.function.when(is_busy, Block { stmts, yields });
        let results = guarded.results.clone();
        out.push(guarded);
        results
    }
}

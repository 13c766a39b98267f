//! The simplifier: rewrites a block with all that is known at each point.
//!
//! It folds algebra, removes the checks and branches that [`Facts`] decide, and reuses loads.
//! Every statement of its result has new bound values, numbered in program order.

mod algebra;
mod arithmetic;
mod memory;

use rustc_hash::FxHashMap;

use self::memory::Memory;
use super::dead_code::remove_dead_code;
use crate::analysis::facts::Facts;
use crate::analysis::samples::{Column, Samples};
use crate::ir::*;
use crate::scoped_map::ScopedMap;

/// An `if` without effects whose sides are this few operations is computed on both sides.
const CHEAP_SIDES: usize = 24;

/// Simplifies code in item form.
pub fn simplify(function: &mut Function, facts: &mut Facts, block: Block) -> Block {
    Simplifier::new(function, facts, None).run(block)
}

/// Simplifies code in worker form, where what depends only on the lane can be evaluated.
pub fn simplify_lanes(
    function: &mut Function,
    facts: &mut Facts,
    block: Block,
    lanes: u32,
    lockstep: bool,
) -> Block {
    let samples = Samples::of_lanes(function, lanes);
    let crosses_lanes = |&value: &Value| function.node(value).crosses_lanes();
    let learns = lockstep || !function.reachable(block.uses()).iter().any(crosses_lanes);
    Simplifier { learns, ..Simplifier::new(function, facts, Some(samples)) }.run(block)
}

pub fn simplify_value(function: &mut Function, facts: &mut Facts, value: Value) -> Value {
    Simplifier::new(function, facts, None).value(value)
}

struct Simplifier<'a> {
    function: &'a mut Function,
    facts: &'a mut Facts,
    rewritten: ScopedMap<Value, Value>,
    memory: Memory,
    lanes: Option<Samples>,
    /// One spelling for each set of lanes.
    lane_masks: FxHashMap<Column, Value>,
    /// Whether branches, loops and checks add to the facts. What a thread learns on its own path is
    /// not true of the threads that it takes values from.
    learns: bool,
}

impl<'a> Simplifier<'a> {
    fn new(function: &'a mut Function, facts: &'a mut Facts, lanes: Option<Samples>) -> Self {
        let (rewritten, memory, lane_masks) = Default::default();
        Simplifier { function, facts, rewritten, memory, lanes, lane_masks, learns: true }
    }

    fn run(mut self, block: Block) -> Block {
        let mut block = self.scoped(|this| this.block(block));
        remove_dead_code(self.function, &mut block);
        block
    }

    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let marks = (self.facts.mark(), self.rewritten.mark(), self.memory.mark());
        let result = inside(self);
        self.facts.rewind(marks.0);
        self.rewritten.rewind(marks.1);
        self.memory.rewind(marks.2);
        result
    }

    fn value(&mut self, value: Value) -> Value {
        if let Some(&new) = self.rewritten.get(value) {
            return new;
        }
        let new = match self.function.node(value) {
            Node::Const(_) => return value,
            Node::Bound | Node::Leaf(_) => self.settle(value),
            node => self.quotient_rounded_up(value).unwrap_or_else(|| {
                let node = node.map(|operand| self.value(operand));
                self.function.site = self.function.site_of(value);
                self.make(node, self.function.ty(value))
            }),
        };
        self.rewritten.insert(value, new);
        new
    }

    fn values(&mut self, values: &mut [Value]) {
        values.iter_mut().for_each(|value| *value = self.value(*value));
    }

    fn define(&mut self, old: &[Value], new: &[Value]) {
        old.iter().zip(new).for_each(|(&old, &new)| self.rewritten.insert(old, new));
    }

    fn rebind(&mut self, value: &mut Value) {
        self.function.site = self.function.site_of(*value);
        let new = self.function.bind(self.function.ty(*value));
        self.rewritten.insert(std::mem::replace(value, new), new);
    }

    fn block(&mut self, block: Block) -> Block {
        let mut stmts = Vec::with_capacity(block.stmts.len());
        let yields = self.inline(block, &mut stmts);
        Block { stmts, yields }
    }

    fn inline(&mut self, mut block: Block, out: &mut Vec<Stmt>) -> Vec<Value> {
        block.stmts.into_iter().for_each(|stmt| self.stmt(stmt, out));
        self.values(&mut block.yields);
        block.yields
    }

    /// Drops the parts of a condition that have become certain since it was rewritten.
    fn condition(&mut self, condition: Value) -> Value {
        let parts = self.function.conjuncts(condition);
        let settled: Vec<_> = parts.iter().map(|&part| self.settle(part)).collect();
        if settled == parts { condition } else { self.function.all(settled) }
    }

    fn stmt(&mut self, mut stmt: Stmt, out: &mut Vec<Stmt>) {
        for operand in stmt.op.operands_mut() {
            *operand = self.value(*operand);
        }
        if let Some(mask) = stmt.op.mask_mut() {
            *mask = self.condition(*mask);
            if self.function.is_false(*mask) {
                let zeros: Vec<_> = stmt
                    .results
                    .iter()
                    .map(|&of| self.function.zero(self.function.ty(of)))
                    .collect();
                return self.define(&stmt.results, &zeros);
            }
        }
        let known = match &mut stmt.op {
            Op::Require { .. } | Op::Compute(_) => return,
            Op::Check { ok, mask, .. } => {
                let (condition, mask) = (*ok, *mask);
                *ok = self.scoped(|this| {
                    this.facts.assume(this.function, mask, true);
                    this.condition(condition)
                });
                self.function.is_true(*ok).then(Vec::new)
            }
            Op::Load(access) => self.memory.load(self.function, access).map(|value| vec![value]),
            Op::If(_) => return self.branch(stmt, out),
            Op::For(_) | Op::While(_) => return self.repeat(stmt, out),
            _ => None,
        };
        match known {
            Some(values) => self.define(&stmt.results, &values),
            None => self.push(stmt, out),
        }
    }

    fn push(&mut self, mut stmt: Stmt, out: &mut Vec<Stmt>) {
        stmt.results.iter_mut().for_each(|result| self.rebind(result));
        if self.learns {
            self.facts.pass(self.function, &stmt.op);
        }
        self.memory.record(self.function, &stmt);
        out.push(stmt);
    }

    fn branch(&mut self, stmt: Stmt, out: &mut Vec<Stmt>) {
        let Op::If(If { condition, then, otherwise, versioned }) = stmt.op else { unreachable!() };
        let condition = self.condition(condition);
        if let Some(truth) = self.function.as_const(condition) {
            let yields = self.inline(if truth.as_bool() { then } else { otherwise }, out);
            return self.define(&stmt.results, &yields);
        }
        let (outside, rewrites_before) = (self.function.value_count(), self.rewritten.mark());
        let mut operations = 0;
        let [mut then, mut otherwise] = [(then, true), (otherwise, false)].map(|(side, truth)| {
            self.scoped(|this| {
                if this.learns {
                    this.facts.assume(this.function, condition, truth);
                }
                let side = this.block(side);
                operations += this.rewritten.mark() - rewrites_before;
                side
            })
        });
        let has_effects = !(then.stmts.is_empty() && otherwise.stmts.is_empty());
        let mut results = Vec::new();
        let sides =
            std::mem::take(&mut then.yields).into_iter().zip(std::mem::take(&mut otherwise.yields));
        for (result, (a, b)) in stmt.results.into_iter().zip(sides) {
            let function = &*self.function;
            let is_plain = |side| {
                function.predates(side, outside) && function.node(side).operands().count() == 0
            };
            if a == b || (is_plain(a) && is_plain(b)) || (!has_effects && operations <= CHEAP_SIDES)
            {
                let selected = self.make(Node::Select(condition, a, b), self.function.ty(a));
                self.rewritten.insert(result, selected);
            } else {
                results.push(result);
                then.yields.push(a);
                otherwise.yields.push(b);
            }
        }
        if has_effects || !results.is_empty() {
            let op = Op::If(If { condition, then, otherwise, versioned });
            self.push(Stmt { op, results, site: stmt.site }, out);
        }
    }

    fn repeat(&mut self, mut stmt: Stmt, out: &mut Vec<Stmt>) {
        if let Op::For(range) = &stmt.op {
            let step = self.facts.interval(self.function, range.step);
            let is_empty = (step.lo > 0
                && self.facts.proves_order(self.function, range.hi, range.lo, 0))
                || (step.hi < 0 && self.facts.proves_order(self.function, range.lo, range.hi, 0));
            if is_empty {
                return self.define(&stmt.results, &range.inits);
            }
        }
        // A later round sees the stores of an earlier one.
        self.memory.record(self.function, &stmt);
        self.scoped(|this| {
            let (params, inits, body) = stmt.op.carried().expect("it is a loop");
            let unchanged: Vec<_> = (params.iter().zip(inits).zip(&body.yields))
                .filter(|((param, _), next)| param == next)
                .map(|((&param, &init), _)| (param, init))
                .collect();
            stmt.op.locals_mut().into_iter().for_each(|local| this.rebind(local));
            unchanged.into_iter().for_each(|(param, init)| this.rewritten.insert(param, init));
            for position in 0..stmt.op.blocks().len() {
                if this.learns {
                    this.facts.enter(this.function, &stmt.op, position);
                }
                let block = stmt.op.blocks_mut().swap_remove(position);
                *block = this.block(std::mem::take(block));
            }
        });
        self.push(stmt, out);
    }
}

//! What is known at a point of a program, and the ranges of integers that follow from it.
//!
//! Every claim here is about values as they are computed, wrapping included: a sum is treated as a
//! sum only once its range shows that it cannot wrap.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::interval::Interval;
use super::linear::Linear;
use crate::ir::*;
use crate::scoped_map::ScopedMap;

/// How far below a value its range is looked for.
const DEPTH: u32 = 12;
/// How many inequalities are kept for one atom: the oldest, which bound it, and the newest.
const KEPT_PER_ATOM: usize = 14;

#[derive(Clone, Debug, Default)]
pub struct Facts {
    truths: ScopedMap<Value, bool>,
    bounds: ScopedMap<Value, Interval>,
    /// Forms that are at least zero, under each of their atoms.
    inequalities: ScopedMap<Value, Vec<Rc<Linear>>>,
    intervals: FxHashMap<Value, Interval>,
    depth: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark([usize; 3]);

impl Facts {
    pub fn mark(&self) -> Mark {
        Mark([self.truths.mark(), self.bounds.mark(), self.inequalities.mark()])
    }

    /// Forgets what was learnt since `mark`.
    pub fn rewind(&mut self, mark: Mark) {
        if self.bounds.mark() != mark.0[1] {
            self.intervals = FxHashMap::default();
        }
        self.truths.rewind(mark.0[0]);
        self.bounds.rewind(mark.0[1]);
        self.inequalities.rewind(mark.0[2]);
    }

    pub(super) fn truth(&self, condition: Value) -> Option<bool> {
        self.truths.get(condition).copied()
    }

    pub(super) fn inequalities(&self, atom: Value) -> Vec<Rc<Linear>> {
        self.inequalities.get(atom).cloned().unwrap_or_default()
    }

    /// Learns what holds in the `position`-th block of `op`.
    pub fn enter(&mut self, function: &Function, op: &Op, position: usize) {
        match op {
            Op::If(branch) => self.assume(function, branch.condition, position == 0),
            Op::While(repeat) if position == 1 => self.assume(function, repeat.condition(), true),
            Op::For(For { index, lo, hi, step, params, guard, .. }) => {
                self.assume_counter(function, *index, [*lo, *hi, *step]);
                guard.iter().for_each(|&guard| self.assume(function, params[guard], true));
            }
            _ => {}
        }
    }

    /// Visits each statement, after those inside it, knowing what the control flow around it ensures.
    pub fn at_each_stmt(
        &mut self,
        function: &mut Function,
        block: &mut Block,
        visit: &mut impl FnMut(&mut Function, &mut Facts, &mut Stmt),
    ) {
        for stmt in &mut block.stmts {
            for position in 0..stmt.op.blocks().len() {
                let mark = self.mark();
                self.enter(function, &stmt.op, position);
                self.at_each_stmt(function, stmt.op.blocks_mut().swap_remove(position), visit);
                self.rewind(mark);
            }
            visit(function, self, stmt);
        }
    }

    /// Learns what holds after `op`.
    pub fn pass(&mut self, function: &Function, op: &Op) {
        match *op {
            Op::Check { ok, mask, .. } if function.is_true(mask) => self.assume(function, ok, true),
            _ => {}
        }
    }

    fn assume_counter(&mut self, function: &Function, index: Value, [lo, hi, step]: [Value; 3]) {
        let steps = self.interval(function, step);
        if steps.lo >= 0 {
            self.assume_order(function, lo, index, 0);
            self.assume_order(function, index, hi, 1);
        } else if steps.hi <= 0 {
            self.assume_order(function, index, lo, 0);
            self.assume_order(function, hi, index, 1);
        }
        if let (Some(first), Some(step @ 2..)) = (function.as_int(lo), function.as_int(step)) {
            let last = self.interval(function, index).hi;
            self.bound(function, index, Interval::new(first, last - (last - first) % step));
        }
    }

    pub fn assume(&mut self, function: &Function, condition: Value, truth: bool) {
        if self.truth(condition).is_some() {
            return;
        }
        self.truths.insert(condition, truth);
        match (function.node(condition), truth) {
            (Node::Unary(UnaryOp::Not, inner), _) => self.assume(function, inner, !truth),
            (Node::Binary(BinaryOp::And, a, b), true)
            | (Node::Binary(BinaryOp::Or, a, b), false) => {
                self.assume(function, a, truth);
                self.assume(function, b, truth);
            }
            (Node::Compare(op, a, b), _) if function.ty(a).is_integer() => match (op, truth) {
                (CompareOp::Lt, true) => self.assume_order(function, a, b, 1),
                (CompareOp::Le, true) => self.assume_order(function, a, b, 0),
                (CompareOp::Lt, false) => self.assume_order(function, b, a, 0),
                (CompareOp::Le, false) => self.assume_order(function, b, a, 1),
                (CompareOp::Eq, true) | (CompareOp::Ne, false) => {
                    self.assume_order(function, a, b, 0);
                    self.assume_order(function, b, a, 0);
                }
                (CompareOp::Eq, false) | (CompareOp::Ne, true) => {
                    for (less, more) in [(a, b), (b, a)] {
                        if self.proves_order(function, less, more, 0) {
                            self.assume_order(function, less, more, 1);
                        }
                    }
                }
                (CompareOp::Below, true) if self.proves_natural(function, b) => {
                    self.bound(function, a, Interval::new(0, i128::MAX));
                    let index = self.exact(function, a);
                    self.assume_nonnegative(function, index);
                    self.assume_order(function, a, b, 1);
                }
                (CompareOp::Below, _) => {}
            },
            _ => {}
        }
    }

    /// Learns that `a + gap <= b`.
    pub fn assume_order(&mut self, function: &Function, a: Value, b: Value, gap: i128) {
        let (of_a, of_b) = (self.interval(function, a), self.interval(function, b));
        self.bound(function, a, Interval::new(of_a.lo, of_b.hi - gap));
        self.bound(function, b, Interval::new(of_a.lo + gap, of_b.hi));
        let slack = self.exact(function, b).minus(&self.exact(function, a)).offset(-gap);
        self.assume_nonnegative(function, slack);
    }

    pub fn assume_nonnegative(&mut self, function: &Function, form: Linear) {
        if !form.is_modest() {
            return;
        }
        for &(atom, coefficient) in &form.terms {
            let others = form.substitute(atom, &Linear::default());
            let most = self.form_interval(function, &others).hi.div_euclid(coefficient.abs());
            let (lo, hi) = if coefficient > 0 { (-most, i128::MAX) } else { (i128::MIN, most) };
            self.bound(function, atom, Interval::new(lo, hi));
        }
        if form.terms.len() > 1 {
            let form = Rc::new(form);
            for atom in form.atoms() {
                let mut known = self.inequalities(atom);
                if known.contains(&form) {
                    continue;
                }
                if known.len() == KEPT_PER_ATOM {
                    known.remove(KEPT_PER_ATOM / 2);
                }
                known.push(form.clone());
                self.inequalities.insert(atom, known);
            }
        }
    }

    pub fn bound(&mut self, function: &Function, value: Value, to: Interval) {
        let known = self.interval(function, value);
        if known.meet(to) != known {
            self.bounds.insert(value, known.meet(to));
            self.intervals = FxHashMap::default();
        }
    }

    fn stated_bounds(&self, function: &Function, value: Value) -> Interval {
        self.bounds.get(value).copied().unwrap_or(Interval::of(function.ty(value)))
    }

    /// The range of an integer or a `Bool`.
    pub fn interval(&mut self, function: &Function, value: Value) -> Interval {
        if let Some(int) = function.as_int(value) {
            return Interval::point(int);
        }
        if let Some(&known) = self.intervals.get(&value) {
            return known;
        }
        let mut interval = self.stated_bounds(function, value);
        if self.depth < DEPTH {
            self.depth += 1;
            let derived = self.derive(function, value).filter(|of| of.fits(function.ty(value)));
            self.depth -= 1;
            interval = derived.map_or(interval, |derived| interval.meet(derived));
            self.intervals.insert(value, interval);
        }
        interval
    }

    fn derive(&mut self, function: &Function, value: Value) -> Option<Interval> {
        let ty = Some(function.ty(value)).filter(|ty| ty.is_integer())?;
        match function.node(value) {
            Node::Binary(BinaryOp::Add | BinaryOp::Sub, ..) | Node::Unary(UnaryOp::Neg, _) => {
                Some(self.form_interval(function, &Linear::of(function, value)))
            }
            Node::Binary(op, a, b) => {
                self.interval(function, a).apply(op, self.interval(function, b), ty)
            }
            Node::Unary(UnaryOp::Popcount | UnaryOp::Clz | UnaryOp::Ctz, _) => {
                Some(Interval::new(0, ty.bits().into()))
            }
            Node::Unary(UnaryOp::Abs, a) => {
                let of = self.interval(function, a);
                Some(Interval::new(of.lo.max(0), of.hi.max(-of.lo)))
            }
            Node::Select(_, a, b) => {
                Some(self.interval(function, a).hull(self.interval(function, b)))
            }
            Node::Convert(a) if !function.ty(a).is_float() => Some(self.interval(function, a)),
            Node::Leaf(Leaf::Misalignment(_)) => Some(Interval::new(0, 15)),
            Node::Leaf(_) => Some(Interval::new(0, RANGE_LIMIT.into())),
            _ => None,
        }
    }

    pub fn form_interval(&mut self, function: &Function, form: &Linear) -> Interval {
        // Far outside every type, yet far from saturating, so that no sum can come back inside.
        const HUGE: i128 = 1 << 110;
        let mut sum = Interval::point(form.constant);
        for &(atom, coefficient) in &form.terms {
            let term = self.interval(function, atom).times(Interval::point(coefficient));
            if !term.within(Interval::new(-HUGE, HUGE)) {
                return Interval::new(-HUGE, HUGE);
            }
            sum = sum.plus(term);
        }
        sum
    }

    /// A form whose value, without wrapping, is that of the integer `value`.
    pub fn exact(&mut self, function: &Function, value: Value) -> Linear {
        if let Some(int) = function.as_int(value) {
            return Linear::constant(int);
        }
        let modular = Linear::of(function, value);
        if !modular.is_modest() || function.ty(value) == Type::Bool || self.depth >= DEPTH {
            return Linear::atom(value);
        }
        let mut form = Linear::constant(modular.constant);
        for &(atom, coefficient) in &modular.terms {
            let part = match function.node(atom) {
                Node::Convert(source) if function.ty(source).is_integer() => {
                    self.depth += 3;
                    let part = self.exact(function, source);
                    self.depth -= 3;
                    part
                }
                _ => Linear::atom(atom),
            };
            form = form.plus(coefficient, &part);
        }
        // The two differ by a multiple of the modulus, which is zero if no other is in reach.
        let modulus = 1 << function.ty(value).bits();
        let stated = self.stated_bounds(function, value);
        let reach = Interval::new(stated.hi - modulus + 1, stated.lo + modulus - 1);
        let is_exact = form.is_modest() && self.form_interval(function, &form).within(reach);
        if is_exact { form } else { Linear::atom(value) }
    }
}

//! Variables in SSA form, and the branches that merge them.

use std::collections::BTreeMap;
use std::mem;

use super::either::Either;
use super::prelude::*;
use super::untyped::{Kind, Operation};

/// The present value of each variable of every open frame, by slot.
#[derive(Default)]
pub struct Variables<'a> {
    values: Vec<Val<'a>>,
    /// What each assignment replaced, so that a branch costs only as much as it assigns.
    trail: Vec<(usize, Val<'a>)>,
}

impl<'a> Variables<'a> {
    pub fn count(&self) -> usize {
        self.values.len()
    }

    pub fn add(&mut self, val: Val<'a>) -> usize {
        self.values.push(val);
        self.values.len() - 1
    }

    pub fn truncate(&mut self, count: usize) {
        self.values.truncate(count);
    }

    pub fn get(&self, slot: usize) -> &Val<'a> {
        &self.values[slot]
    }

    pub fn set(&mut self, slot: usize, val: Val<'a>) {
        self.trail.push((slot, mem::replace(&mut self.values[slot], val)));
    }

    /// Undoes the assignments since the trail had `length`, and returns their last values.
    fn rewind(&mut self, length: usize) -> BTreeMap<usize, Val<'a>> {
        let mut changes = BTreeMap::new();
        for (slot, old) in self.trail.drain(length..).rev() {
            if let Some(val) = self.values.get_mut(slot) {
                changes.entry(slot).or_insert(mem::replace(val, old));
            }
        }
        changes
    }
}

/// Code that has been walked, but whose statements and assignments have not taken effect.
pub struct Arm<'a, T> {
    pub stmts: Vec<Stmt>,
    pub changes: BTreeMap<usize, Val<'a>>,
    pub result: T,
}

/// An `If` in the making.
struct Join {
    condition: Value,
    /// Values below this index were there before the branch.
    older: usize,
    /// Whether both sides may be computed, and one selected.
    speculate: bool,
    yields: [Vec<Value>; 2],
    results: Vec<Value>,
}

impl Join {
    /// The value that is one of `sides`, by the condition. A side that is none does not matter.
    fn value(&mut self, function: &mut Function, sides: [Option<Value>; 2]) -> Value {
        let either = sides[0].or(sides[1]).expect("one side has a value");
        let [a, b] = sides.map(|side| side.unwrap_or(either));
        let is_ready = |value: Value| {
            self.speculate || value.index() < self.older || function.as_const(value).is_some()
        };
        if let Some(condition) = function.as_const(self.condition) {
            let taken = sides[usize::from(!condition.as_bool())];
            taken.unwrap_or_else(|| function.zero(function.ty(either)))
        } else if function.is_false(a) && function.is_true(b) {
            function.not(self.condition)
        } else if sides[0] == sides[1] || (is_ready(a) && is_ready(b)) {
            function.select(self.condition, a, b)
        } else {
            let ty = function.ty(either);
            for (yields, side) in self.yields.iter_mut().zip(sides) {
                yields.push(side.unwrap_or_else(|| function.zero(ty)));
            }
            *self.results.push_mut(function.bind(ty))
        }
    }

    /// Both sides have one type, unless one is a function's result that is not yet set.
    fn val<'a>(
        &mut self,
        function: &mut Function,
        a: &Val<'a>,
        b: &Val<'a>,
        span: Span,
    ) -> Val<'a> {
        let mut value = |sides| self.value(function, sides);
        match (a, b) {
            (Val::Nothing, _) => b.map(&mut |b| value([None, Some(b)])),
            (_, Val::Nothing) => a.map(&mut |a| value([Some(a), None])),
            (Val::Scalar(a), Val::Scalar(b)) => Val::Scalar(value([Some(*a), Some(*b)])),
            (Val::Untyped(_), _) => {
                let a = a.map(&mut |a| value([Some(a), None]));
                let b = b.map(&mut |b| value([None, Some(b)]));
                let operands = [Val::Scalar(self.condition), a, b].map(|val| val.at(span));
                Val::pending(Operation::Choice, Kind::Any, operands.to_vec(), span)
            }
            (Val::View(_) | Val::Either(_), _) if !a.is_in_array_of(b) => {
                let a = a.map_views(&mut |a| value([Some(a), None]));
                let b = b.map_views(&mut |b| value([None, Some(b)]));
                Val::Either(Rc::new(Either { condition: self.condition, sides: [a, b] }))
            }
            (Val::View(a), Val::View(b)) => {
                let shape = a.shape.iter().zip(&*b.shape).map(|(&a, &b)| value([Some(a), Some(b)]));
                let (shape, zero) = (shape.collect(), function.int(0));
                let origin = self.value(function, [a, b].map(|view| view.origin.or(Some(zero))));
                let stricter = if a.handle.guard().is_some() { a } else { b };
                Val::View(View { origin: Some(origin), shape, ..stricter.clone() })
            }
            _ => {
                let pairs = a.parts().iter().zip(b.parts());
                a.with_parts(pairs.map(|(a, b)| self.val(function, a, b, span)).collect())
            }
        }
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn emitting_into<T>(
        &mut self,
        stmts: &mut Vec<Stmt>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let site = self.code.function.site;
        mem::swap(stmts, &mut self.code.stmts);
        let result = work(self);
        mem::swap(stmts, &mut self.code.stmts);
        self.code.function.site = site;
        result
    }

    /// Walks code aside. It is `dead` if it is known never to run.
    pub(super) fn arm<T>(&mut self, dead: bool, work: impl FnOnce(&mut Self) -> T) -> Arm<'a, T> {
        let (trail, was_dead) = (self.code.variables.trail.len(), self.code.dead);
        self.code.dead |= dead;
        let mut stmts = Vec::new();
        let result = self.emitting_into(&mut stmts, |this| this.scoped(work));
        self.code.dead = was_dead;
        let changes = self.code.variables.rewind(trail);
        self.budget.spend(changes.len());
        Arm { stmts, changes, result }
    }

    /// The same for code under a condition, where it may be known whether it `runs`.
    pub(super) fn optional_arm<T>(
        &mut self,
        runs: Option<bool>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Arm<'a, T> {
        let outer = self.code.conditional;
        self.code.conditional |= runs.is_none();
        let arm = self.arm(runs == Some(false), work);
        self.code.conditional = outer;
        arm
    }

    /// The value of a condition, and whether it names a generic parameter.
    pub(super) fn condition(&mut self, expr: &'a Expr) -> (Value, bool) {
        let reads = self.generic_reads;
        match self.operand(expr).and_then(|operand| self.scalar(&operand, Type::Bool)) {
            Ok(value) => (value, self.generic_reads != reads),
            Err(Reported) => (self.ir().bind(Type::Bool), false),
        }
    }

    /// Runs one of two pieces of code, and gives its value. If the condition is a constant and
    /// `generic`, the other is not even checked.
    pub(super) fn choose(
        &mut self,
        condition: Value,
        generic: bool,
        span: Span,
        then: impl FnOnce(&mut Self) -> Outcome<Operand<'a>>,
        otherwise: impl FnOnce(&mut Self) -> Outcome<Operand<'a>>,
    ) -> Outcome<Val<'a>> {
        self.branch(condition, generic, true, span, then, otherwise)
    }

    /// The same for statements, which stay in an `If` even if they only compute.
    pub(super) fn if_else(
        &mut self,
        condition: Value,
        generic: bool,
        span: Span,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let then = |this: &mut Self| {
            then(this);
            Ok(Val::Nothing.at(span))
        };
        let otherwise = |this: &mut Self| {
            otherwise(this);
            Ok(Val::Nothing.at(span))
        };
        let _ = self.branch(condition, generic, false, span, then, otherwise);
    }

    fn branch(
        &mut self,
        condition: Value,
        generic: bool,
        speculate: bool,
        span: Span,
        then: impl FnOnce(&mut Self) -> Outcome<Operand<'a>>,
        otherwise: impl FnOnce(&mut Self) -> Outcome<Operand<'a>>,
    ) -> Outcome<Val<'a>> {
        let known = self.ir().as_const(condition).map(Const::as_bool);
        // The library's dead code is known to be right, and the type of a statement is none.
        if let Some(holds) = known.filter(|_| generic || (self.in_library() && !speculate)) {
            self.frame_mut().specialised = true;
            if !self.in_library() {
                let owner = self.code.frames.iter().filter_map(|frame| frame.routine);
                self.usage.specialised.extend(owner.map(|routine| routine.name.span));
            }
            return Ok(if holds { then(self) } else { otherwise(self) }?.val);
        }
        let older = self.ir().value_count();
        let mut arms = [
            self.optional_arm(known, then),
            self.optional_arm(known.map(|holds| !holds), otherwise),
        ];
        let [a, b] = arms.each_ref().map(|arm| arm.result.clone());
        let mut stmts = arms.each_mut().map(|arm| mem::take(&mut arm.stmts));
        let sides = a.and_then(|a| self.align(&mut stmts, known, [&a, &b?]));

        self.at(span);
        let speculate = speculate && stmts.iter().all(Vec::is_empty);
        let yields = Default::default();
        let mut join = Join { condition, older, speculate, yields, results: Vec::new() };
        let Self { code: super::Draft { function, variables, .. }, .. } = self;
        let result = sides.map(|[a, b]| match known {
            Some(holds) if a.kind() == b.kind() => {
                if holds {
                    a
                } else {
                    b
                }
            }
            _ => join.val(function, &a, &b, span),
        });
        let slots: std::collections::BTreeSet<_> =
            arms.iter().flat_map(|arm| arm.changes.keys()).collect();
        for &slot in slots {
            let [a, b] =
                arms.each_ref().map(|arm| arm.changes.get(&slot).unwrap_or(variables.get(slot)));
            let merged = join.val(function, a, b, span);
            variables.set(slot, merged);
        }
        self.finish(join, stmts);
        result
    }

    fn finish(&mut self, join: Join, [then, otherwise]: [Vec<Stmt>; 2]) {
        let Join { condition, yields: [then_yields, other_yields], results, .. } = join;
        if let Some(known) = self.ir().as_const(condition) {
            self.code.stmts.extend(if known.as_bool() { then } else { otherwise });
        } else if !(then.is_empty() && otherwise.is_empty() && results.is_empty()) {
            let then = Block { stmts: then, yields: then_yields };
            let otherwise = Block { stmts: otherwise, yields: other_yields };
            let op = Op::If(If { condition, then, otherwise, versioned: false });
            self.code.stmts.push(Stmt { op, results, site: self.code.function.site });
        }
    }

    /// Brings the two sides of an `if` expression to one type, each in its own block.
    fn align(
        &mut self,
        stmts: &mut [Vec<Stmt>; 2],
        known: Option<bool>,
        sides: [&Operand<'a>; 2],
    ) -> Outcome<[Val<'a>; 2]> {
        const WHAT: &str = "an `if`";
        let as_they_are = || Ok(sides.map(|side| side.val.clone()));
        match sides.map(|side| &side.val) {
            [Val::Nothing, Val::Nothing] | [Val::Untyped(_), Val::Untyped(_)] => as_they_are(),
            [Val::Scalar(_) | Val::Untyped(_), Val::Scalar(_) | Val::Untyped(_)] => {
                let ty = self.meeting_type(&sides, WHAT)?;
                let [a, b] = [0, 1].map(|at| {
                    self.emitting_into(&mut stmts[at], |this| this.scalar(sides[at], ty))
                });
                Ok([a?, b?].map(Val::Scalar))
            }
            [Val::Struct(a, _), Val::Struct(b, _)] if std::sync::Arc::ptr_eq(a, b) => as_they_are(),
            [Val::Tuple(a), Val::Tuple(b)] if a.len() == b.len() => {
                let mut items = [Vec::new(), Vec::new()];
                for at in 0..a.len() {
                    let pair = sides.map(|side| side.val.parts()[at].clone().at(side.span));
                    let [a, b] = self.align(stmts, known, pair.each_ref())?;
                    items[0].push(a);
                    items[1].push(b);
                }
                Ok(items.map(|items| Val::Tuple(items.into())))
            }
            [first, second]
                if let (Some(a), Some(b)) = (first.first_view(), second.first_view())
                    && a.element == b.element
                    && a.shape.len() == b.shape.len() =>
            {
                // A choice between choices can double in size with each `let`.
                self.budget.spend(first.size() + second.size());
                let on_host = matches!(self.code.context, Context::Host | Context::Unknown);
                if first.is_in_array_of(second) || known.is_some() || on_host {
                    return as_they_are();
                }
                let title =
                    "outside a pipeline, an `if` can only choose between views of one array";
                self.fail(
                    Diagnostic::error(codes::TYPE_MISMATCH, title)
                        .label(sides[1].span, format!("this is in `{}`", b.handle.name.text))
                        .label(sides[0].span, format!("this is in `{}`", a.handle.name.text))
                        .help("choose between their elements, or make them two rows of one array"),
                )
            }
            _ => Err(self.clash(sides, WHAT)),
        }
    }
}

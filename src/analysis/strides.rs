//! The values that a loop carries and changes by the same amount in each round.

use rustc_hash::FxHashMap;

use super::linear::Linear;
use crate::ir::*;

pub struct Counter {
    /// Among the loop's parameters.
    pub position: usize,
    /// What each round but the last adds, modulo the type's width. It is known before the loop.
    pub stride: Linear,
}

/// A round starts only if the parameter at `guard` is true. The loop must be fresh from the
/// simplifier, and `first` the first value that it binds.
pub fn counters(
    function: &Function,
    first: Value,
    params: &[Value],
    guard: Option<usize>,
    body: &Block,
) -> Vec<Counter> {
    let mut path = Path { function, branches: FxHashMap::default(), truths: FxHashMap::default() };
    if let Some(guard) = guard {
        body.walk(&mut |stmt| {
            if let Op::If(branch) = &stmt.op {
                path.branches
                    .extend(stmt.results.iter().zip(0..).map(|(&of, at)| (of, (branch, at))));
            }
        });
        path.assume(body.yields[guard], true);
    }
    let counter = |(position, &param): (usize, &Value)| {
        let ty = Some(function.ty(param)).filter(|ty| ty.is_integer())?;
        let next = Linear::of(function, path.resolve(body.yields[position]));
        let stride = next.minus(&Linear::atom(param)).wrapped(ty);
        let is_fixed = stride.atoms().all(|atom| function.predates(atom, first.index()));
        (is_fixed && stride != Linear::default()).then_some(Counter { position, stride })
    };
    params.iter().enumerate().filter_map(counter).collect()
}

/// The way through a round that does not leave the loop.
struct Path<'a> {
    function: &'a Function,
    /// Which result of which branch a value is.
    branches: FxHashMap<Value, (&'a If, usize)>,
    truths: FxHashMap<Value, bool>,
}

impl Path<'_> {
    /// A condition, and what `value` is if that holds and if not.
    fn choice(&self, value: Value) -> Option<(Value, [Value; 2])> {
        match self.function.node(value) {
            Node::Select(condition, a, b) => Some((condition, [a, b])),
            _ => self.branches.get(&value).map(|&(branch, at)| {
                (branch.condition, [branch.then.yields[at], branch.otherwise.yields[at]])
            }),
        }
    }

    fn assume(&mut self, condition: Value, truth: bool) {
        if self.truths.insert(condition, truth).is_some() {
            return;
        }
        let function = self.function;
        let is_ruled_out = |side| function.as_const(side) == Some(Const::bool(!truth));
        match (function.node(condition), self.choice(condition)) {
            (Node::Unary(UnaryOp::Not, inner), _) => self.assume(inner, !truth),
            (Node::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b), _)
                if truth == (op == BinaryOp::And) =>
            {
                [a, b].into_iter().for_each(|part| self.assume(part, truth))
            }
            (_, Some((test, [a, b]))) if is_ruled_out(a) || is_ruled_out(b) => {
                self.assume(test, is_ruled_out(b));
                self.assume(if is_ruled_out(b) { a } else { b }, truth);
            }
            _ => {}
        }
    }

    fn resolve(&self, mut value: Value) -> Value {
        while let Some((condition, [a, b])) = self.choice(value)
            && let Some(&truth) = self.truths.get(&condition)
        {
            value = if truth { a } else { b };
        }
        value
    }
}

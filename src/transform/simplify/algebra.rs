//! Identities of logic, selection, conversion and floats. All keep every bit of the result.

use super::Simplifier;
use crate::analysis::floats::keeps_clear_of_zero;
use crate::analysis::linear::Linear;
use crate::ir::*;

impl Simplifier<'_> {
    /// The simplest value that equals `node`, whose operands are simplified already.
    pub(super) fn make(&mut self, node: Node, ty: Type) -> Value {
        let node = match node {
            Node::Binary(op, a, b) if op.commutes() && self.rank(a) > self.rank(b) => {
                Node::Binary(op, b, a)
            }
            _ => node,
        };
        let value = self.function.intern(node, ty);
        if self.function.node(value) != node {
            return value;
        }
        let simpler = match node {
            Node::Select(condition, a, b) => self.selection(condition, a, b),
            Node::Convert(source) => self.conversion(source, ty),
            Node::AnyLane(vote) => self.is_same_in_all_lanes(vote).then_some(vote),
            _ if ty == Type::Bool => self.logic(node),
            _ if ty.is_float() => self.float_identity(node),
            _ => self.integer_identity(value),
        };
        self.settle(simpler.unwrap_or(value))
    }

    /// The order of operands that commute: constants last.
    fn rank(&self, value: Value) -> (bool, Value) {
        (self.function.as_const(value).is_some(), value)
    }

    fn is_same_in_all_lanes(&mut self, value: Value) -> bool {
        matches!(self.function.node(value), Node::AnyLane(_) | Node::ReadLane(..))
    }

    /// A constant in place of `value`, if it can only have one value here.
    pub(super) fn settle(&mut self, value: Value) -> Value {
        let ty = self.function.ty(value);
        if self.function.as_const(value).is_some() {
            return value;
        }
        if let Some(column) = self.lanes.as_mut().and_then(|lanes| lanes.get(self.function, value))
        {
            return if column.iter().all(|&sample| sample == column[0]) {
                self.function.constant(column[0])
            } else if ty == Type::Bool {
                *self.lane_masks.entry(column).or_insert(value)
            } else {
                value
            };
        }
        if ty == Type::Bool {
            return self
                .facts
                .decide(self.function, value)
                .map_or(value, |truth| self.function.bool(truth));
        }
        match ty.is_integer().then(|| self.facts.interval(self.function, value)) {
            Some(range) if range.lo == range.hi => self.function.constant(Const::int(ty, range.lo)),
            _ => value,
        }
    }

    fn negated(&mut self, condition: Value) -> Value {
        self.make(Node::Unary(UnaryOp::Not, condition), Type::Bool)
    }

    fn logic(&mut self, node: Node) -> Option<Value> {
        let function = &*self.function;
        match node {
            Node::Unary(UnaryOp::Not, inner) => {
                let opposite = match function.node(inner) {
                    Node::Unary(UnaryOp::Not, condition) => return Some(condition),
                    Node::Compare(CompareOp::Eq, a, b) => Node::Compare(CompareOp::Ne, a, b),
                    Node::Compare(CompareOp::Ne, a, b) => Node::Compare(CompareOp::Eq, a, b),
                    Node::Compare(_, a, _) if function.ty(a).is_float() => return None,
                    Node::Compare(CompareOp::Lt, a, b) => Node::Compare(CompareOp::Le, b, a),
                    Node::Compare(CompareOp::Le, a, b) => Node::Compare(CompareOp::Lt, b, a),
                    Node::Binary(BinaryOp::Or, a, b) => {
                        Node::Binary(BinaryOp::And, self.negated(a), self.negated(b))
                    }
                    _ => return None,
                };
                Some(self.make(opposite, Type::Bool))
            }
            Node::Binary(BinaryOp::And | BinaryOp::Or, a, b) if a == b => Some(a),
            Node::Compare(op, a, b)
                if op != CompareOp::Below
                    && function.ty(a) == Type::I64
                    && function.as_const(b).is_none() =>
            {
                self.without_common_terms(op, a, b)
            }
            Node::Compare(op @ (CompareOp::Eq | CompareOp::Ne), a, b) => {
                let constant = function.as_int(b)?;
                let flag = match function.node(a) {
                    _ if function.ty(a) == Type::Bool => a,
                    Node::Convert(flag)
                        if function.ty(flag) == Type::Bool && matches!(constant, 0 | 1) =>
                    {
                        flag
                    }
                    _ => return None,
                };
                Some(if (constant == 1) == (op == CompareOp::Eq) {
                    flag
                } else {
                    self.negated(flag)
                })
            }
            _ => None,
        }
    }

    fn without_common_terms(&mut self, op: CompareOp, a: Value, b: Value) -> Option<Value> {
        let [a, b] = [a, b].map(|side| self.facts.exact(self.function, side));
        let (common, _) = a.partition(|atom, coefficient| b.coefficient(atom) == coefficient);
        if common.terms.is_empty() {
            return None;
        }
        let sides = [a, b].map(|side| side.minus(&common));
        let fits =
            sides.iter().all(|side| self.facts.form_interval(self.function, side).fits(Type::I64));
        fits.then(|| {
            let [a, b] = sides.map(|side| side.build(self.function, Type::I64));
            self.function.compare(op, a, b)
        })
    }

    fn selection(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        let function = &*self.function;
        let ty = function.ty(a);
        let simpler = match (function.node(condition), function.node(a), function.node(b)) {
            (Node::Unary(UnaryOp::Not, opposite), ..) => Node::Select(opposite, b, a),
            (_, Node::Select(inner, a, _), _) if inner == condition => {
                Node::Select(condition, a, b)
            }
            (_, _, Node::Select(inner, _, b)) if inner == condition => {
                Node::Select(condition, a, b)
            }
            (_, Node::Select(inner, a, same), _) if same == b => Node::Select(
                self.make(Node::Binary(BinaryOp::And, condition, inner), Type::Bool),
                a,
                b,
            ),
            (_, _, Node::Select(inner, same, b)) if same == a => Node::Select(
                self.make(Node::Binary(BinaryOp::Or, condition, inner), Type::Bool),
                a,
                b,
            ),
            _ if function.is_false(b) => Node::Binary(BinaryOp::And, condition, a),
            _ if function.is_true(a) => Node::Binary(BinaryOp::Or, condition, b),
            _ if function.is_false(a) => Node::Binary(BinaryOp::And, self.negated(condition), b),
            _ if function.is_true(b) => Node::Binary(BinaryOp::Or, self.negated(condition), a),
            (Node::Compare(CompareOp::Lt | CompareOp::Le, less, more), ..) if ty.is_integer() => {
                match (a, b) {
                    sides if sides == (less, more) => Node::Binary(BinaryOp::Min, a, b),
                    sides if sides == (more, less) => Node::Binary(BinaryOp::Max, a, b),
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(self.make(simpler, ty))
    }

    /// Index arithmetic that was written in a narrower type joins the `I64` sums around it.
    fn conversion(&mut self, source: Value, ty: Type) -> Option<Value> {
        if ty != Type::I64 || !self.function.ty(source).is_integer() {
            return None;
        }
        let form = self.facts.exact(self.function, source);
        (form != Linear::atom(source)).then(|| form.build(self.function, ty))
    }

    fn float_identity(&mut self, node: Node) -> Option<Value> {
        if let Node::Unary(UnaryOp::Rsqrt, operand) = node {
            let is_normal = keeps_clear_of_zero(self.function, operand);
            return (self.facts.decide(self.function, is_normal) == Some(true))
                .then(|| self.function.unary(UnaryOp::RsqrtOfNormal, operand));
        }
        let Node::Binary(BinaryOp::Div, dividend, divisor) = node else { return None };
        let divisor = self.function.as_const(divisor)?;
        let is_power_of_two = divisor.as_float().to_bits() << 12 == 0;
        let reciprocal = Const::float(divisor.ty(), divisor.as_float().recip());
        (is_power_of_two && reciprocal.as_float() * divisor.as_float() == 1.0).then(|| {
            let reciprocal = self.function.constant(reciprocal);
            self.function.binary(BinaryOp::Mul, dividend, reciprocal)
        })
    }
}

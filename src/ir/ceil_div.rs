//! The one form of the language's `ceil_div`, and its recogniser.

use super::*;

impl Function {
    /// The quotient of two integers, rounded up. It is right for all operands, and never wraps
    /// unless the division does: `a / b` and one more if the rest has the sign of `b`.
    pub fn ceil_div(&mut self, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        let zero = self.zero(ty);
        let quotient = self.binary(BinaryOp::Div, a, b);
        let rest = self.binary(BinaryOp::Rem, a, b);
        let mut more = self.compare(CompareOp::Lt, zero, rest);
        if ty.is_signed() {
            let positive = self.compare(CompareOp::Lt, zero, b);
            let negative_rest = self.compare(CompareOp::Lt, rest, zero);
            more = self.select(positive, more, negative_rest);
        }
        let more = self.convert(more, ty);
        self.binary(BinaryOp::Add, quotient, more)
    }

    /// The operands, if `value` was made by [`Function::ceil_div`].
    pub fn as_ceil_div(&self, value: Value) -> Option<(Value, Value)> {
        let Node::Binary(BinaryOp::Add, quotient, more) = self.node(value) else { return None };
        let Node::Binary(BinaryOp::Div, a, b) = self.node(quotient) else { return None };
        let Node::Convert(more) = self.node(more) else { return None };
        let is_zero = |value| self.as_int(value) == Some(0);
        let is_rest = |value| self.node(value) == Node::Binary(BinaryOp::Rem, a, b);
        let less = |value| match self.node(value) {
            Node::Compare(CompareOp::Lt, x, y) => Some((x, y)),
            _ => None,
        };
        let rest_above = |value| less(value).is_some_and(|(x, y)| is_zero(x) && is_rest(y));
        let rest_below = |value| less(value).is_some_and(|(x, y)| is_rest(x) && is_zero(y));
        let rounds_up = match (self.node(more), self.as_int(b)) {
            (Node::Select(positive, above, below), _) => {
                less(positive).is_some_and(|(x, y)| is_zero(x) && y == b)
                    && rest_above(above)
                    && rest_below(below)
            }
            (_, Some(..0)) => rest_below(more),
            (_, Some(_)) => rest_above(more),
            (_, None) => !self.ty(a).is_signed() && rest_above(more),
        };
        rounds_up.then_some((a, b))
    }
}

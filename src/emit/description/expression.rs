//! Sizes as text: integers, parameter names, `+ - * / %`, `min`, `max` and `ceil_div`.

use crate::emit::interface::{is_short, scalar_value};
use crate::ir::{BinaryOp, Function, Node, Param, ParamKind, Type, UnaryOp, Value};

pub struct Expressions<'a> {
    function: &'a Function,
    params: &'a [Param],
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Atom,
}

struct Text(String, Binding);

impl Text {
    fn integer(value: i128) -> Text {
        Text(value.to_string(), if value < 0 { Binding::Sum } else { Binding::Atom })
    }

    fn call(name: &str, a: Text, b: Text) -> Text {
        Text(format!("{name}({}, {})", a.0, b.0), Binding::Atom)
    }

    fn infix(self, sign: char, right: Text) -> Text {
        let binding = if matches!(sign, '+' | '-') { Binding::Sum } else { Binding::Product };
        let left = if self.1 < binding { format!("({})", self.0) } else { self.0 };
        let right = if right.1 <= binding { format!("({})", right.0) } else { right.0 };
        Text(format!("{left} {sign} {right}"), binding)
    }

    fn negated(self) -> Text {
        Text::integer(0).infix('-', self)
    }
}

impl<'a> Expressions<'a> {
    pub fn new(function: &'a Function, params: &'a [Param]) -> Expressions<'a> {
        Expressions { function, params }
    }

    /// None if any of the sizes needs more than the description's operations.
    pub fn texts(&self, sizes: &[Value]) -> Option<Vec<String>> {
        let text = |&size| is_short(self.function, size).then(|| self.text(size))?;
        sizes.iter().map(|size| Some(text(size)?.0)).collect()
    }

    fn param(&self, value: Value) -> Option<&Param> {
        self.params.iter().find(|param| scalar_value(param) == Some(value))
    }

    fn text(&self, value: Value) -> Option<Text> {
        let function = self.function;
        if !function.ty(value).is_integer() {
            return None;
        }
        if let Some((a, b)) = function.as_ceil_div(value) {
            return Some(Text::call("ceil_div", self.text(a)?, self.text(b)?));
        }
        match function.node(value) {
            Node::Const(constant) => Some(Text::integer(constant.as_int())),
            Node::Bound => Some(Text(self.param(value)?.name.clone(), Binding::Atom)),
            Node::Convert(a) if keeps_sizes(function.ty(a), function.ty(value)) => self.text(a),
            Node::Unary(UnaryOp::Neg, a) => Some(self.text(a)?.negated()),
            Node::Unary(UnaryOp::Abs, a) => {
                Some(Text::call("max", self.text(a)?, self.text(a)?.negated()))
            }
            Node::Binary(op, a, b) => self.binary(op, a, b),
            _ => None,
        }
    }

    /// Also undoes the optimiser's forms of subtraction, multiplication and division.
    fn binary(&self, op: BinaryOp, a: Value, b: Value) -> Option<Text> {
        let (left, right) = (self.text(a)?, self.text(b)?);
        let bits = self.function.ty(a).bits();
        // The text is of exact numbers, so it cannot say what wraps at everyday sizes.
        let is_unsigned = !self.function.ty(a).is_signed();
        if matches!(op, BinaryOp::Add | BinaryOp::Mul | BinaryOp::Shl) && bits < 32
            || op == BinaryOp::Sub && (bits < 32 || bits == 32 && is_unsigned)
        {
            return None;
        }
        let power = |count: i128| Text::integer(1 << count.rem_euclid(bits.into()));
        Some(match (op, self.function.as_int(b)) {
            (BinaryOp::Add, Some(constant @ ..0)) => left.infix('-', Text::integer(-constant)),
            (BinaryOp::Add, _) => left.infix('+', right),
            (BinaryOp::Sub, _) => left.infix('-', right),
            (BinaryOp::Mul, _) => left.infix('*', right),
            (BinaryOp::Div, _) => left.infix('/', right),
            (BinaryOp::Rem, _) => left.infix('%', right),
            (BinaryOp::Min, _) => Text::call("min", left, right),
            (BinaryOp::Max, _) => Text::call("max", left, right),
            (BinaryOp::Shl, Some(count)) => left.infix('*', power(count)),
            (BinaryOp::Shr, Some(count)) if self.is_natural(a) => left.infix('/', power(count)),
            // A shift rounds down, where `/` would round toward zero.
            (BinaryOp::Shr, Some(count)) => {
                Text::call("ceil_div", left.negated(), power(count)).negated()
            }
            (BinaryOp::And, Some(mask @ 0..)) if mask & (mask + 1) == 0 && self.is_natural(a) => {
                left.infix('%', Text::integer(mask + 1))
            }
            _ => return None,
        })
    }

    /// Whether the value is plainly not negative.
    fn is_natural(&self, value: Value) -> bool {
        use BinaryOp::*;
        match self.function.node(value) {
            _ if !self.function.ty(value).is_signed() => true,
            Node::Const(constant) => constant.as_int() >= 0,
            Node::Bound => {
                self.param(value).is_some_and(|param| matches!(param.kind, ParamKind::Extent(_)))
            }
            Node::Convert(a) | Node::Binary(Shl | Shr | Rem, a, _) => self.is_natural(a),
            Node::Binary(Add | Mul | Div | Min, a, b) => self.is_natural(a) && self.is_natural(b),
            Node::Binary(Max | And, a, b) => self.is_natural(a) || self.is_natural(b),
            _ => false,
        }
    }
}

/// Whether a conversion keeps the value of every valid size.
fn keeps_sizes(from: Type, to: Type) -> bool {
    let ((from_least, from_most), (to_least, to_most)) = (from.limits(), to.limits());
    to == Type::I64 || (to_least <= from_least && from_most <= to_most)
}

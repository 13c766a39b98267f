//! Lower bounds on floats.

use crate::ir::*;

const DEPTH: u32 = 16;

/// A condition under which the `F32` `value` is NaN or at least the smallest normal number. For a
/// sum of squares and one more term, as in `rsqrt(x * x + epsilon)`, it is about that term alone.
pub fn keeps_clear_of_zero(function: &mut Function, mut value: Value) -> Value {
    for _ in 0..DEPTH {
        value = match function.node(value) {
            Node::Fma(a, b, rest) if a == b => rest,
            Node::Binary(BinaryOp::Add, a, rest) if is_never_negative(function, a, DEPTH) => rest,
            Node::Binary(BinaryOp::Add, rest, b) if is_never_negative(function, b, DEPTH) => rest,
            _ => break,
        };
    }
    let smallest = function.constant(Const::float(Type::F32, f32::MIN_POSITIVE.into()));
    function.compare(CompareOp::Le, smallest, value)
}

fn is_never_negative(function: &Function, value: Value, depth: u32) -> bool {
    let Some(depth) = depth.checked_sub(1) else { return false };
    match function.node(value) {
        Node::Binary(BinaryOp::Mul, a, b) => a == b,
        Node::Fma(a, b, rest) => a == b && is_never_negative(function, rest, depth),
        Node::Binary(BinaryOp::Add, a, b) => {
            [a, b].into_iter().all(|term| is_never_negative(function, term, depth / 2))
        }
        node => matches!(node, Node::Unary(UnaryOp::Abs, _)),
    }
}

//! What each scalar operation computes: the one definition that constants, folding and the
//! interpreter share.

use super::*;

/// The value of `node`, if `operand` knows all of its operands and every target gives one result.
pub fn fold(
    node: Node,
    ty: Type,
    mut operand: impl FnMut(Value) -> Option<Const>,
) -> Option<Const> {
    Some(match node {
        Node::Const(constant) => constant,
        Node::Unary(op, a) => unary(op, operand(a)?),
        Node::Binary(op, a, b) => binary(op, operand(a)?, operand(b)?),
        Node::Compare(op, a, b) => Const::bool(compare(op, operand(a)?, operand(b)?)),
        Node::Fma(a, b, c) => fma(operand(a)?, operand(b)?, operand(c)?),
        Node::Select(c, a, b) => {
            let taken = if operand(c)?.as_bool() { a } else { b };
            operand(taken)?
        }
        Node::Convert(a) => convert(operand(a)?, ty),
        Node::Bitcast(a) => Const::from_bits(ty, operand(a)?.bits()),
        Node::AnyLane(a) | Node::ReadLane(a, _) => operand(a)?,
        Node::Bound | Node::Leaf(_) | Node::LaneBits(_) | Node::Permute(..) => return None,
    })
}

/// The value of a whole expression, if `bound` knows the bound values in it.
pub fn expression(
    function: &Function,
    value: Value,
    bound: &impl Fn(Value) -> Option<Const>,
) -> Option<Const> {
    match function.node(value) {
        Node::Bound => bound(value),
        node => fold(node, function.ty(value), |operand| expression(function, operand, bound)),
    }
}

fn sign_bit(ty: Type) -> u64 {
    1 << (ty.bits() - 1)
}

pub fn unary(op: UnaryOp, a: Const) -> Const {
    let ty = a.ty();
    let float = |function: fn(f64) -> f64| Const::float(ty, function(a.as_float()));
    match op {
        UnaryOp::Neg if ty.is_float() => Const::from_bits(ty, a.bits() ^ sign_bit(ty)),
        UnaryOp::Abs if ty.is_float() => Const::from_bits(ty, a.bits() & !sign_bit(ty)),
        UnaryOp::Neg => Const::int(ty, -a.as_int()),
        UnaryOp::Abs => Const::int(ty, a.as_int().abs()),
        UnaryOp::Not => Const::from_bits(ty, !a.bits()),
        UnaryOp::Popcount => Const::int(ty, a.bits().count_ones().into()),
        UnaryOp::Clz => Const::int(ty, (a.bits().leading_zeros() - (64 - ty.bits())).into()),
        UnaryOp::Ctz => Const::int(ty, a.bits().trailing_zeros().min(ty.bits()).into()),
        UnaryOp::Sqrt | UnaryOp::Approximate(Approximation::Sqrt) => float(f64::sqrt),
        UnaryOp::Floor => float(f64::floor),
        UnaryOp::Ceil => float(f64::ceil),
        UnaryOp::Trunc => float(f64::trunc),
        UnaryOp::Round => float(f64::round_ties_even),
        UnaryOp::Rsqrt | UnaryOp::RsqrtOfNormal | UnaryOp::Approximate(Approximation::Rsqrt) => {
            float(|x| x.sqrt().recip())
        }
        UnaryOp::Approximate(Approximation::Exp2) => float(f64::exp2),
        UnaryOp::Approximate(Approximation::Log2) => float(f64::log2),
        UnaryOp::Approximate(Approximation::Sin) => float(f64::sin),
        UnaryOp::Approximate(Approximation::Cos) => float(f64::cos),
        UnaryOp::Approximate(Approximation::Tanh) => float(f64::tanh),
        UnaryOp::Approximate(Approximation::Reciprocal) => float(f64::recip),
    }
}

pub fn binary(op: BinaryOp, a: Const, b: Const) -> Const {
    let ty = a.ty();
    if ty.is_float() {
        return float_binary(op, a, b);
    }
    let (x, y) = (a.as_int(), b.as_int());
    let count = b.bits() % u64::from(ty.bits());
    let divisor = if y == 0 { 1 } else { y };
    let exact = match op {
        BinaryOp::Add => x + y,
        BinaryOp::Sub => x - y,
        BinaryOp::Mul => x.wrapping_mul(y),
        BinaryOp::Div => x / divisor,
        BinaryOp::Rem => x % divisor,
        BinaryOp::And => x & y,
        BinaryOp::Or => x | y,
        BinaryOp::Xor => x ^ y,
        BinaryOp::Shl => x << count,
        BinaryOp::Shr => x >> count,
        BinaryOp::Min => x.min(y),
        BinaryOp::Max => x.max(y),
        BinaryOp::MulHi => x.wrapping_mul(y) >> ty.bits(),
        BinaryOp::CopySign => unreachable!("copysign of integers"),
    };
    Const::int(ty, exact)
}

/// An `f64` has over twice the digits of an `f32`, so rounding through it changes nothing here.
fn float_binary(op: BinaryOp, a: Const, b: Const) -> Const {
    let (ty, x, y) = (a.ty(), a.as_float(), b.as_float());
    match op {
        BinaryOp::Add => Const::float(ty, x + y),
        BinaryOp::Sub => Const::float(ty, x - y),
        BinaryOp::Mul => Const::float(ty, x * y),
        BinaryOp::Div => Const::float(ty, x / y),
        BinaryOp::Min | BinaryOp::Max if x.is_nan() => b,
        BinaryOp::Min | BinaryOp::Max if y.is_nan() => a,
        BinaryOp::Min | BinaryOp::Max => {
            if x.total_cmp(&y).is_lt() == (op == BinaryOp::Min) {
                a
            } else {
                b
            }
        }
        BinaryOp::CopySign => {
            Const::from_bits(ty, a.bits() & !sign_bit(ty) | b.bits() & sign_bit(ty))
        }
        _ => unreachable!("{op:?} of floats"),
    }
}

pub fn compare(op: CompareOp, a: Const, b: Const) -> bool {
    let order = if op == CompareOp::Below {
        a.bits().partial_cmp(&b.bits())
    } else if a.ty().is_float() {
        a.as_float().partial_cmp(&b.as_float())
    } else {
        a.as_int().partial_cmp(&b.as_int())
    };
    order.map_or(op == CompareOp::Ne, |order| match op {
        CompareOp::Eq => order.is_eq(),
        CompareOp::Ne => order.is_ne(),
        CompareOp::Lt | CompareOp::Below => order.is_lt(),
        CompareOp::Le => order.is_le(),
    })
}

pub fn fma(a: Const, b: Const, c: Const) -> Const {
    let [x, y, z] = [a, b, c].map(Const::as_float);
    let fused = match a.ty() {
        Type::F32 => (x as f32).mul_add(y as f32, z as f32).into(),
        _ => x.mul_add(y, z),
    };
    Const::float(a.ty(), fused)
}

pub fn convert(a: Const, to: Type) -> Const {
    match (a.ty().is_float(), to.is_float()) {
        (false, false) => Const::int(to, a.as_int()),
        (true, true) => Const::float(to, a.as_float()),
        (true, false) => Const::int(to, (a.as_float() as i128).clamp(to.limits().0, to.limits().1)),
        (false, true) if to == Type::F64 => Const::float(to, a.as_int() as f64),
        (false, true) => {
            // Digits that an f64 has no room for survive as one sticky bit, so only the last step rounds.
            let size = a.as_int().unsigned_abs();
            let sticky = if size >> 53 == 0 {
                size
            } else {
                size & !0x7ff | u128::from(size & 0x7ff != 0) << 11
            };
            Const::float(to, (sticky as f64).copysign(a.as_int() as f64))
        }
    }
}

/// What a cell that held `old` holds after an atomic operation.
pub fn atomic(op: AtomicOp, old: Const, operands: &[Const]) -> Const {
    match op {
        AtomicOp::Load => old,
        AtomicOp::Store | AtomicOp::Exchange => operands[0],
        AtomicOp::CompareExchange if old == operands[0] => operands[1],
        AtomicOp::CompareExchange => old,
        _ => binary(op.as_binary().expect("the rest are arithmetic"), old, operands[0]),
    }
}

impl AtomicOp {
    /// The operation that combines the old value with the operand.
    pub fn as_binary(self) -> Option<BinaryOp> {
        Some(match self {
            AtomicOp::Add => BinaryOp::Add,
            AtomicOp::Sub => BinaryOp::Sub,
            AtomicOp::Min => BinaryOp::Min,
            AtomicOp::Max => BinaryOp::Max,
            AtomicOp::And => BinaryOp::And,
            AtomicOp::Or => BinaryOp::Or,
            AtomicOp::Xor => BinaryOp::Xor,
            _ => return None,
        })
    }
}

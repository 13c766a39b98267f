//! The pure operations, to the bit as [`crate::ir::eval`] defines them, for every target.
//!
//! Operands are all scalars or all vectors. Nothing here traps, is poison or needs the C library.

mod convert;
mod hardware;

use super::builder::{Builder, FloatTest, IntTest, Val};
use crate::ir::{BinaryOp, CompareOp, Const, Type, UnaryOp};
use crate::target::Isa;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Processor {
    Cpu(Isa),
    Gpu,
}

#[derive(Clone, Copy)]
pub struct Arithmetic<'a, 'c> {
    pub b: &'a Builder<'c>,
    pub processor: Processor,
}

impl<'c> Arithmetic<'_, 'c> {
    pub fn constant(self, constant: Const) -> Val<'c> {
        let (b, ty) = (self.b, constant.ty());
        match ty {
            Type::F32 | Type::F64 if !constant.as_float().is_nan() => {
                b.float_of(b.ty(ty), constant.as_float())
            }
            _ => b.bitcast(b.int(ty.bits(), constant.bits() as i64), b.ty(ty)),
        }
    }

    pub fn unary(self, op: UnaryOp, ty: Type, x: Val<'c>) -> Val<'c> {
        let b = self.b;
        let never_poison = |name| b.math(name, &[x, b.int(1, 0)]);
        match op {
            UnaryOp::Neg if ty.is_float() => b.arith("arith.negf", &[x]),
            UnaryOp::Neg => b.sub(b.int_like(x, 0), x),
            UnaryOp::Not => b.not(x),
            UnaryOp::Abs if ty.is_float() => b.math("llvm.fabs", &[x]),
            UnaryOp::Abs if ty.is_signed() => never_poison("llvm.abs"),
            UnaryOp::Abs => x,
            UnaryOp::Popcount => b.math("llvm.ctpop", &[x]),
            UnaryOp::Clz => never_poison("llvm.ctlz"),
            UnaryOp::Ctz => b.trailing_zeros(x),
            UnaryOp::Sqrt => b.math("llvm.sqrt", &[x]),
            UnaryOp::Floor => b.math("llvm.floor", &[x]),
            UnaryOp::Ceil => b.math("llvm.ceil", &[x]),
            UnaryOp::Trunc => b.math("llvm.trunc", &[x]),
            UnaryOp::Round => b.math("llvm.roundeven", &[x]),
            UnaryOp::Rsqrt => self.rsqrt(x, true),
            UnaryOp::RsqrtOfNormal => self.rsqrt(x, false),
            UnaryOp::Approximate(function) => self.approximate(function, x),
        }
    }

    pub fn binary(self, op: BinaryOp, ty: Type, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        if ty.is_float() { self.float_binary(op, x, y) } else { self.int_binary(op, ty, x, y) }
    }

    fn float_binary(self, op: BinaryOp, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        let b = self.b;
        match op {
            BinaryOp::Add => b.arith("arith.addf", &[x, y]),
            BinaryOp::Sub => b.arith("arith.subf", &[x, y]),
            BinaryOp::Mul => b.float_mul(x, y),
            BinaryOp::Div => b.arith("arith.divf", &[x, y]),
            BinaryOp::Min => self.extreme("llvm.minimumnum", x, y),
            BinaryOp::Max => self.extreme("llvm.maximumnum", x, y),
            BinaryOp::CopySign => b.math("llvm.copysign", &[x, y]),
            _ => unreachable!("{op:?} of floats"),
        }
    }

    /// With AVX-512, LLVM 22 gives the NaN of two scalars if it knows that the other is none. So it
    /// may neither see where scalars come from, nor make scalars of vectors for one lane's sake.
    fn extreme(self, intrinsic: &str, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        let b = self.b;
        match self.processor {
            Processor::Cpu(Isa::Avx512) if b.lanes(x) == 1 => {
                b.math(intrinsic, &[x, y].map(|value| b.hide(value)))
            }
            Processor::Cpu(Isa::Avx512) => b.hide(b.math(intrinsic, &[x, y])),
            _ => b.math(intrinsic, &[x, y]),
        }
    }

    fn int_binary(self, op: BinaryOp, ty: Type, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        let b = self.b;
        let by_sign =
            |signed, unsigned, y| b.arith(if ty.is_signed() { signed } else { unsigned }, &[x, y]);
        let count = || b.and(y, b.int_like(y, i64::from(ty.bits()) - 1));
        match op {
            BinaryOp::Add => b.add(x, y),
            BinaryOp::Sub => b.sub(x, y),
            BinaryOp::Mul => b.mul(x, y),
            BinaryOp::Div => by_sign("arith.divsi", "arith.divui", self.divisor(ty, x, y)),
            BinaryOp::Rem => by_sign("arith.remsi", "arith.remui", self.divisor(ty, x, y)),
            BinaryOp::And => b.and(x, y),
            BinaryOp::Or => b.or(x, y),
            BinaryOp::Xor => b.xor(x, y),
            BinaryOp::Shl => b.shl(x, count()),
            BinaryOp::Shr => by_sign("arith.shrsi", "arith.shrui", count()),
            BinaryOp::Min => by_sign("arith.minsi", "arith.minui", y),
            BinaryOp::Max => by_sign("arith.maxsi", "arith.maxui", y),
            BinaryOp::MulHi => {
                let [x, y] = [x, y].map(|factor| b.resize(factor, 2 * ty.bits(), ty.is_signed()));
                let half = b.resize(b.i32(ty.bits() as i32), 2 * ty.bits(), false);
                b.resize(b.unsigned_shr(b.mul(x, y), b.splat(half, b.lanes(x))), ty.bits(), false)
            }
            BinaryOp::CopySign => unreachable!("copysign of integers"),
        }
    }

    /// Vectors have no integer division, but a float with more digits gives its exact result.
    pub fn divide_as_floats(self, op: BinaryOp, ty: Type, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        let (b, y) = (self.b, self.divisor(ty, x, y));
        let float = if ty.bits() < 32 { Type::F32 } else { Type::F64 };
        let [dividend, divisor] = [x, y].map(|operand| self.convert(operand, ty, float));
        let truncate = if ty.is_signed() { "arith.fptosi" } else { "arith.fptoui" };
        let quotient = b.cast(truncate, b.arith("arith.divf", &[dividend, divisor]), b.ty(ty));
        if op == BinaryOp::Div { quotient } else { b.sub(x, b.mul(quotient, y)) }
    }

    /// `y`, or 1 where dividing would trap: `MIN / -1` wraps to `MIN / 1`. This folds away for a
    /// constant.
    fn divisor(self, ty: Type, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        let b = self.b;
        let mut traps = b.equals(y, 0);
        if ty.is_signed() {
            traps = b.or(traps, b.and(b.equals(x, ty.limits().0 as i64), b.equals(y, -1)));
        }
        b.select(traps, b.int_like(y, 1), y)
    }

    pub fn compare(self, op: CompareOp, ty: Type, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        if ty.is_float() {
            let test = match op {
                CompareOp::Eq => FloatTest::Eq,
                CompareOp::Ne => FloatTest::Ne,
                CompareOp::Lt => FloatTest::Less,
                CompareOp::Le => FloatTest::LessOrEq,
                CompareOp::Below => unreachable!("floats compared as bits"),
            };
            return self.b.compare_floats(test, x, y);
        }
        let test = match op {
            CompareOp::Eq => IntTest::Eq,
            CompareOp::Ne => IntTest::Ne,
            CompareOp::Lt if ty.is_signed() => IntTest::Less,
            CompareOp::Le if ty.is_signed() => IntTest::LessOrEq,
            CompareOp::Lt | CompareOp::Below => IntTest::Below,
            CompareOp::Le => IntTest::BelowOrEq,
        };
        self.b.compare(test, x, y)
    }

    pub fn fma(self, x: Val<'c>, y: Val<'c>, z: Val<'c>) -> Val<'c> {
        self.b.math("llvm.fma", &[x, y, z])
    }
}

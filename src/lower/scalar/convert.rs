//! Conversions between scalar types, each rounded once.

use super::{Arithmetic, Processor};
use crate::ir::{Type, UnaryOp};
use crate::lower::builder::{FloatTest, IntTest, Ty, Val};

impl<'c> Arithmetic<'_, 'c> {
    pub fn convert(self, x: Val<'c>, from: Type, to: Type) -> Val<'c> {
        let b = self.b;
        match (from, to) {
            _ if from == to => x,
            (Type::F16 | Type::BF16, _) => self.convert(self.widen(x, from), Type::F32, to),
            (_, Type::F16 | Type::BF16) => self.narrow(self.to_odd_f32(x, from), to),
            (Type::F32, Type::F64) => b.cast("arith.extf", x, b.ty(to)),
            (Type::F64, Type::F32) => b.cast("arith.truncf", x, b.ty(to)),
            _ if from.is_float() => self.saturate(x, from, to),
            _ if to.is_float() && from.is_signed() => b.cast("arith.sitofp", x, b.ty(to)),
            _ if to.is_float() => b.cast("arith.uitofp", x, b.ty(to)),
            _ => b.resize(x, to.bits(), from.is_signed()),
        }
    }

    /// From the bits of a 16-bit float to an `f32`.
    fn widen(self, bits: Val<'c>, from: Type) -> Val<'c> {
        let (b, f32) = (self.b, self.b.ty(Type::F32));
        if from == Type::F16 {
            return b.cast("arith.extf", b.bitcast(bits, Ty::float16(b.context)), f32);
        }
        let wide = b.resize(bits, 32, false);
        b.bitcast(b.shl(wide, b.int_like(wide, 16)), f32)
    }

    /// From an `f32` to the bits of a 16-bit float.
    fn narrow(self, x: Val<'c>, to: Type) -> Val<'c> {
        let b = self.b;
        let natively = |ty| b.bits_of(b.cast("arith.truncf", x, ty));
        if to == Type::F16 {
            return natively(Ty::float16(b.context));
        }
        if self.processor == Processor::Gpu {
            return natively(Ty::bfloat16(b.context));
        }
        // LLVM would call a helper that older libgccs lack.
        let bits = b.bits_of(x);
        let int = |value| b.int_like(bits, value);
        let is_odd = b.and(b.unsigned_shr(bits, int(16)), int(1));
        let rounded = b.add(bits, b.add(int(0x7fff), is_odd));
        let quiet_nan = b.or(bits, int(0x40_0000));
        b.resize(b.unsigned_shr(b.select(b.is_nan(x), quiet_nan, rounded), int(16)), 16, false)
    }

    /// An `f32` whose last bit is set if it is inexact, so that rounding it to 16 bits gives what
    /// rounding `x` would.
    fn to_odd_f32(self, x: Val<'c>, from: Type) -> Val<'c> {
        let b = self.b;
        if from == Type::F32 || from.bits() <= 16 {
            return self.convert(x, from, Type::F32);
        }
        let kept = if matches!(from, Type::I64 | Type::U64) { self.fit_in_f64(x, from) } else { x };
        let exact = self.convert(kept, from, Type::F64);
        let nearest = self.convert(exact, Type::F64, Type::F32);
        let [wanted, got] = [exact, self.convert(nearest, Type::F32, Type::F64)]
            .map(|it| b.math("llvm.fabs", &[it]));
        let overshot = b.compare_floats(FloatTest::Less, wanted, got);
        let inexact = b.or(overshot, b.compare_floats(FloatTest::Less, got, wanted));
        let toward_zero = b.sub(b.bits_of(nearest), b.resize(overshot, 32, false));
        b.bitcast(b.or(toward_zero, b.resize(inexact, 32, false)), b.ty(Type::F32))
    }

    /// Digits of a 64-bit integer that an `f64` has no room for survive as one sticky bit.
    fn fit_in_f64(self, x: Val<'c>, from: Type) -> Val<'c> {
        let b = self.b;
        let int = |value| b.int_like(x, value);
        let size = self.unary(UnaryOp::Abs, from, x);
        let carried = b.add(b.and(x, int(0x7ff)), int(0x7ff));
        let sticky = b.and(b.or(x, carried), int(!0x7ff));
        b.select(b.compare(IntTest::Below, size, int(1 << 53)), x, sticky)
    }

    /// Truncates toward zero, saturates, and sends NaN to 0.
    fn saturate(self, x: Val<'c>, from: Type, to: Type) -> Val<'c> {
        let b = self.b;
        let ty = b.shaped_like(x, b.ty(to));
        if b.lanes(x) == 1 {
            let name = match (self.processor, from, to) {
                (Processor::Gpu, Type::F32, Type::I32) => "llvm.nvvm.f2i.rz",
                (Processor::Gpu, Type::F32, Type::U32) => "llvm.nvvm.f2ui.rz",
                _ if to.is_signed() => "llvm.fptosi.sat",
                _ => "llvm.fptoui.sat",
            };
            return b.intrinsic(name, &[x]).result(ty);
        }
        // LLVM would take those intrinsics apart into lanes.
        let (least, most) = to.limits();
        let name = if to.is_signed() { "arith.fptosi" } else { "arith.fptoui" };
        let inside = b.cast(name, x, b.ty(to));
        let is_low = b.compare_floats(FloatTest::LessOrEq, x, b.float_like(x, least as f64));
        let is_high = b.compare_floats(FloatTest::LessOrEq, b.float_like(x, (most + 1) as f64), x);
        [(is_low, least), (is_high, most), (b.is_nan(x), 0)]
            .into_iter()
            .fold(inside, |so_far, (applies, value)| {
                b.select(applies, b.int_like(inside, value as i64), so_far)
            })
    }
}

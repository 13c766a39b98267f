//! The operations whose last bits are up to each target's hardware.

use super::{Arithmetic, Processor};
use crate::ir::{Approximation, BinaryOp, Type, UnaryOp};
use crate::lower::builder::{FloatTest, Val};
use crate::target::Isa;

impl<'c> Arithmetic<'_, 'c> {
    pub(super) fn rsqrt(self, x: Val<'c>, may_be_tiny: bool) -> Val<'c> {
        let b = self.b;
        match (self.processor, b.lanes(x)) {
            (Processor::Gpu, _) if may_be_tiny => b.math("llvm.nvvm.rsqrt.approx.f", &[x]),
            (Processor::Gpu, _) => b.math("llvm.nvvm.rsqrt.approx.ftz.f", &[x]),
            (Processor::Cpu(Isa::Avx512), 16) => {
                let guess = b.math("llvm.x86.avx512.rsqrt14.ps.512", &[x, x, b.int(16, -1)]);
                self.refine_rsqrt(x, guess, |_| b.float_like(x, 0.5))
            }
            (Processor::Cpu(Isa::Avx2), 8) => {
                // The instruction takes a subnormal for zero, and gives only 11 bits.
                let float = |value: f32| b.float_like(x, value.into());
                let is_tiny = b.compare_floats(FloatTest::Less, x, float(f32::MIN_POSITIVE));
                let scale =
                    b.select(is_tiny, float(if may_be_tiny { 4096.0 } else { 1.0 }), float(1.0));
                let x = b.float_mul(b.float_mul(x, scale), scale);
                let guess = b.math("llvm.x86.avx.rsqrt.ps.256", &[x]);
                let series = |error| self.fma(error, float(0.375), float(0.5));
                b.float_mul(self.refine_rsqrt(x, guess, series), scale)
            }
            _ => {
                let root = self.unary(UnaryOp::Sqrt, Type::F32, x);
                self.binary(BinaryOp::Div, Type::F32, b.float_like(x, 1.0), root)
            }
        }
    }

    /// With `error = 1 - x * guess^2`, the root is `guess * (1 + error * series(error))`.
    fn refine_rsqrt(
        self,
        x: Val<'c>,
        guess: Val<'c>,
        series: impl FnOnce(Val<'c>) -> Val<'c>,
    ) -> Val<'c> {
        let b = self.b;
        let minus_root = self.unary(UnaryOp::Neg, Type::F32, b.float_mul(x, guess));
        let error = self.fma(minus_root, guess, b.float_like(x, 1.0));
        // For 0 and infinity the guess is exact, and the error is not a number: 1 does no harm.
        let one = b.float_like(x, 1.0);
        let error = b.select(b.compare_floats(FloatTest::Less, error, one), error, one);
        self.fma(b.float_mul(guess, series(error)), error, guess)
    }

    pub(super) fn approximate(self, function: Approximation, x: Val<'c>) -> Val<'c> {
        if self.processor != Processor::Gpu {
            // It is guarded by `Leaf::OnGpu`, so nothing uses the result.
            return x;
        }
        let name = match function {
            Approximation::Exp2 => "ex2",
            Approximation::Log2 => "lg2",
            Approximation::Sin => "sin",
            Approximation::Cos => "cos",
            Approximation::Sqrt => "sqrt",
            Approximation::Rsqrt => "rsqrt",
            Approximation::Reciprocal => "rcp",
            Approximation::Tanh => "tanh",
        };
        self.b
            .pure_assembly(&format!("{name}.approx.f32 $0, $1;"), "=f,f", &[x])
            .result(self.b.ty(Type::F32))
    }
}

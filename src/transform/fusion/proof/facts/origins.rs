//! Which results tell something about the operand that they were computed from.

use super::Facts;
use crate::ir::*;
use crate::transform::fusion::proof::bounds::Origin;
use crate::transform::fusion::proof::polynomial::Polynomial;

impl Facts {
    /// Records the origin of `result`, which stands for `a op b`.
    pub(super) fn trace(
        &mut self,
        function: &mut Function,
        result: &Polynomial,
        op: BinaryOp,
        a: Value,
        b: Value,
    ) {
        if !matches!(op, BinaryOp::Xor | BinaryOp::Rem | BinaryOp::And) || result.is_fixed() {
            return;
        }
        let mut origin = self.origin(function, op, a, b);
        if op.commutes() {
            origin = origin.or_else(|| self.origin(function, op, b, a));
        }
        if let Some(origin) = origin {
            self.bounds.assume_origin(result.clone(), origin);
        }
    }

    fn origin(
        &mut self,
        function: &mut Function,
        op: BinaryOp,
        a: Value,
        b: Value,
    ) -> Option<Origin> {
        let fixed = self.expand_exactly(function, b).filter(Polynomial::is_fixed)?;
        let operand = match (op, function.ty(a).bits()) {
            // Equal operands have congruent polynomials, which is all that is concluded.
            (BinaryOp::Xor, 64) => self.expand(function, a),
            _ => self.expand_exactly(function, a)?,
        };
        let (modulus, divisor) = match op {
            BinaryOp::Xor => return Some(Origin::Permutation { operand, key: fixed }),
            BinaryOp::Rem => (fixed, b),
            _ => {
                let (ty, power) = (function.ty(a), fixed.as_constant()? + 1);
                (power > 0 && power.count_ones() == 1 && power <= ty.limits().1).then_some(())?;
                (power.into(), function.constant(Const::int(ty, power)))
            }
        };
        // A mask rounds down and a division toward zero: they agree only from zero up.
        let quotient = self.bounds.not_negative(&operand).then(|| {
            let quotient = function.binary(BinaryOp::Div, a, divisor);
            self.expand(function, quotient)
        });
        Some(Origin::Remainder { operand, modulus, quotient })
    }
}

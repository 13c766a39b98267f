//! Identities of integers. Sums of `I64`s get one spelling, so that indices can be compared.

use super::Simplifier;
use crate::analysis::interval::Interval;
use crate::analysis::linear::Linear;
use crate::ir::*;

/// Longer sums are data rather than indices, and stay as they are written.
const MOST_TERMS: usize = 8;

impl Simplifier<'_> {
    pub(super) fn integer_identity(&mut self, value: Value) -> Option<Value> {
        let ty = self.function.ty(value);
        let (op, a, b) = match self.function.node(value) {
            Node::Unary(UnaryOp::Abs, a) => {
                return self.facts.proves_natural(self.function, a).then_some(a);
            }
            Node::Unary(UnaryOp::Neg, _) => return self.sum(value),
            Node::Binary(op, a, b) => (op, a, b),
            _ => return None,
        };
        match (op, self.function.as_int(b)) {
            (BinaryOp::Mul, None) if ty == Type::I64 => self.product(a, b),
            (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, _) | (BinaryOp::Shl, Some(_)) => {
                self.sum(value)
            }
            (BinaryOp::Min | BinaryOp::Max, _) => {
                let (less, more) = [(a, b), (b, a)]
                    .into_iter()
                    .find(|&(less, more)| self.facts.proves_order(self.function, less, more, 0))?;
                Some(if op == BinaryOp::Min { less } else { more })
            }
            (BinaryOp::Div | BinaryOp::Rem, Some(divisor @ 1..))
                if self.facts.proves_natural(self.function, a) =>
            {
                self.division(a, divisor, op == BinaryOp::Div)
            }
            (BinaryOp::Rem, _) => {
                // The second is for a periodic border, as in `(x - 1 + width) % width`.
                let less = Linear::of(self.function, a).minus(&Linear::of(self.function, b));
                let less = less.wrapped(ty).build(self.function, ty);
                [a, less].into_iter().find(|&rest| {
                    let is_below = self.function.compare(CompareOp::Below, rest, b);
                    self.facts.decide(self.function, is_below) == Some(true)
                        && (rest == a || self.facts.proves_order(self.function, b, a, 0))
                })
            }
            (BinaryOp::Shr, Some(count)) if (0..(ty.bits() - 1).into()).contains(&count) => {
                self.division(a, 1 << count, true)
            }
            (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, Some(bits @ (..0 | 1..)))
                if let Some(split) = self.by_halves(op, a, bits as i64) =>
            {
                Some(split)
            }
            (BinaryOp::And, Some(mask @ 0..)) if (mask as u128 + 1).is_power_of_two() => {
                self.low_bits(a, mask + 1)
            }
            (BinaryOp::And, Some(mask @ 1..)) => self.without_high_terms(a, mask),
            (BinaryOp::Or | BinaryOp::Xor, Some(0)) => Some(a),
            (BinaryOp::And, Some(0)) => Some(b),
            (BinaryOp::And | BinaryOp::Or, _) if a == b => Some(a),
            _ => None,
        }
    }

    fn sum(&mut self, value: Value) -> Option<Value> {
        let (form, ty) = (Linear::of(self.function, value), self.function.ty(value));
        let form = self.with_divisions_undone(form).wrapped(ty);
        let most = if ty == Type::I64 { MOST_TERMS } else { 1 };
        (form.terms.len() <= most).then(|| form.build(self.function, ty))
    }

    /// With `a` in the place of `a / b * b + a % b`, as where a flat index was taken apart.
    fn with_divisions_undone(&mut self, mut form: Linear) -> Linear {
        for (rest, scale) in form.terms.clone() {
            let function = &mut *self.function;
            let (a, quotient, divisor) = match function.node(rest) {
                Node::Binary(BinaryOp::Rem, a, b) => (a, function.binary(BinaryOp::Div, a, b), b),
                Node::Binary(BinaryOp::And, a, mask) => {
                    let size = function.binary_int(BinaryOp::Add, mask, 1);
                    let Some(bits @ 1..) =
                        function.as_int(size).filter(|size| size.count_ones() == 1)
                    else {
                        continue;
                    };
                    (a, function.binary_int(BinaryOp::Shr, a, bits.ilog2().into()), size)
                }
                _ => continue,
            };
            let (whole, factor) = match function.as_int(divisor) {
                Some(factor) => (quotient, factor),
                None => (
                    function.binary(BinaryOp::Mul, quotient.min(divisor), quotient.max(divisor)),
                    1,
                ),
            };
            let is_there = factor.abs() < 1 << 31
                && form.coefficient(whole) == scale * factor
                && form.coefficient(rest) == scale;
            if is_there && self.facts.interval(function, divisor).lo > 0 {
                form.add_term(whole, -scale * factor);
                form.add_term(rest, -scale);
                form = form.plus(scale, &Linear::of(function, a));
            }
        }
        form
    }

    /// Multiplies out the indices and the constant of `(row + 1) * width`, so that the rows of
    /// neighbouring items differ by a multiple of `width`.
    fn product(&mut self, a: Value, b: Value) -> Option<Value> {
        let function = &mut *self.function;
        let is_index = |function: &Function, atom| function.anchor(atom).is_none();
        let [a, b] = [a, b].map(|side| Linear::of(function, side));
        let is_factor = |form: &Linear| {
            matches!(form.terms[..], [(atom, _)] if !is_index(function, atom)) && form.constant == 0
        };
        let (sum, factor) = if is_factor(&b) {
            (a, b)
        } else if is_factor(&a) {
            (b, a)
        } else {
            return None;
        };
        let (factor, scale) = factor.terms[0];
        let (mut parts, rest) = sum.partition(|atom, _| is_index(function, atom));
        match rest.terms[..] {
            [] => {}
            [(atom, coefficient)] => parts.add_term(atom, coefficient),
            _ => parts.add_term(rest.clone().offset(-rest.constant).build(function, Type::I64), 1),
        }
        let mut expanded = Linear::atom(factor).times(rest.constant);
        for (atom, coefficient) in parts.terms {
            expanded.add_term(
                function.binary(BinaryOp::Mul, atom.min(factor), atom.max(factor)),
                coefficient,
            );
        }
        let expanded = expanded.wrapped(Type::I64).times(scale).wrapped(Type::I64);
        (expanded.terms.len() <= MOST_TERMS).then(|| expanded.build(function, Type::I64))
    }

    /// The quotient, rounded down, or the remainder of `dividend`, with whole multiples of the
    /// divisor taken out. Unless the divisor is a power of two, the dividend is not negative.
    fn division(&mut self, dividend: Value, divisor: i128, wants_quotient: bool) -> Option<Value> {
        let ty = self.function.ty(dividend);
        let is_power_of_two = (divisor as u128).is_power_of_two();
        if is_power_of_two && !wants_quotient {
            let mask = self.function.constant(Const::int(ty, divisor - 1));
            return Some(self.make(Node::Binary(BinaryOp::And, dividend, mask), ty));
        }
        let mut form = self.facts.exact(self.function, dividend);
        if form.atoms().any(|atom| self.function.ty(atom) != ty) {
            form = Linear::atom(dividend);
        }
        let (mut whole, mut rest) = form.partition(|_, coefficient| coefficient % divisor == 0);
        whole.terms.iter_mut().for_each(|term| term.1 /= divisor);
        let mut range = self.facts.form_interval(self.function, &rest);
        let is_one_block = range.lo.div_euclid(divisor) == range.hi.div_euclid(divisor);
        if is_one_block || range.lo >= 0 && range.hi < 1 << 32 {
            whole.constant = range.lo.div_euclid(divisor);
            rest.constant -= whole.constant * divisor;
            range = range.plus(Interval::point(-whole.constant * divisor));
        }
        if is_one_block {
            return Some(if wants_quotient { whole } else { rest }.build(self.function, ty));
        }
        if !range.fits(ty) || (range.lo < 0 && !is_power_of_two) {
            (whole, rest) = (Linear::default(), Linear::atom(dividend));
        }
        let (op, operand) = match (wants_quotient, is_power_of_two) {
            (true, true) => (BinaryOp::Shr, divisor.ilog2().into()),
            (true, false) => (BinaryOp::Div, divisor),
            (false, _) => (BinaryOp::Rem, divisor),
        };
        let (rest, operand) =
            (rest.build(self.function, ty), self.function.constant(Const::int(ty, operand)));
        let part = self.function.binary(op, rest, operand);
        Some(if wants_quotient {
            whole.plus(1, &Linear::atom(part)).build(self.function, ty)
        } else {
            part
        })
    }

    /// Logic on an index whose low bits are the lane's and whose high bits are not, done on each
    /// half alone: then the lanes stay a known way apart.
    fn by_halves(&mut self, op: BinaryOp, index: Value, bits: i64) -> Option<Value> {
        let (function, lanes) = (&mut *self.function, self.lanes.as_mut()?);
        let count = Some(lanes.count() as i64).filter(|_| function.ty(index) == Type::I64)?;
        let (mut low, mut high) =
            Linear::of(function, index).partition(|atom, _| lanes.get(function, atom).is_some());
        let (offsets, _) = lanes.split_index(function, index);
        let block = offsets[0].div_euclid(count);
        let is_split = count.count_ones() == 1
            && !low.terms.is_empty()
            && !high.terms.is_empty()
            && high.terms.iter().all(|term| term.1 % i128::from(count) == 0)
            && offsets.iter().all(|offset| offset.div_euclid(count) == block);
        if !is_split {
            return None;
        }
        let start = i128::from(block * count);
        (low.constant, high.constant) = (high.constant - start, start);
        let halves = [(high, bits & -count), (low, bits & (count - 1))].map(|(half, bits)| {
            let (half, bits) = (half.build(self.function, Type::I64), self.function.int(bits));
            self.make(Node::Binary(op, half, bits), Type::I64)
        });
        Some(self.make(Node::Binary(BinaryOp::Add, halves[0], halves[1]), Type::I64))
    }

    /// `value` modulo a power of two, to which its multiples add nothing.
    fn low_bits(&mut self, value: Value, modulus: i128) -> Option<Value> {
        let ty = self.function.ty(value);
        let form = Linear::of(self.function, value);
        let (_, rest) = form.partition(|_, coefficient| coefficient % modulus == 0);
        let range = self.facts.form_interval(self.function, &rest);
        if range.lo.div_euclid(modulus) == range.hi.div_euclid(modulus) {
            return Some(
                rest.offset(-range.lo.div_euclid(modulus) * modulus).build(self.function, ty),
            );
        }
        self.without_high_terms(value, modulus - 1)
    }

    /// `value & mask`, without the terms that change only higher bits.
    fn without_high_terms(&mut self, value: Value, mask: i128) -> Option<Value> {
        let (ty, modulus) = (self.function.ty(value), 2 << mask.checked_ilog2()?);
        let form = Linear::of(self.function, value);
        let (dropped, mut rest) = form.partition(|_, coefficient| coefficient % modulus == 0);
        rest.constant = rest.constant.rem_euclid(modulus);
        (!dropped.terms.is_empty() || rest.constant != form.constant).then(|| {
            let rest = rest.build(self.function, ty);
            self.function.binary_int(BinaryOp::And, rest, mask as i64)
        })
    }

    /// `ceil_div` as one division, where adding to the dividend is safe.
    pub(super) fn quotient_rounded_up(&mut self, value: Value) -> Option<Value> {
        let (dividend, divisor) = self.function.as_ceil_div(value)?;
        let (ty, size) =
            (self.function.ty(value), self.function.as_int(divisor).filter(|&size| size > 0)?);
        let dividend = self.value(dividend);
        let range = self.facts.interval(self.function, dividend);
        (range.lo >= 0 && range.plus(Interval::point(size)).fits(ty)).then(|| {
            let spare = self.function.constant(Const::int(ty, size - 1));
            let padded = self.make(Node::Binary(BinaryOp::Add, dividend, spare), ty);
            self.make(Node::Binary(BinaryOp::Div, padded, divisor), ty)
        })
    }
}

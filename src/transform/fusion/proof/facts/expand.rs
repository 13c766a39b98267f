//! From integer values to polynomials, with what is known of the atoms that remain.

use std::rc::Rc;

use super::Facts;
use crate::ir::*;
use crate::transform::fusion::proof::polynomial::{Atom, Polynomial, Role};

impl Facts {
    /// Congruent to `value`, modulo two to the width of its type.
    pub fn polynomial(&mut self, function: &mut Function, value: Value) -> Polynomial {
        let value = self.canonical(function, value);
        self.expand(function, value)
    }

    /// The polynomial, if it is at most `value`: wrapping can only have raised it.
    pub(super) fn lower(&mut self, function: &mut Function, value: Value) -> Option<Polynomial> {
        let form = self.polynomial(function, value);
        (self.bounds.interval(&form).hi <= function.ty(value).limits().1).then_some(form)
    }

    /// The polynomial, if it is at least `value`.
    pub(super) fn upper(&mut self, function: &mut Function, value: Value) -> Option<Polynomial> {
        let form = self.polynomial(function, value);
        (self.bounds.interval(&form).lo >= function.ty(value).limits().0).then_some(form)
    }

    /// The polynomial, if it equals `value`.
    pub(super) fn exact(&mut self, function: &mut Function, value: Value) -> Option<Polynomial> {
        let value = self.canonical(function, value);
        self.expand_exactly(function, value)
    }

    pub(super) fn expand_exactly(
        &mut self,
        function: &mut Function,
        value: Value,
    ) -> Option<Polynomial> {
        let form = self.expand(function, value);
        let (range, (least, most)) = (self.bounds.interval(&form), function.ty(value).limits());
        (least <= range.lo && range.hi <= most).then_some(form)
    }

    /// The exact polynomial and an upper bound of a value that is not negative.
    pub(super) fn natural(
        &mut self,
        function: &mut Function,
        value: Value,
    ) -> Option<(Polynomial, i128)> {
        let form = self.expand_exactly(function, value)?;
        let most = self.bounds.interval(&form).hi;
        self.bounds.not_negative(&form).then_some((form, most.max(0)))
    }

    pub(super) fn expand(&mut self, function: &mut Function, value: Value) -> Polynomial {
        if let Some(known) = self.polynomials.get(&value) {
            return Polynomial::clone(known);
        }
        let form = self.take_apart(function, value).filter(Polynomial::is_manageable);
        let form = form.unwrap_or_else(|| {
            let atom = self.atom(function, value);
            self.describe(function, atom);
            atom.into()
        });
        self.polynomials.insert(value, Rc::new(form.clone()));
        form
    }

    pub(super) fn atom(&mut self, function: &Function, value: Value) -> Atom {
        let role = if self.varies(function, value) { Role::Varying } else { Role::Fixed };
        let (atom, (least, most)) = (Atom::new(role, value), function.ty(value).limits());
        self.bounds.confine(atom, least, most);
        atom
    }

    fn varies(&mut self, function: &Function, value: Value) -> bool {
        if let Some(&known) = self.varying.get(&value) {
            return known;
        }
        let varies = match function.node(value) {
            Node::Leaf(_) => true,
            Node::Bound => {
                self.kernel.as_ref().is_some_and(|kernel| kernel.defined.contains(&value))
            }
            node => node.operands().any(|operand| self.varies(function, operand)),
        };
        self.varying.insert(value, varies);
        varies
    }

    fn group(&self) -> Option<&[u32]> {
        self.kernel.as_ref()?.group.as_deref()
    }

    fn take_apart(&mut self, function: &mut Function, value: Value) -> Option<Polynomial> {
        let ty = function.ty(value);
        if !ty.is_integer() || function.as_ceil_div(value).is_some() {
            return None;
        }
        match function.node(value) {
            Node::Const(constant) => Some(constant.as_int().into()),
            Node::Leaf(Leaf::GlobalIndex(axis)) => {
                let size = self.group()?[usize::from(axis)];
                let [group, local] = [Leaf::GroupIndex(axis), Leaf::LocalIndex(axis)].map(|leaf| {
                    let index = function.leaf(leaf);
                    self.expand(function, index)
                });
                Some(&group.times(&i128::from(size).into())? + &local)
            }
            Node::Unary(UnaryOp::Neg, a) => Some(-&self.expand(function, a)),
            Node::Unary(UnaryOp::Not, a) => Some(&-&self.expand(function, a) + -1),
            Node::Convert(a) if function.ty(a).is_float() => None,
            Node::Convert(a) if function.ty(a).bits() >= ty.bits() => {
                Some(self.expand(function, a))
            }
            Node::Convert(a) => self.expand_exactly(function, a),
            Node::Binary(op, a, b) => self.take_apart_binary(function, op, a, b),
            _ => None,
        }
    }

    fn take_apart_binary(
        &mut self,
        function: &mut Function,
        op: BinaryOp,
        a: Value,
        b: Value,
    ) -> Option<Polynomial> {
        use BinaryOp::*;
        match op {
            Add => Some(&self.expand(function, a) + &self.expand(function, b)),
            Sub => Some(&self.expand(function, a) - &self.expand(function, b)),
            Mul => self.expand(function, a).times(&self.expand(function, b)),
            Shl => self.expand(function, a).times(&shift_factor(function, b)?.into()),
            _ if function.ty(a) != Type::I64 => None,
            Shr => self.divide(function, Div, a, shift_factor(function, b)?),
            Div | Rem if function.as_const(b).is_some() => {
                self.divide(function, op, a, function.as_int(b)?)
            }
            Rem => {
                let divisor = self.expand_exactly(function, b)?;
                self.bounds.not_negative(&(&divisor + -1)).then_some(())?;
                let quotient = function.binary(Div, a, b);
                let whole = self.expand(function, quotient).times(&divisor)?;
                let rest = &self.natural(function, a)?.0 - &whole;
                self.bounds.assume_window(rest.clone(), divisor);
                self.trace(function, &rest, op, a, b);
                Some(rest)
            }
            And | Or | Xor => (self.change_low_bits(function, op, a, b))
                .or_else(|| self.change_low_bits(function, op, b, a)),
            _ => None,
        }
    }

    /// A `Div` or `Rem`, applied only to the terms of `a` that are no multiples of `divisor`.
    fn divide(
        &mut self,
        function: &mut Function,
        op: BinaryOp,
        a: Value,
        divisor: i128,
    ) -> Option<Polynomial> {
        let modulus = i64::try_from(divisor).ok().filter(|&modulus| modulus > 0)?;
        let (high, low) = self.natural(function, a)?.0.divide(&divisor.into());
        let range = self.bounds.interval(&low);
        if range.lo < 0 || range.hi > i64::MAX.into() {
            return None;
        }
        let result = if range.hi < divisor {
            if op == BinaryOp::Div { Polynomial::default() } else { low }
        } else {
            let low = low.to_value(function);
            let result = function.binary_int(op, low, modulus);
            self.described_atom(function, result)
        };
        Some(if op == BinaryOp::Div { &high + &result } else { result })
    }

    /// An `And`, `Or` or `Xor` with a `mask` that keeps or clears all the high bits of `a`.
    fn change_low_bits(
        &mut self,
        function: &mut Function,
        op: BinaryOp,
        a: Value,
        mask: Value,
    ) -> Option<Polynomial> {
        let (most, keeps_high) = match function.as_int(mask) {
            Some(mask @ ..0) if op == BinaryOp::And => (!mask, true),
            _ => (self.natural(function, mask)?.1, op != BinaryOp::And),
        };
        let form = self.expand(function, a);
        let low = form.divide(&power_above(most).into()).1;
        if low == form {
            return None;
        }
        let low_value = low.to_value(function);
        let changed = function.binary(op, low_value, mask);
        let changed = self.described_atom(function, changed);
        Some(if keeps_high { &(&form - &low) + &changed } else { changed })
    }

    fn described_atom(&mut self, function: &mut Function, value: Value) -> Polynomial {
        if let Some(constant) = function.as_int(value) {
            return constant.into();
        }
        let atom = self.atom(function, value);
        self.describe(function, atom);
        atom.into()
    }

    /// Records what the operation of `atom` says about its result.
    fn describe(&mut self, function: &mut Function, atom: Atom) -> Option<()> {
        if !function.ty(atom.value).is_integer() {
            return None;
        }
        if let Some((a, b)) = function.as_ceil_div(atom.value) {
            let divisor = function.as_int(b)?;
            let dividend = &self.natural(function, a)?.0 + (divisor - 1);
            return self.describe_quotient(atom, &dividend, divisor);
        }
        match function.node(atom.value) {
            Node::Leaf(leaf) => {
                let items = i128::from(self.group()?.iter().product::<u32>());
                match leaf {
                    Leaf::PresentCount => self.bounds.confine(atom, 1, items),
                    Leaf::PresentRank => self.bounds.confine(atom, 0, items - 1),
                    Leaf::SubgroupIndex => {
                        self.bounds.confine(atom, 0, (items - 1) / i128::from(SUBGROUP_SIZE))
                    }
                    _ => {}
                }
            }
            Node::Convert(a) if function.ty(a).is_integer() => {
                let (from, to) = (function.ty(a).limits(), function.ty(atom.value).limits());
                if to.0 <= from.0 && from.1 <= to.1 {
                    self.bounds.confine(atom, from.0, from.1);
                }
            }
            Node::Select(_, a, b) => {
                let options =
                    [self.expand_exactly(function, a)?, self.expand_exactly(function, b)?];
                self.bounds.assume_choice(atom, options);
            }
            Node::Binary(op, a, b) => self.describe_binary(function, atom, op, a, b)?,
            _ => {}
        }
        Some(())
    }

    fn describe_binary(
        &mut self,
        function: &mut Function,
        atom: Atom,
        op: BinaryOp,
        a: Value,
        b: Value,
    ) -> Option<()> {
        use BinaryOp::*;
        let result = Polynomial::from(atom);
        self.trace(function, &result, op, a, b);
        match op {
            Min | Max => {
                let options = [a, b].map(|operand| self.expand_exactly(function, operand));
                for option in options.iter().flatten() {
                    let gap = if op == Min { option - &result } else { &result - option };
                    self.bounds.assume_not_negative(gap);
                }
                let [a, b] = options;
                self.bounds.assume_choice(atom, [a?, b?]);
            }
            Div | Shr => {
                let (dividend, most) = self.natural(function, a)?;
                if op == Div {
                    self.natural(function, b)?;
                }
                self.bounds.confine(atom, 0, most);
                let divisor =
                    if op == Div { function.as_int(b) } else { shift_factor(function, b) };
                self.describe_quotient(atom, &dividend, divisor?)?;
            }
            Rem => {
                let dividend = self.natural(function, a)?.0;
                let most = self.natural(function, b)?.1;
                self.bounds.confine(atom, 0, (most - 1).max(0));
                self.bounds.assume_not_negative(&dividend - &result);
            }
            And => {
                for operand in [a, b] {
                    if let Some((operand, most)) = self.natural(function, operand) {
                        self.bounds.confine(atom, 0, most);
                        self.bounds.assume_not_negative(&operand - &result);
                    }
                }
            }
            Or | Xor => {
                let most = self.natural(function, a)?.1.max(self.natural(function, b)?.1);
                self.bounds.confine(atom, 0, power_above(most) - 1);
            }
            _ => {}
        }
        Some(())
    }

    fn describe_quotient(
        &mut self,
        atom: Atom,
        dividend: &Polynomial,
        divisor: i128,
    ) -> Option<()> {
        let whole = Polynomial::from(atom).times(&divisor.into()).filter(|_| divisor > 0)?;
        let rest = dividend - &whole;
        self.bounds.assume_not_negative(&-&rest + (divisor - 1));
        self.bounds.assume_not_negative(rest);
        Some(())
    }
}

/// What a shift by `count` multiplies or divides by, if that is constant.
fn shift_factor(function: &Function, count: Value) -> Option<i128> {
    Some(1 << function.as_int(count)?.rem_euclid(function.ty(count).bits().into()))
}

/// The least power of two above `most`, which is not negative.
fn power_above(most: i128) -> i128 {
    1 << (i128::BITS - most.leading_zeros())
}

//! Computes one condition where some lanes need it and the others need its like. Partners that
//! compare and swap then make one comparison between them, rather than one for each direction.

use super::Lanes;
use crate::ir::*;

const DEPTH: u32 = 3;

impl Lanes<'_> {
    /// `new` where `condition` holds, and else `old`.
    pub fn update(&mut self, condition: Value, new: Value, old: Value) -> Value {
        if let Node::Select(earlier, same, older) = self.function.node(old)
            && same == new
            && let Some(either) = self.either(condition, earlier)
        {
            return self.function.select(either, new, older);
        }
        self.function.select(condition, new, old)
    }

    /// `a || b`, if they have the same form and hold in different lanes.
    fn either(&mut self, a: Value, b: Value) -> Option<Value> {
        let [(for_a, of_a), (for_b, of_b)] =
            [a, b].map(|of| self.samples.split_mask(self.function, of));
        let lanes = || for_a.iter().zip(&for_b);
        if of_a.len() != of_b.len() || lanes().any(|(&a, &b)| a && b) {
            return None;
        }
        let mut parts = vec![self.mask(&Vec::from_iter(lanes().map(|(&a, &b)| a || b)))];
        for (a, b) in of_a.into_iter().zip(of_b) {
            parts.push(self.blend(&for_a, a, b, DEPTH)?);
        }
        Some(self.function.all(parts))
    }

    /// The `Bool` that is `a` in the lanes `for_a` and `b` in the others, for the price of one.
    fn blend(&mut self, for_a: &[bool], a: Value, b: Value, depth: u32) -> Option<Value> {
        if a == b || self.function.ty(a) != Type::Bool {
            return (a == b).then_some(a);
        }
        if let [Some(a), Some(b)] = [a, b].map(|of| self.samples.get(self.function, of)) {
            let on = |(lane, &is_a): (usize, &bool)| if is_a { a[lane] } else { b[lane] }.as_bool();
            return Some(self.mask(&Vec::from_iter(for_a.iter().enumerate().map(on))));
        }
        let depth = depth.checked_sub(1)?;
        let node = match (self.function.node(a), self.function.node(b)) {
            (Node::Compare(op @ (CompareOp::Lt | CompareOp::Le), x, y), mirrored)
                if mirrored == Node::Compare(op, y, x) && self.function.ty(x) != Type::Bool =>
            {
                let keeps = self.mask(for_a);
                Node::Compare(op, self.reversed_unless(keeps, x), self.reversed_unless(keeps, y))
            }
            (first, second) => {
                let mut others = second.operands();
                let shape = first.map(|own| others.next().unwrap_or(own));
                if shape != second || first.operands().count() == 0 || first.crosses_lanes() {
                    return None;
                }
                let pairs = first.operands().zip(second.operands());
                let blended = pairs.map(|(a, b)| self.blend(for_a, a, b, depth));
                let mut blended = blended.collect::<Option<Vec<_>>>()?.into_iter();
                first.map(|own| blended.next().unwrap_or(own))
            }
        };
        Some(self.function.intern(node, Type::Bool))
    }

    /// A number that sorts the other way round where `keeps` is false.
    fn reversed_unless(&mut self, keeps: Value, value: Value) -> Value {
        let (ty, function) = (self.function.ty(value), &mut *self.function);
        // A GPU has multipliers to spare, and a CPU's are slow with subnormals.
        if ty.is_float() && !self.lockstep {
            let [plus, minus] = [1.0, -1.0].map(|sign| function.constant(Const::float(ty, sign)));
            let sign = function.select(keeps, plus, minus);
            return function.binary(BinaryOp::Mul, value, sign);
        }
        let bits = Type::integer(ty.bits(), true).expect("it is a number");
        let flipped = if ty.is_float() { bits.limits().0 } else { -1 };
        let [none, flipped] = [0, flipped].map(|of| function.constant(Const::int(bits, of)));
        let flips = function.select(keeps, none, flipped);
        let value = function.intern(Node::Bitcast(value), bits);
        let reversed = function.binary(BinaryOp::Xor, value, flips);
        function.intern(Node::Bitcast(reversed), ty)
    }
}

//! Ranges of integers, and what arithmetic does to them before it wraps.

use crate::ir::{BinaryOp, Type};

/// Both ends are included. It is empty only in code that cannot be reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub lo: i128,
    pub hi: i128,
}

impl Interval {
    pub fn new(lo: i128, hi: i128) -> Interval {
        Interval { lo, hi }
    }

    pub fn point(value: i128) -> Interval {
        Interval::new(value, value)
    }

    pub fn of(ty: Type) -> Interval {
        Interval::new(ty.limits().0, ty.limits().1)
    }

    pub fn within(self, outer: Interval) -> bool {
        outer.lo <= self.lo && self.hi <= outer.hi
    }

    pub fn fits(self, ty: Type) -> bool {
        self.within(Interval::of(ty))
    }

    /// The common part. Contradictions are ignored, so that dead code needs no care.
    pub fn meet(self, other: Interval) -> Interval {
        let common = Interval::new(self.lo.max(other.lo), self.hi.min(other.hi));
        if common.lo <= common.hi { common } else { self }
    }

    pub fn hull(self, other: Interval) -> Interval {
        Interval::new(self.lo.min(other.lo), self.hi.max(other.hi))
    }

    pub fn plus(self, other: Interval) -> Interval {
        Interval::new(self.lo.saturating_add(other.lo), self.hi.saturating_add(other.hi))
    }

    pub fn times(self, other: Interval) -> Interval {
        self.corners(other, i128::saturating_mul)
    }

    /// For an operation that is monotonic in each operand.
    fn corners(self, other: Interval, op: impl Fn(i128, i128) -> i128) -> Interval {
        let corners = [(self.lo, other.hi), (self.hi, other.lo), (self.hi, other.hi)];
        let first = Interval::point(op(self.lo, other.lo));
        corners.into_iter().fold(first, |hull, (a, b)| hull.hull(Interval::point(op(a, b))))
    }

    /// What `self op other` can be, if more is known than its type says.
    pub fn apply(self, op: BinaryOp, other: Interval, ty: Type) -> Option<Interval> {
        let (a, b) = (self, other);
        let is_count = b.within(Interval::new(0, i128::from(ty.bits()) - 1));
        Some(match op {
            BinaryOp::Mul => a.times(b),
            BinaryOp::Min => a.corners(b, i128::min),
            BinaryOp::Max => a.corners(b, i128::max),
            BinaryOp::Div if b.lo >= 0 => a.corners(b, |a, b| a / b.max(1)),
            BinaryOp::Rem => {
                let most = (b.lo.abs().max(b.hi.abs()) - 1).max(0);
                Interval::new(a.lo.clamp(-most, 0), a.hi.clamp(0, most))
            }
            BinaryOp::Shl if is_count => a.corners(b, |a, b| a << b),
            BinaryOp::Shr if is_count => a.corners(b, |a, b| a >> b),
            BinaryOp::Shr => a.hull(Interval::point(0)),
            BinaryOp::And => {
                let masks = [a, b].into_iter().filter(|side| side.lo >= 0);
                Interval::new(0, masks.map(|side| side.hi).min()?)
            }
            BinaryOp::Or | BinaryOp::Xor if a.lo >= 0 && b.lo >= 0 => {
                Interval::new(0, (a.hi.max(b.hi) as u128 + 1).next_power_of_two() as i128 - 1)
            }
            _ => return None,
        })
    }
}

//! Deciding comparisons from [`Facts`], by a short search that cancels one atom at a time.

use super::facts::Facts;
use super::interval::Interval;
use super::linear::Linear;
use crate::ir::*;

/// The most inequalities that one proof may chain, and the most that it may try.
const STEPS: u32 = 4;
const ATTEMPTS: u32 = 150;

impl Facts {
    /// The value of `condition`, if it is certain.
    pub fn decide(&mut self, function: &Function, condition: Value) -> Option<bool> {
        self.decide_within(function, condition, 6)
    }

    fn decide_within(&mut self, function: &Function, condition: Value, depth: u32) -> Option<bool> {
        if let Some(truth) =
            function.as_const(condition).map(Const::as_bool).or(self.truth(condition))
        {
            return Some(truth);
        }
        let depth = depth.checked_sub(1)?;
        match function.node(condition) {
            Node::Unary(UnaryOp::Not, a) => {
                self.decide_within(function, a, depth).map(|truth| !truth)
            }
            Node::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                let decisive = Some(op == BinaryOp::Or);
                let sides = [a, b].map(|side| self.decide_within(function, side, depth));
                if sides.contains(&decisive) { decisive } else { sides[0].and(sides[1]) }
            }
            Node::Compare(op, a, b) if function.ty(a).is_integer() => {
                self.compare(function, op, a, b)
            }
            _ => None,
        }
    }

    fn compare(&mut self, function: &Function, op: CompareOp, a: Value, b: Value) -> Option<bool> {
        let mut order = |a, b, gap| self.proves_order(function, a, b, gap);
        match op {
            CompareOp::Lt | CompareOp::Le => {
                let gap = i128::from(op == CompareOp::Lt);
                if order(a, b, gap) { Some(true) } else { order(b, a, 1 - gap).then_some(false) }
            }
            CompareOp::Eq | CompareOp::Ne if a == b => Some(op == CompareOp::Eq),
            CompareOp::Eq | CompareOp::Ne => {
                (order(a, b, 1) || order(b, a, 1)).then_some(op == CompareOp::Ne)
            }
            CompareOp::Below if a == b => Some(false),
            CompareOp::Below => {
                (order(a, b, 1) && self.proves_natural(function, a)).then_some(true)
            }
        }
    }

    /// Whether `a + gap <= b` is certain.
    pub fn proves_order(&mut self, function: &Function, a: Value, b: Value, gap: i128) -> bool {
        if self.interval(function, a).hi + gap <= self.interval(function, b).lo {
            return true;
        }
        let slack = self.exact(function, b).minus(&self.exact(function, a)).offset(-gap);
        self.proves_nonnegative(function, &slack)
    }

    /// Whether `value >= 0` is certain.
    pub fn proves_natural(&mut self, function: &Function, value: Value) -> bool {
        self.interval(function, value).lo >= 0 || {
            let form = self.exact(function, value);
            self.proves_nonnegative(function, &form)
        }
    }

    pub fn proves_nonnegative(&mut self, function: &Function, goal: &Linear) -> bool {
        // Short proofs first: most need one step, and a wrong first step can use up the attempts.
        [1, 2, STEPS]
            .into_iter()
            .any(|steps| self.search(function, goal, steps, &mut ATTEMPTS.clone()))
    }

    fn search(
        &mut self,
        function: &Function,
        goal: &Linear,
        steps: u32,
        attempts: &mut u32,
    ) -> bool {
        if !goal.is_modest() || *attempts == 0 {
            return false;
        }
        *attempts -= 1;
        let range = self.form_interval(function, goal);
        if range.lo >= 0 || range.hi < 0 || steps == 0 {
            return range.lo >= 0;
        }
        for &(atom, wanted) in goal.terms.iter().rev() {
            let stated = self.inequalities(atom);
            let implied = self.implied(function, atom);
            for fact in implied.iter().chain(stated.iter().map(|fact| &**fact)) {
                let given = fact.coefficient(atom);
                if given.signum() != wanted.signum() || !fact.is_modest() {
                    continue;
                }
                // The goal is a whole number, so it is enough that its multiple exceeds -|given|.
                let rest =
                    goal.times(given.abs()).plus(-wanted.abs(), fact).offset(given.abs() - 1);
                if self.search(function, &rest, steps - 1, attempts) {
                    return true;
                }
            }
            if let Node::Binary(BinaryOp::Min | BinaryOp::Max, a, b) | Node::Select(_, a, b) =
                function.node(atom)
            {
                let holds_for_both = [a, b].into_iter().all(|side| {
                    let case = goal.substitute(atom, &self.exact(function, side));
                    self.search(function, &case, steps - 1, attempts)
                });
                if holds_for_both {
                    return true;
                }
            }
        }
        false
    }

    /// Forms that are at least zero because of how `atom` is computed.
    fn implied(&mut self, function: &Function, atom: Value) -> Vec<Linear> {
        let Node::Binary(op, a, b) = function.node(atom) else { return Vec::new() };
        let ty = function.ty(atom);
        if !ty.is_integer() {
            return Vec::new();
        }
        let own = Linear::atom(atom);
        let (of_a, of_b) = (self.interval(function, a), self.interval(function, b));
        let (x, y) = (self.exact(function, a), self.exact(function, b));
        let floor_of = |divisor: i128| {
            let rest = x.clone().plus(-divisor, &own);
            vec![rest.times(-1).offset(divisor - 1), rest]
        };
        let known = function.as_int(b);
        match op {
            BinaryOp::Min => vec![x.minus(&own), y.minus(&own)],
            BinaryOp::Max => vec![own.clone().minus(&x), own.minus(&y)],
            BinaryOp::Div if of_a.lo >= 0 && of_b.lo >= 0 => match known {
                Some(divisor @ 1..) => floor_of(divisor),
                _ => vec![x.minus(&own)],
            },
            BinaryOp::Shr => match known {
                Some(count) if (0..ty.bits().min(40).into()).contains(&count) => {
                    floor_of(1 << count)
                }
                _ => Vec::new(),
            },
            BinaryOp::Rem if of_b.lo >= 1 => vec![y.minus(&own).offset(-1)],
            BinaryOp::And => {
                let masks = [(x, of_a), (y, of_b)].into_iter().filter(|(_, of)| of.lo >= 0);
                masks.map(|(mask, _)| mask.minus(&own)).collect()
            }
            BinaryOp::Mul if of_a.times(of_b).fits(ty) => {
                let small = Interval::new(-(1 << 20), 1 << 20);
                [(of_a, y, of_b), (of_b, x, of_a)]
                    .into_iter()
                    .filter(|(factor, _, other)| factor.within(small) && other.lo >= 0)
                    .flat_map(|(factor, other, _)| {
                        [own.clone().plus(-factor.lo, &other), other.times(factor.hi).minus(&own)]
                    })
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

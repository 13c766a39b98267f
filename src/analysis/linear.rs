//! Integer values as sums of multiples of other values.

use crate::ir::*;

/// `constant + Σ coefficient * atom`, with the atoms in order and no zero coefficient.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    pub terms: Vec<(Value, i128)>,
    pub constant: i128,
}

/// How many operations one form looks through, so that long chains cost no more than short ones.
const REACH: u32 = 48;

impl Linear {
    pub fn constant(constant: i128) -> Linear {
        Linear { terms: Vec::new(), constant }
    }

    pub fn atom(atom: Value) -> Linear {
        Linear { terms: vec![(atom, 1)], constant: 0 }
    }

    /// A form that equals `value` modulo its type's width, whether or not the arithmetic wraps.
    pub fn of(function: &Function, value: Value) -> Linear {
        let mut form = Linear::default();
        form.absorb(function, value, 1, &mut REACH.clone());
        form.wrapped(function.ty(value))
    }

    fn absorb(&mut self, function: &Function, value: Value, scale: i64, reach: &mut u32) {
        let known = |value| function.as_int(value).map(|int| int as i64);
        if let Some(int) = known(value) {
            self.constant += i128::from(int.wrapping_mul(scale));
            return;
        }
        *reach = reach.saturating_sub(1);
        let parts: &[(Value, i64)] = match function.node(value) {
            _ if *reach == 0 => &[],
            Node::Binary(BinaryOp::Add, a, b) => &[(a, 1), (b, 1)],
            Node::Binary(BinaryOp::Sub, a, b) => &[(a, 1), (b, -1)],
            Node::Unary(UnaryOp::Neg, a) => &[(a, -1)],
            Node::Binary(BinaryOp::Mul, a, b) => match (known(a), known(b)) {
                (_, Some(factor)) => &[(a, factor)],
                (Some(factor), _) => &[(b, factor)],
                _ => &[],
            },
            Node::Binary(BinaryOp::Shl, a, b) => match known(b) {
                Some(count) => &[(a, 1 << (count as u32 % function.ty(a).bits()))],
                None => &[],
            },
            _ => &[],
        };
        if parts.is_empty() {
            self.add_term(value, scale.into());
        }
        for &(part, factor) in parts {
            self.absorb(function, part, scale.wrapping_mul(factor), reach);
        }
    }

    /// With every number reduced to the signed range of `ty`'s width.
    pub fn wrapped(mut self, ty: Type) -> Linear {
        let spare = 128 - ty.bits();
        let wrap = |number: i128| (number << spare) >> spare;
        self.constant = wrap(self.constant);
        self.terms.retain_mut(|(_, coefficient)| {
            *coefficient = wrap(*coefficient);
            *coefficient != 0
        });
        self
    }

    pub fn add_term(&mut self, atom: Value, coefficient: i128) {
        match self.terms.binary_search_by_key(&atom, |term| term.0) {
            Ok(at) if self.terms[at].1 == -coefficient => drop(self.terms.remove(at)),
            Ok(at) => self.terms[at].1 += coefficient,
            Err(at) if coefficient != 0 => self.terms.insert(at, (atom, coefficient)),
            Err(_) => {}
        }
    }

    /// `self + factor * other`.
    pub fn plus(mut self, factor: i128, other: &Linear) -> Linear {
        other
            .terms
            .iter()
            .for_each(|&(atom, coefficient)| self.add_term(atom, factor * coefficient));
        self.offset(factor * other.constant)
    }

    pub fn minus(self, other: &Linear) -> Linear {
        self.plus(-1, other)
    }

    pub fn times(&self, factor: i128) -> Linear {
        Linear::default().plus(factor, self)
    }

    pub fn offset(mut self, constant: i128) -> Linear {
        self.constant += constant;
        self
    }

    /// With `form` in the place of `atom`.
    pub fn substitute(&self, atom: Value, form: &Linear) -> Linear {
        self.clone().plus(self.coefficient(atom), &form.clone().minus(&Linear::atom(atom)))
    }

    pub fn coefficient(&self, atom: Value) -> i128 {
        self.terms.iter().find(|term| term.0 == atom).map_or(0, |term| term.1)
    }

    pub fn atoms(&self) -> impl Iterator<Item = Value> {
        self.terms.iter().map(|term| term.0)
    }

    /// The terms that pass `test`, then the others with the constant.
    pub fn partition(&self, mut test: impl FnMut(Value, i128) -> bool) -> (Linear, Linear) {
        let (chosen, others) = self.terms.iter().partition(|term| test(term.0, term.1));
        (Linear { terms: chosen, constant: 0 }, Linear { terms: others, constant: self.constant })
    }

    /// Whether scaling it by one of its own kind and bounding it cannot overflow an `i128`.
    pub fn is_modest(&self) -> bool {
        self.constant.abs() < 1 << 80 && self.terms.iter().all(|term| term.1.abs() < 1 << 40)
    }

    /// The form as a value of type `ty`. What is defined first is added first and the constant
    /// last, so that sums which differ only late share their start and loops can hoist it.
    pub fn build(&self, function: &mut Function, ty: Type) -> Value {
        let mut terms = self.terms.clone();
        terms.sort_by_key(|&(atom, _)| function.anchor(atom));
        let mut sum = None;
        for (atom, coefficient) in terms {
            let subtract = coefficient < 0 && sum.is_some();
            let factor = if subtract { -coefficient } else { coefficient };
            let mut term = function.convert(atom, ty);
            if factor != 1 {
                term = function.binary_int(BinaryOp::Mul, term, factor as i64);
            }
            let op = if subtract { BinaryOp::Sub } else { BinaryOp::Add };
            sum = Some(sum.map_or(term, |sum| function.binary(op, sum, term)));
        }
        match sum {
            Some(sum) if self.constant == 0 => sum,
            Some(sum) => function.binary_int(BinaryOp::Add, sum, self.constant as i64),
            None => function.constant(Const::int(ty, self.constant)),
        }
    }
}

/// Whether two simplified accesses to one array are a constant number of cells apart, and not zero.
pub fn are_apart(function: &Function, a: &Access, b: &Access) -> bool {
    let [from, to] = [a, b].map(|access| base_and_offset(function, access.index));
    a.ty == b.ty && from.0 == to.0 && from.1 != to.1
}

/// A simplified index as what varies, if anything does, and a constant added to it.
pub fn base_and_offset(function: &Function, index: Value) -> (Option<Value>, i64) {
    match function.node(index) {
        Node::Const(constant) => (None, constant.as_int() as i64),
        Node::Binary(BinaryOp::Add, base, offset) => match function.as_int(offset) {
            Some(offset) => (Some(base), offset as i64),
            None => (Some(index), 0),
        },
        _ => (Some(index), 0),
    }
}

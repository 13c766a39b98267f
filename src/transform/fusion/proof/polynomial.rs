//! Polynomials with integer coefficients over values of the IR.
//!
//! The polynomial of a value is congruent to it modulo two to the width of its type. So equal
//! polynomials mean equal values whatever wraps, while comparisons also need bounds.

use std::collections::BTreeMap;
use std::ops::{Add, Neg, Sub};

use crate::ir::*;

/// Products beyond these sizes are not expanded.
const MOST_TERMS: usize = 48;
const MOST_DEGREE: usize = 6;
const MOST_COEFFICIENT: u128 = 1 << 100;

/// A value that is not taken apart. Greater atoms are defined in terms of lesser ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Atom {
    /// Whether it is the value at the other of two accesses that are being compared.
    pub is_twin: bool,
    pub role: Role,
    pub value: Value,
}

impl Atom {
    pub fn new(role: Role, value: Value) -> Atom {
        Atom { is_twin: false, role, value }
    }

    /// The same value at another access, where only those of the host are sure to be equal.
    pub fn twin(self) -> Atom {
        Atom { is_twin: self.role != Role::Fixed, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A value of the host: the same for all items of neighbouring launches.
    Fixed,
    /// The group index in one dimension.
    Group(u8),
    /// The local index in one dimension, or the global one where there are no groups.
    Item(u8),
    /// May be different at each access.
    Varying,
}

/// Sorted atoms, multiplied.
pub type Monomial = Vec<Atom>;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Polynomial(BTreeMap<Monomial, i128>);

impl From<i128> for Polynomial {
    fn from(constant: i128) -> Polynomial {
        Polynomial::from_iter([(Vec::new(), constant)])
    }
}

impl From<Atom> for Polynomial {
    fn from(atom: Atom) -> Polynomial {
        Polynomial::from_iter([(vec![atom], 1)])
    }
}

impl FromIterator<(Monomial, i128)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, i128)>>(terms: I) -> Polynomial {
        let mut sum = BTreeMap::new();
        for (monomial, coefficient) in terms {
            *sum.entry(monomial).or_insert(0) += coefficient;
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Polynomial(sum)
    }
}

impl Polynomial {
    pub fn terms(&self) -> impl Iterator<Item = (&Monomial, i128)> {
        self.0.iter().map(|(monomial, &coefficient)| (monomial, coefficient))
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.0.keys().flatten().copied()
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_fixed(&self) -> bool {
        self.atoms().all(|atom| atom.role == Role::Fixed)
    }

    pub fn constant_term(&self) -> i128 {
        self.0.get(&[][..]).copied().unwrap_or(0)
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.atoms().next().is_none().then(|| self.constant_term())
    }

    /// The terms whose atoms all pass `test`.
    pub fn part(&self, test: impl Fn(Atom) -> bool) -> Polynomial {
        let terms = self.terms().filter(|(monomial, _)| monomial.iter().all(|&atom| test(atom)));
        terms.map(|(monomial, coefficient)| (monomial.clone(), coefficient)).collect()
    }

    pub fn fixed_part(&self) -> Polynomial {
        self.part(|atom| atom.role == Role::Fixed)
    }

    /// With the [twin](Atom::twin) of each atom, which keeps their order.
    pub fn twin(&self) -> Polynomial {
        let twins = |monomial: &Monomial| monomial.iter().map(|atom| atom.twin()).collect();
        self.terms().map(|(monomial, coefficient)| (twins(monomial), coefficient)).collect()
    }

    /// `(factor, rest)` with `self = factor * atom + rest`, unless `atom` is squared.
    pub fn linear_in(&self, atom: Atom) -> Option<(Polynomial, Polynomial)> {
        let (factor, rest) = self.divide(&atom.into());
        let squared = factor.atoms().any(|other| other == atom);
        (!squared).then_some((factor, rest))
    }

    /// None if the product is too large to be of use.
    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        if self.0.len() * other.0.len() > MOST_TERMS {
            return None;
        }
        let pairs = self.terms().flat_map(|a| other.terms().map(move |b| (a, b)));
        let products = pairs.map(|((a, x), (b, y))| {
            let mut monomial = [&a[..], &b[..]].concat();
            monomial.sort();
            let coefficient = x.checked_mul(y)?;
            (monomial.len() <= MOST_DEGREE && coefficient.unsigned_abs() <= MOST_COEFFICIENT)
                .then_some((monomial, coefficient))
        });
        products.collect()
    }

    pub fn is_manageable(&self) -> bool {
        self.times(&1.into()).is_some()
    }

    /// `(quotient, rest)` with `self = quotient * divisor + rest`. A term that is no multiple stays
    /// whole in the rest, except that a constant is reduced by a constant divisor.
    pub fn divide(&self, divisor: &Polynomial) -> (Polynomial, Polynomial) {
        let (mut quotient, mut rest) = (Polynomial::default(), self.clone());
        let Some((lead, scale)) = divisor.leading_term() else { return (quotient, rest) };
        let multiple = |(monomial, coefficient): (&Monomial, i128)| {
            let mut others = monomial.clone();
            for atom in lead {
                others.remove(others.iter().position(|other| other == atom)?);
            }
            let factor = coefficient.div_euclid(scale);
            (factor != 0 && (monomial.is_empty() || coefficient % scale == 0))
                .then(|| Polynomial::from_iter([(others, factor)]))
        };
        for _ in 0..MOST_TERMS {
            let Some(factor) = rest.terms().find_map(multiple) else { break };
            let Some(product) = factor.times(divisor) else { break };
            (quotient, rest) = (&quotient + &factor, &rest - &product);
        }
        (quotient, rest)
    }

    /// The term of the highest degree.
    pub fn leading_term(&self) -> Option<(&Monomial, i128)> {
        self.terms().max_by_key(|(monomial, _)| (monomial.len(), *monomial))
    }

    /// An `I64` that computes it.
    pub fn to_value(&self, function: &mut Function) -> Value {
        let mut sum = None;
        for (monomial, coefficient) in self.0.iter().rev() {
            let mut factors: Vec<_> =
                monomial.iter().map(|atom| function.convert(atom.value, Type::I64)).collect();
            if *coefficient != 1 || factors.is_empty() {
                factors.push(function.int(*coefficient as i64));
            }
            let term = factors.into_iter().reduce(|a, b| function.binary(BinaryOp::Mul, a, b));
            sum = sum.into_iter().chain(term).reduce(|a, b| function.binary(BinaryOp::Add, a, b));
        }
        sum.unwrap_or_else(|| function.int(0))
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: &Polynomial) -> Polynomial {
        self.0.clone().into_iter().chain(other.0.clone()).collect()
    }
}

impl Add<i128> for &Polynomial {
    type Output = Polynomial;

    fn add(self, constant: i128) -> Polynomial {
        self + &Polynomial::from(constant)
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        self.terms().map(|(monomial, coefficient)| (monomial.clone(), -coefficient)).collect()
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: &Polynomial) -> Polynomial {
        self + &-other
    }
}

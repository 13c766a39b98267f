//! Bounds of polynomials, taken as integers that do not wrap, under a set of inequalities.

use std::collections::{BTreeMap, BTreeSet};

use super::polynomial::{Atom, Polynomial};

/// Stands for every number at least this large.
const INFINITY: i128 = 1 << 120;

/// The most eliminations that one question may take.
const FUEL: u32 = 200;

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub lo: i128,
    pub hi: i128,
}

impl Interval {
    /// All that any type can hold.
    const ANY_VALUE: Interval = Interval { lo: i64::MIN as i128, hi: u64::MAX as i128 };

    fn clamped(lo: i128, hi: i128) -> Interval {
        Interval { lo: lo.clamp(-INFINITY, INFINITY), hi: hi.clamp(-INFINITY, INFINITY) }
    }

    fn times(self, other: Interval) -> Interval {
        let mut corners =
            [(self.lo, other.lo), (self.lo, other.hi), (self.hi, other.lo), (self.hi, other.hi)]
                .map(|(a, b)| a.saturating_mul(b));
        corners.sort();
        Interval::clamped(corners[0], corners[3])
    }

    fn plus(self, other: Interval) -> Interval {
        let lo = if self.lo.min(other.lo) == -INFINITY { -INFINITY } else { self.lo + other.lo };
        let hi = if self.hi.max(other.hi) == INFINITY { INFINITY } else { self.hi + other.hi };
        Interval::clamped(lo, hi)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bounds {
    intervals: BTreeMap<Atom, Interval>,
    /// Polynomials that are not negative, each under its greatest atom.
    inequalities: BTreeMap<Atom, BTreeSet<Polynomial>>,
    /// Atoms that equal one of two polynomials.
    choices: BTreeMap<Atom, [Polynomial; 2]>,
    /// `(index, size)` where `0 <= index < size` holds once `index` has wrapped.
    windows: BTreeSet<(Polynomial, Polynomial)>,
    counters: BTreeMap<Atom, Counter>,
    origins: BTreeMap<Polynomial, Origin>,
}

/// How a result was computed from `operand` and a value of the host.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// Different operands give different results, as with `operand ^ key`.
    Permutation { operand: Polynomial, key: Polynomial },
    /// The result is the exact `operand` less a multiple of `modulus`, which `quotient` counts.
    Remainder { operand: Polynomial, modulus: Polynomial, quotient: Option<Polynomial> },
}

impl Origin {
    fn atoms(&self) -> Vec<Atom> {
        let (Origin::Permutation { operand, key: fixed }
        | Origin::Remainder { operand, modulus: fixed, .. }) = self;
        operand.atoms().chain(fixed.atoms()).collect()
    }
}

/// A loop's counter is exactly `start` and some whole steps.
#[derive(Clone, Debug, PartialEq)]
pub struct Counter {
    pub start: Polynomial,
    pub step: Polynomial,
}

impl Bounds {
    pub fn interval_of(&self, atom: Atom) -> Interval {
        self.intervals.get(&atom).copied().unwrap_or(Interval::ANY_VALUE)
    }

    /// A quick estimate that takes each atom by itself.
    pub fn interval(&self, of: &Polynomial) -> Interval {
        let terms = of.terms().map(|(monomial, coefficient)| {
            let factors = monomial.iter().map(|&atom| self.interval_of(atom));
            factors.fold(Interval { lo: coefficient, hi: coefficient }, Interval::times)
        });
        terms.fold(Interval { lo: 0, hi: 0 }, Interval::plus)
    }

    pub fn confine(&mut self, atom: Atom, lo: i128, hi: i128) {
        let known = self.interval_of(atom);
        self.intervals.insert(atom, Interval { lo: known.lo.max(lo), hi: known.hi.min(hi) });
    }

    pub fn assume_not_negative(&mut self, fact: Polynomial) {
        let atoms: BTreeSet<_> = fact.atoms().collect();
        for &atom in &atoms {
            let Some((factor, rest)) = fact.linear_in(atom) else { continue };
            let (Some(factor), most) = (factor.as_constant(), self.interval(&rest).hi) else {
                continue;
            };
            if most.abs() == INFINITY {
                continue;
            }
            let limit = most.div_euclid(factor.abs());
            if factor > 0 {
                self.confine(atom, -limit, INFINITY);
            } else {
                self.confine(atom, -INFINITY, limit);
            }
        }
        if let Some(&greatest) = atoms.last().filter(|_| atoms.len() > 1) {
            self.inequalities.entry(greatest).or_default().insert(fact);
        }
    }

    pub fn assume_choice(&mut self, atom: Atom, options: [Polynomial; 2]) {
        let [a, b] = options.each_ref().map(|option| self.interval(option));
        self.confine(atom, a.lo.min(b.lo), a.hi.max(b.hi));
        self.choices.insert(atom, options);
    }

    pub fn assume_window(&mut self, index: Polynomial, size: Polynomial) {
        self.windows.insert((index, size));
    }

    pub fn assume_counter(&mut self, atom: Atom, counter: Counter) {
        self.counters.insert(atom, counter);
    }

    pub fn assume_origin(&mut self, result: Polynomial, origin: Origin) {
        self.origins.insert(result, origin);
    }

    pub fn origins(&self) -> &BTreeMap<Polynomial, Origin> {
        &self.origins
    }

    /// A guess at the form of `of`: each counter at its start, and each choice between a moving
    /// value and a fixed limit as the moving one.
    pub fn typical(&self, of: &Polynomial) -> Polynomial {
        if let Some((counter, offset)) = self.as_counter(of) {
            return &counter.start + &offset;
        }
        let unclamped = |form: &Polynomial, atom: Atom| {
            let options =
                self.choices.get(&atom).filter(|it| it.iter().any(Polynomial::is_fixed))?;
            let moving = options.iter().find(|option| !option.is_fixed())?;
            let (factor, rest) = form.linear_in(atom)?;
            Some(&factor.times(moving)? + &rest)
        };
        of.atoms().fold(of.clone(), |form, atom| unclamped(&form, atom).unwrap_or(form))
    }

    /// The inequalities that hold if both accesses happen, with the twins of the atoms of `other`.
    pub fn beside(&self, other: &Bounds) -> Bounds {
        let mut both = self.clone();
        for (atom, interval) in &other.intervals {
            both.confine(atom.twin(), interval.lo, interval.hi);
        }
        for (atom, facts) in &other.inequalities {
            let known = both.inequalities.entry(atom.twin()).or_default();
            known.extend(facts.iter().map(Polynomial::twin));
        }
        for (atom, options) in &other.choices {
            both.choices.insert(atom.twin(), options.each_ref().map(Polynomial::twin));
        }
        both
    }

    /// If `of` is a counter and a fixed offset, those two.
    pub fn as_counter(&self, of: &Polynomial) -> Option<(&Counter, Polynomial)> {
        let (atom, offset) = (of.atoms().max()?, of.fixed_part());
        (of - &offset == atom.into()).then_some((self.counters.get(&atom)?, offset))
    }

    pub fn not_negative(&self, of: &Polynomial) -> bool {
        self.search(of, 0, &mut { FUEL }) >= 0
    }

    /// Whether `0 <= index < size`, once `index` has wrapped.
    pub fn within(&self, index: &Polynomial, size: &Polynomial) -> bool {
        self.windows_of(index).any(|known| self.not_negative(&(size - known)))
            || self.not_negative(index) && self.not_negative(&(&(size - index) + -1))
    }

    /// The tightest constant bounds that can be found, once `of` has wrapped.
    pub fn range(&self, of: &Polynomial) -> Option<Interval> {
        let least = |of: &Polynomial| self.search(of, INFINITY, &mut { FUEL });
        let (lo, hi) = (least(of), -least(&-of));
        let exact = (lo >= i64::MIN.into() && hi <= i64::MAX.into()).then_some(Interval { lo, hi });
        let checked = self.windows_of(of).map(|size| Interval { lo: 0, hi: -least(&-size) - 1 });
        checked.chain(exact).min_by_key(|range| range.hi - range.lo)
    }

    /// The indices that are known to be in `0..size`, once they have wrapped.
    pub fn indices_below<'a>(
        &'a self,
        size: &'a Polynomial,
    ) -> impl Iterator<Item = &'a Polynomial> {
        self.windows.iter().filter(move |(_, known)| known == size).map(|(index, _)| index)
    }

    fn windows_of<'a>(&'a self, of: &'a Polynomial) -> impl Iterator<Item = &'a Polynomial> {
        self.windows.iter().filter(move |(index, _)| index == of).map(|(_, size)| size)
    }

    /// A lower bound, found by eliminating the greatest atom. Any at or above `goal` will do.
    fn search(&self, of: &Polynomial, goal: i128, fuel: &mut u32) -> i128 {
        let mut best = self.interval(of).lo;
        let Some(atom) = of.atoms().max().filter(|_| best < goal && *fuel > 0) else { return best };
        *fuel -= 1;
        let Some((factor, rest)) = of.linear_in(atom) else { return best };
        let with = |value: &Polynomial| factor.times(value).map(|product| &product + &rest);
        let Interval { lo, hi } = self.interval(&factor);
        if lo >= 0 || hi <= 0 {
            let rising = lo >= 0;
            for fact in self.inequalities.get(&atom).into_iter().flatten() {
                if let Some((scale, scaled)) = eliminate(of, atom, &factor, rising, fact) {
                    let bound = self.search(&scaled, goal.saturating_mul(scale), fuel);
                    if bound > -INFINITY {
                        best = best.max(round_up(of, -(-bound).div_euclid(scale)));
                    }
                }
                if best >= goal {
                    return best;
                }
            }
            let Interval { lo, hi } = self.interval_of(atom);
            if let Some(extreme) = with(&if rising { lo } else { hi }.into()) {
                best = best.max(self.search(&extreme, goal, fuel));
            }
        }
        if let Some([a, b]) = self.choices.get(&atom).filter(|_| best < goal)
            && let (Some(a), Some(b)) = (with(a), with(b))
        {
            best = best.max(self.search(&a, goal, fuel).min(self.search(&b, goal, fuel)));
        }
        best
    }

    /// Only what can bear on polynomials of `atoms`.
    pub fn about(&self, atoms: impl IntoIterator<Item = Atom>) -> Bounds {
        let mut kept = Bounds::default();
        let mut open: Vec<_> = atoms.into_iter().collect();
        while let Some(atom) = open.pop() {
            if kept.intervals.insert(atom, self.interval_of(atom)).is_some() {
                continue;
            }
            if let Some(facts) = self.inequalities.get(&atom) {
                open.extend(facts.iter().flat_map(Polynomial::atoms));
                kept.inequalities.insert(atom, facts.clone());
            }
            if let Some(options) = self.choices.get(&atom) {
                open.extend(options.iter().flat_map(Polynomial::atoms));
                kept.choices.insert(atom, options.clone());
            }
            if let Some(counter) = self.counters.get(&atom) {
                open.extend(counter.start.atoms().chain(counter.step.atoms()));
                kept.counters.insert(atom, counter.clone());
            }
            for window in self.windows.iter().filter(|(of, _)| of.atoms().max() == Some(atom)) {
                open.extend(window.1.atoms());
                kept.windows.insert(window.clone());
            }
            for (result, origin) in &self.origins {
                if result.atoms().max() == Some(atom) {
                    open.extend(origin.atoms());
                    kept.origins.insert(result.clone(), origin.clone());
                }
            }
        }
        kept
    }
}

/// A positive scale, and a polynomial without `atom` that is at most `scale * of`. In `of`, `atom`
/// has `factor`, which is not negative if `rising`, else not positive.
fn eliminate(
    of: &Polynomial,
    atom: Atom,
    factor: &Polynomial,
    rising: bool,
    fact: &Polynomial,
) -> Option<(i128, Polynomial)> {
    let weight = fact.linear_in(atom)?.0.as_constant().filter(|weight| (*weight > 0) == rising)?;
    let slack = fact.times(&if rising { factor.clone() } else { -factor })?;
    Some((weight.abs(), &of.times(&weight.abs().into())? - &slack))
}

/// The first number from `bound` on that the coefficients of `of` allow it to be.
fn round_up(of: &Polynomial, bound: i128) -> i128 {
    fn gcd(a: i128, b: i128) -> i128 {
        if b == 0 { a.abs() } else { gcd(b, a % b) }
    }
    let variable = of.terms().filter(|(monomial, _)| !monomial.is_empty());
    let step = variable.map(|(_, coefficient)| coefficient).fold(0, gcd);
    bound + (of.constant_term() - bound).rem_euclid(step.max(1))
}

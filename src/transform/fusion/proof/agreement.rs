//! What must be equal at several accesses, given that they touch the same cell.

use std::collections::BTreeSet;

use super::bounds::Origin;
use super::polynomial::{Atom, Role};
use super::{Polynomial, Touch};

/// Values that are the same at all the accesses, modulo two to the 64.
pub struct Agreement<'a> {
    touches: &'a [&'a Touch],
    atoms: BTreeSet<Atom>,
    forms: Vec<Polynomial>,
    /// The results that have one origin at all the accesses, and have not yet given it away.
    untraced: Vec<(&'a Polynomial, &'a Origin)>,
}

impl<'a> Agreement<'a> {
    pub fn new(touches: &'a [&'a Touch]) -> Agreement<'a> {
        let has_one_value = |&index: &Atom| {
            let first = touches[0].bounds.interval_of(index);
            first.lo == first.hi && touches.iter().all(|it| it.bounds.interval_of(index) == first)
        };
        let is_shared = |&(result, origin): &(&Polynomial, &Origin)| {
            touches.iter().all(|touch| touch.bounds.origins().get(result) == Some(origin))
        };
        Agreement {
            touches,
            atoms: touches[0].item.iter().copied().filter(has_one_value).collect(),
            forms: Vec::new(),
            untraced: touches[0].bounds.origins().iter().filter(is_shared).collect(),
        }
    }

    pub fn includes(&self, atom: Atom) -> bool {
        is_known(atom, &self.atoms)
    }

    pub fn add(&mut self, forms: impl IntoIterator<Item = Polynomial>) {
        self.forms.extend(forms);
        while let Some(atom) = self.forms.iter().find_map(|form| pinned_by(form, &self.atoms)) {
            self.atoms.insert(atom);
        }
    }

    /// A further operand that must be the same, since a result that only it can give is.
    pub fn next_operand(&mut self) -> Option<&'a Polynomial> {
        let mut untraced = self.untraced.iter();
        let at =
            untraced.position(|(result, origin)| self.holds(result) && self.inverts(origin))?;
        let (Origin::Permutation { operand, .. } | Origin::Remainder { operand, .. }) =
            self.untraced.swap_remove(at).1;
        Some(operand)
    }

    fn holds(&self, form: &Polynomial) -> bool {
        let is_settled = |rest: &Polynomial| rest.atoms().all(|atom| self.includes(atom));
        is_settled(form)
            || self.forms.iter().any(|it| is_settled(&(form - it)) || is_settled(&(form + it)))
    }

    /// Whether equal results come from equal operands.
    fn inverts(&self, origin: &Origin) -> bool {
        let Origin::Remainder { operand, modulus, quotient } = origin else { return true };
        let moving = operand - &operand.part(|atom| self.includes(atom));
        // Not `Bounds::within`: a window holds only after wrapping, which loses the congruence.
        let is_within_one_turn = |offset: &Polynomial| {
            let room = &(modulus - offset) + -1;
            let mut bounds = self.touches.iter().map(|touch| &touch.bounds);
            bounds.all(|bounds| bounds.not_negative(offset) && bounds.not_negative(&room))
        };
        quotient.as_ref().is_some_and(|quotient| self.holds(quotient))
            || is_within_one_turn(&moving)
            || is_within_one_turn(&-&moving)
    }
}

fn is_known(atom: Atom, pinned: &BTreeSet<Atom>) -> bool {
    atom.role == Role::Fixed || pinned.contains(&atom)
}

/// The one further atom that can be computed from `form` and the `pinned` ones.
pub fn pinned_by(form: &Polynomial, pinned: &BTreeSet<Atom>) -> Option<Atom> {
    let known = |&atom: &Atom| is_known(atom, pinned);
    let mut unknown = form.terms().filter(|(monomial, _)| !monomial.iter().all(known));
    match (unknown.next()?, unknown.next()) {
        // An odd factor has an inverse, however the product wraps.
        ((monomial, factor), None) if monomial.len() == 1 && factor % 2 != 0 => Some(monomial[0]),
        _ => None,
    }
}

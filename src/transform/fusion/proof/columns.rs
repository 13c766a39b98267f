//! Who can touch the same cell: splits the indices of several accesses into matching digits.
//!
//! If `a = q * radix + r` and `b = q' * radix + r'`, with both rests in `0..radix` and no overflow,
//! then `a = b` just when `q = q'` and `r = r'`. A digit that is the same index of the item in all
//! the accesses shows that a cell belongs to items that agree on that index.

use std::collections::BTreeSet;

use super::agreement::{Agreement, pinned_by};
use super::bounds::Interval;
use super::polynomial::{Atom, Role};
use super::{Polynomial, Touch};

/// Two numbers of at most this size are equal if they are congruent modulo two to the 64.
const NO_WRAP: i128 = 1 << 62;

const MOST_SPLITS: u32 = 6;

/// Who has a cell to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Item,
    Group,
}

impl Owner {
    fn is_named_by(self, atom: Atom) -> bool {
        matches!((self, atom.role), (_, Role::Group(_)) | (Owner::Item, Role::Item(_)))
    }
}

/// One digit of each access.
type Column = Vec<Polynomial>;

/// Accesses to one buffer by kernels with one numbering of their items. Two of them touch the same
/// cell just when all their digits are equal.
pub struct Columns<'a> {
    touches: &'a [&'a Touch],
    /// The most significant first.
    columns: Vec<Column>,
}

/// Where the cells of one owner go in an array of its own.
pub struct Compaction {
    pub shape: Vec<i128>,
    /// For each access, an index for each dimension.
    pub indices: Vec<Vec<Polynomial>>,
}

impl<'a> Columns<'a> {
    pub fn of(touches: &'a [&'a Touch]) -> Columns<'a> {
        let mut sizes = vec![Polynomial::from(1)];
        for size in &touches[0].shape {
            sizes.extend(sizes.last().and_then(|outer| outer.times(size)));
        }
        sizes.extend(touches[0].range_products.clone());
        let mut columns = Columns { touches, columns: Vec::new() };
        columns.split(columns.whole_indices(), &sizes, MOST_SPLITS);
        columns
    }

    fn whole_indices(&self) -> Column {
        self.touches.iter().map(|touch| touch.index.clone()).collect()
    }

    /// Whether two accesses never touch the same cell.
    pub fn are_disjoint(&self) -> bool {
        let bounds = self.touches[0].bounds.beside(&self.touches[1].bounds);
        let before = |low: &Polynomial, high: &Polynomial| {
            bounds.not_negative(&(&(high - low) + -1))
                && bounds.not_negative(&(low + NO_WRAP))
                && bounds.not_negative(&(&-high + NO_WRAP))
        };
        let apart = |column: &Column| {
            let (first, second) = (&column[0], &column[1].twin());
            before(first, second) || before(second, first)
        };
        self.columns.iter().any(apart) || apart(&self.whole_indices())
    }

    /// Whether two accesses with different indices meet only within one item, as the two halves of
    /// a reversal do in the middle.
    pub fn meet_within_item(&self) -> bool {
        let bounds = self.touches[0].bounds.beside(&self.touches[1].bounds);
        let is_small = |of: &Polynomial| {
            bounds.not_negative(&(of + NO_WRAP)) && bounds.not_negative(&(&-of + NO_WRAP))
        };
        let mut agreement = Agreement::new(self.touches);
        agreement.add(self.shared_digits());
        for column in &self.columns {
            // This is zero where they meet, so adding it to a bound changes nothing.
            let gap = &column[0] - &column[1].twin();
            let is_never_negative =
                |of: &Polynomial| [of + &gap, of - &gap].iter().any(|it| bounds.not_negative(it));
            let position = column[0].part(|atom| self.touches[0].item.contains(&atom));
            let distance = &position - &position.twin();
            if is_small(&gap) && is_never_negative(&distance) && is_never_negative(&-&distance) {
                agreement.add(self.digits_of(vec![position; 2]));
            }
        }
        self.touches[0].item.iter().all(|&index| agreement.includes(index))
    }

    /// The smallest set of items that is sure to make all the accesses of any one cell.
    pub fn owner(&self) -> Option<Owner> {
        let item = &self.touches[0].item;
        let mut agreement = Agreement::new(self.touches);
        agreement.add(self.shared_digits());
        for starts in self.columns.iter().filter_map(|column| self.starts_of_strides(column)) {
            agreement.add(self.digits_of(starts));
        }
        while let Some(operand) = agreement.next_operand() {
            agreement.add([operand.clone()]);
            agreement.add(self.digits_of(vec![operand.clone(); self.touches.len()]));
        }
        [Owner::Item, Owner::Group].into_iter().find(|owner| {
            let mut names = item.iter().filter(|&&index| owner.is_named_by(index)).peekable();
            names.peek().is_some() && names.all(|&index| agreement.includes(index))
        })
    }

    fn shared_digits(&self) -> Vec<Polynomial> {
        self.columns.iter().filter_map(|column| shared_digit(column).cloned()).collect()
    }

    /// The shared digits of another number that is the same at all the accesses.
    fn digits_of(&self, column: Column) -> Vec<Polynomial> {
        let mut implied = Columns { touches: self.touches, columns: Vec::new() };
        implied.split(column, &[], MOST_SPLITS);
        implied.shared_digits()
    }

    /// Counters with one step, which start less than a step apart, meet only if they start together.
    fn starts_of_strides(&self, column: &Column) -> Option<Column> {
        let (first, offset) = self.touches[0].bounds.as_counter(&column[0])?;
        let start = |(digit, touch): (&Polynomial, &&Touch)| {
            let (own, own_offset) = touch.bounds.as_counter(digit)?;
            let start = &own.start - &first.start.fixed_part();
            let is_in_first_step = touch.bounds.not_negative(&start)
                && touch.bounds.not_negative(&(&(&own.step - &start) + -1));
            (own.step == first.step
                && own.step.is_fixed()
                && own_offset == offset
                && is_in_first_step)
                .then_some(start)
        };
        column.iter().zip(self.touches).map(start).collect()
    }

    /// Forms of the digits that suggest how the column may split. They prove nothing.
    fn typical(&self, column: &Column) -> Column {
        column.iter().zip(self.touches).map(|(digit, touch)| touch.bounds.typical(digit)).collect()
    }

    /// For cells that belong to `owner`. None if it may have more than `most_cells`.
    pub fn compaction(&self, owner: Owner, most_cells: i128) -> Option<Compaction> {
        let mut compaction =
            Compaction { shape: Vec::new(), indices: vec![Vec::new(); self.touches.len()] };
        let mut cells = 1;
        for column in &self.columns {
            let names_owner = |atom: Atom| {
                atom.role == Role::Fixed
                    || owner.is_named_by(atom)
                    || owner == Owner::Item
                        && self.touches.iter().all(|touch| touch.settled.contains(&atom))
            };
            if shared_digit(column).is_some_and(|digit| digit.atoms().all(names_owner)) {
                continue;
            }
            let digits = || column.iter().zip(self.touches);
            let ranges: Vec<Interval> =
                digits().map(|(digit, touch)| touch.bounds.range(digit)).collect::<Option<_>>()?;
            let lo = ranges.iter().map(|range| range.lo).min()?;
            let size = (ranges.iter().map(|range| range.hi).max()? - lo + 1).max(1);
            cells = size.checked_mul(cells).filter(|&cells| cells <= most_cells)?;
            compaction.shape.push(size);
            for (index, digit) in compaction.indices.iter_mut().zip(column) {
                index.push(digit + -lo);
            }
        }
        Some(compaction)
    }

    /// `sizes` are numbers of cells, which therefore did not overflow.
    fn split(&mut self, column: Column, sizes: &[Polynomial], depth: u32) {
        let is_plain = column.iter().all(|digit| digit.as_constant().is_some())
            || shared_digit(&column)
                .and_then(|digit| pinned_by(digit, &BTreeSet::new()))
                .is_some_and(|atom| atom.role != Role::Varying);
        if depth > 0 && !is_plain {
            let bases = bases(&column);
            for radix in self.radices(&[&column[..], &self.typical(&column)].concat()) {
                let exact =
                    sizes.iter().map(|size| size.divide(&radix)).filter(|(_, rest)| rest.is_zero());
                let counts: Vec<_> = exact.map(|(count, _)| count).collect();
                let mut tries =
                    bases.iter().map(|base| self.split_by(&column, base, &radix, &counts));
                if let Some((high, low)) = tries.find_map(|digits| digits) {
                    self.split(high, &[&counts, sizes].concat(), depth - 1);
                    return self.split(low, &[&[radix], sizes].concat(), depth - 1);
                }
            }
        }
        self.columns.push(column);
    }

    /// The strides in the column and the dimensions of the array, the smallest first.
    fn radices(&self, column: &Column) -> Vec<Polynomial> {
        let strides = column.iter().flat_map(|digit| {
            let moving = digit.atoms().filter(|atom| atom.role != Role::Fixed);
            moving.filter_map(|atom| Some(digit.linear_in(atom)?.0))
        });
        let dimensions = self.touches[0].shape.iter().skip(1).cloned();
        let by_size = strides.chain(dimensions).filter(Polynomial::is_fixed).filter_map(|radix| {
            let (degree, scale) =
                radix.leading_term().map(|(atoms, scale)| (atoms.len(), scale))?;
            let size = (degree, scale.abs());
            (size > (0, 1)).then(|| (size, if scale < 0 { -&radix } else { radix }))
        });
        by_size.collect::<BTreeSet<_>>().into_iter().map(|(_, radix)| radix).collect()
    }

    /// The quotients and the rests of `column - base`. A quotient below one of `counts` is safe.
    fn split_by(
        &self,
        column: &Column,
        base: &Polynomial,
        radix: &Polynomial,
        counts: &[Polynomial],
    ) -> Option<(Column, Column)> {
        let digits: Vec<_> = column.iter().map(|digit| digit - base).collect();
        let quotients: Vec<_> = digits.iter().map(|digit| digit.divide(radix).0).collect();
        // An index that hides its quotient, as a clamp does, may still have that of another.
        let mut suggested = self.typical(&digits).into_iter().map(|digit| digit.divide(radix).0);
        let evident = suggested.find(|quotient| {
            !quotient.is_fixed() && quotient.atoms().all(|atom| atom.role != Role::Varying)
        });
        let split = |((digit, own), touch): ((&Polynomial, &Polynomial), &&Touch)| {
            // A remainder holds a multiple of its own divisor, which is no part of the quotient.
            let beside_rest =
                touch.bounds.indices_below(radix).map(|rest| (digit - rest).divide(radix).0);
            [own.clone(), own + -1].into_iter().chain(evident.clone()).chain(beside_rest).find_map(
                |quotient| {
                    let whole = quotient.times(radix)?;
                    let (rest, bounds) = (digit - &whole, &touch.bounds);
                    let is_small = |of: &Polynomial| {
                        let Interval { lo, hi } = bounds.interval(of);
                        -NO_WRAP <= lo && hi <= NO_WRAP
                    };
                    let is_safe = || {
                        is_small(&whole) && is_small(radix)
                            || counts.iter().any(|count| bounds.within(&quotient, count))
                    };
                    (bounds.within(&rest, radix) && is_safe()).then_some((quotient, rest))
                },
            )
        };
        let (high, low): (Column, Column) =
            digits.iter().zip(&quotients).zip(self.touches).map(split).collect::<Option<_>>()?;
        let is_progress = !shared_digit(&high).is_some_and(Polynomial::is_fixed);
        is_progress.then_some((high, low))
    }
}

/// Offsets that may have to go before a column splits: that of a view, or of a reversal.
fn bases(column: &Column) -> Vec<Polynomial> {
    let mut bases = vec![Polynomial::default()];
    for digit in column.iter().take(2) {
        let fixed = digit.fixed_part();
        for base in [&fixed + -fixed.constant_term(), &fixed + 1, fixed] {
            if !bases.contains(&base) {
                bases.push(base);
            }
        }
    }
    bases
}

fn shared_digit(column: &[Polynomial]) -> Option<&Polynomial> {
    column.first().filter(|first| column.iter().all(|digit| digit == *first))
}

//! Loads and stores that no instruction makes, as one scalar access after another.
//!
//! A lane that is off repeats the access of the first that is on. A branch for each lane, which is
//! what LLVM would make, is mispredicted whenever the mask comes from data.

use super::Tasks;
use crate::ir::{Access, BinaryOp, Node, Type};
use crate::lower::body::Lowering;
use crate::lower::builder::{Builder, Ty, Val};

/// The lanes' cells. What their addresses have in common is added once, and the rest stays narrow
/// until it is used.
struct Cells<'c> {
    base: Val<'c>,
    ty: Ty<'c>,
    indices: Val<'c>,
    is_signed: bool,
}

impl<'c> Cells<'c> {
    fn address(&self, b: &Builder<'c>, lane: Val<'c>) -> Val<'c> {
        b.offset(self.base, self.ty, b.resize(b.extract(self.indices, lane), 64, self.is_signed))
    }
}

/// `vectors`, with the first lane that is on in the place of those that are off.
fn without_gaps<'c>(b: &Builder<'c>, mask: Val<'c>, vectors: &[Val<'c>]) -> Vec<Val<'c>> {
    if b.lanes(mask) == 1 {
        return vectors.to_vec();
    }
    let filled = |&vector: &Val<'c>| {
        let first = b.extract(vector, b.trailing_zeros(b.mask_bits(mask)));
        match b.lanes(vector) {
            1 => vector,
            lanes => b.select(mask, vector, b.splat(first, lanes)),
        }
    };
    // A full mask is common, and filling would add up to a third to its cost.
    b.branch(b.any_lane(b.not(mask)), |has_gaps| match has_gaps {
        true => vectors.iter().map(filled).collect(),
        false => vectors.to_vec(),
    })
}

impl<'c> Tasks<'_, 'c> {
    pub(super) fn goes_by_lane(&self, access: &Access, index: Val<'c>, mask: Val<'c>) -> bool {
        let (lacks_masks, is_short) = (self.body.wide_masks.is_some(), access.ty.bytes() < 4);
        // Less than a word cannot be made opaque, as a masked store needs.
        let is_tiny = access.ty.bytes() * u64::from(self.lanes) < 4;
        match access.consecutive {
            true => {
                let is_slow = lacks_masks && is_short && !self.body.is_constant(access.mask);
                self.b.lanes(mask) > 1 && (is_slow || is_tiny)
            }
            false => self.b.lanes(index) > 1 && (lacks_masks || is_short),
        }
    }

    pub(super) fn load_by_lane(&mut self, access: &Access) -> Val<'c> {
        let (b, mask, cells) = (self.b, self.value(access.mask), self.cells(access));
        let zeros = b.zero(b.vector(self.lanes, cells.ty));
        let load = || {
            let cells = Cells { indices: without_gaps(b, mask, &[cells.indices])[0], ..cells };
            self.lane_numbers().fold(zeros, |loaded, lane| {
                b.insert(loaded, lane, b.load(cells.address(b, lane), cells.ty))
            })
        };
        b.when_or(b.any_lane(mask), zeros, load)
    }

    pub(super) fn store_by_lane(&mut self, access: &Access, value: Val<'c>) {
        let (b, mask, cells) = (self.b, self.value(access.mask), self.cells(access));
        let store = |cells: &Cells<'c>, value, lane| {
            b.store(cells.address(b, lane), b.extract(value, lane))
        };
        if b.lanes(mask) > 1 && self.body.is_constant(access.mask) {
            // These tests fold away.
            for lane in self.lane_numbers() {
                b.when(b.extract(mask, lane), || store(&cells, value, lane));
            }
            return;
        }
        b.when(b.any_lane(mask), || {
            let filled = without_gaps(b, mask, &[cells.indices, value]);
            let (indices, value) = (filled[0], filled[1]);
            self.lane_numbers().for_each(|lane| store(&Cells { indices, ..cells }, value, lane));
        });
    }

    fn lane_numbers(&self) -> impl Iterator<Item = Val<'c>> {
        (0..self.lanes as i32).map(|lane| self.b.i32(lane))
    }

    fn cells(&mut self, access: &Access) -> Cells<'c> {
        let (b, function, ty) = (self.b, self.body.function, self.b.ty(access.ty));
        if access.consecutive {
            let first = self.value(access.index);
            let indices = b.resize(b.iota(self.lanes), 8, false);
            return Cells { base: self.body.address(access, first), ty, indices, is_signed: false };
        }
        let (mut base, mut own) = (self.body.base(access.buffer), access.index);
        while function.ty(own) == Type::I64 {
            own = match function.node(own) {
                Node::Convert(narrow) if function.ty(narrow).is_integer() => narrow,
                Node::Binary(BinaryOp::Add, x, y)
                    if let Some((common, rest)) =
                        [(x, y), (y, x)].into_iter().find(|of| b.lanes(self.value(of.0)) == 1) =>
                {
                    base = b.offset(base, ty, self.value(common));
                    rest
                }
                _ => break,
            };
        }
        Cells { base, ty, indices: self.value(own), is_signed: function.ty(own).is_signed() }
    }
}

//! The accesses of a kernel to memory that other launches can see.

use super::bounds::Bounds;
use super::polynomial::{Atom, Role};
use super::{Facts, Polynomial};
use crate::ir::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Read,
    Write,
    /// An integer atomic whose result is not used. Those of one kind commute.
    Accumulate(AtomicOp),
}

impl Mode {
    pub fn commutes_with(self, other: Mode) -> bool {
        self == other && self != Mode::Write
    }
}

/// One access, and what is known where it happens.
#[derive(Clone, Debug)]
pub struct Touch {
    pub access: Access,
    pub mode: Mode,
    pub site: Site,
    /// Whether every item meets a group barrier of the same kernel before it, and after it.
    pub follows_barrier: bool,
    pub precedes_barrier: bool,
    pub(super) index: Polynomial,
    /// In cells of the access's type.
    pub(super) shape: Vec<Polynomial>,
    /// The atoms that together say which item this is.
    pub(super) item: Vec<Atom>,
    /// The other atoms of the index that have one value for each item.
    pub(super) settled: Vec<Atom>,
    pub(super) range_products: Vec<Polynomial>,
    pub(super) bounds: Bounds,
}

impl Touch {
    /// Whether the two conflict with just the same accesses.
    pub fn is_like(&self, other: &Touch) -> bool {
        (self.access.ty, self.mode, self.precedes_barrier, &self.index, &self.bounds)
            == (other.access.ty, other.mode, other.precedes_barrier, &other.index, &other.bounds)
    }
}

/// The accesses to writable global buffers, in the order of [`Block::walk`]. `facts` are those at
/// the start of `body`.
pub fn touches(function: &mut Function, facts: Facts, body: &Block) -> Vec<Touch> {
    let used = function.reachable(body.uses());
    let mut barriers =
        body.stmts.iter().filter(|stmt| stmt.op == Op::Barrier(Level::Group)).peekable();
    let mut follows_barrier = false;
    let mut touches = Vec::new();
    facts.walk(function, body, &mut |function, facts, stmt| {
        follows_barrier |= barriers.next_if(|&barrier| std::ptr::eq(barrier, stmt)).is_some();
        let Some(&access) = stmt.op.access() else { return };
        let BufferData { space, element, shape, .. } = function[access.buffer].clone();
        if !space.is_global() || space.is_read_only() {
            return;
        }
        shape.iter().for_each(|&size| facts.assume_size(function, size));
        let mut shape: Vec<_> =
            shape.iter().map(|&size| facts.polynomial(function, size)).collect();
        let fields = element.bytes() / access.ty.bytes();
        shape.extend((fields > 1).then(|| i128::from(fields).into()));
        let index = facts.polynomial(function, access.index);
        let item = facts.item_indices().to_vec();
        let atoms = shape.iter().chain([&index]).flat_map(Polynomial::atoms);
        let is_settled = |atom: &Atom| {
            atom.role == Role::Varying && facts.is_settled_by_item(function, atom.value)
        };
        let settled = index.atoms().filter(is_settled).collect();
        touches.push(Touch {
            access,
            mode: mode(&stmt.op, stmt.results.iter().any(|result| used.contains(result))),
            site: stmt.site,
            follows_barrier,
            precedes_barrier: barriers.peek().is_some(),
            range_products: facts.range_products(function),
            bounds: facts.bounds.about(atoms.chain(item.iter().copied())),
            index,
            shape,
            item,
            settled,
        });
    });
    touches
}

fn mode(op: &Op, result_is_used: bool) -> Mode {
    use AtomicOp::*;
    match *op {
        Op::Atomic { op: op @ (Add | Sub | Min | Max | And | Or | Xor), access, .. }
            if access.ty.is_integer() && !result_is_used =>
        {
            Mode::Accumulate(if op == Sub { Add } else { op })
        }
        _ if op.written_buffer().is_some() => Mode::Write,
        _ => Mode::Read,
    }
}

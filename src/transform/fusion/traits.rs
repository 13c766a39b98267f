//! What a kernel does, apart from its accesses, that bears on fusing it.

use crate::ir::*;

#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub statements: usize,
    /// Whether its items work together, so that it cannot run in only some items of a group.
    pub cooperates: bool,
    pub loops: bool,
    /// Whether it has an open-ended loop around an atomic, which may wait for another group.
    pub spins: bool,
    pub prints: bool,
    pub asserts: bool,
    /// Whether it uses a loaded value as an index without checking it.
    pub trusts_data: bool,
}

impl Traits {
    pub fn of(function: &Function, body: &Block) -> Traits {
        let mut traits = Traits::default();
        let (mut indices, mut checked, mut loaded) = (Vec::new(), Vec::new(), Vec::<Value>::new());
        body.walk(&mut |stmt| {
            traits.statements += 1;
            traits.cooperates |= stmt.op.meeting().is_some();
            indices.extend(stmt.op.access().map(|access| access.index));
            match &stmt.op {
                Op::Declare { buffer, .. } => {
                    traits.cooperates |= function[*buffer].space == Space::Local
                }
                Op::For(For { guard: None, .. }) => traits.loops = true,
                Op::For(_) | Op::While(_) => {
                    traits.loops = true;
                    traits.spins |= stmt.any(&|op| matches!(op, Op::Atomic { .. }));
                }
                Op::Print { .. } => traits.prints = true,
                Op::Check { ok, failure, .. } => {
                    traits.asserts |= failure.status == Status::Assertion;
                    checked.push(*ok);
                }
                Op::Load(_) => loaded.extend(&stmt.results),
                _ => {}
            }
        });
        let (indices, checked) = (function.reachable(indices), function.reachable(checked));
        traits.trusts_data =
            loaded.iter().any(|value| indices.contains(value) && !checked.contains(value));
        traits.cooperates |= function.reachable(body.uses()).into_iter().any(|value| {
            matches!(function.node(value), Node::Leaf(Leaf::PresentCount | Leaf::PresentRank))
        });
        traits
    }

    /// Of two kernels, one after the other.
    pub fn join(self, other: Traits) -> Traits {
        Traits {
            statements: self.statements + other.statements,
            cooperates: self.cooperates || other.cooperates,
            loops: self.loops || other.loops,
            spins: self.spins || other.spins,
            prints: self.prints || other.prints,
            asserts: self.asserts || other.asserts,
            trusts_data: self.trusts_data || other.trusts_data,
        }
    }
}

//! A sparse vector clock. It is a persistent Patricia tree, so that a copy costs nothing and a
//! union only as much as its sides differ: every group of a launch may learn of all before it.

use std::rc::Rc;

/// For each party, the time before which its accesses are known to be over.
#[derive(Clone, Default)]
pub struct Knowledge(Option<Rc<Tree>>);

struct Tree {
    /// The bits that all parties here share, followed by zeros.
    prefix: u64,
    /// How many low bits are not shared.
    free: u32,
    contents: Contents,
}

enum Contents {
    Horizon(u64),
    /// By the highest free bit.
    Halves([Rc<Tree>; 2]),
}

impl Knowledge {
    pub fn of(party: u64, horizon: u64) -> Knowledge {
        let contents = Contents::Horizon(horizon);
        Knowledge(Some(Rc::new(Tree { prefix: party, free: 0, contents })))
    }

    pub fn horizon(&self, party: u64) -> u64 {
        let mut next = self.0.as_ref();
        while let Some(tree) = next.filter(|tree| tree.covers(party)) {
            match &tree.contents {
                Contents::Horizon(horizon) => return *horizon,
                Contents::Halves(halves) => next = Some(&halves[half(party, tree.free)]),
            }
        }
        0
    }

    pub fn learn(&mut self, other: &Knowledge) {
        self.0 = match (&self.0, &other.0) {
            (Some(a), Some(b)) => Some(union(a, b)),
            (a, b) => a.as_ref().or(b.as_ref()).cloned(),
        };
    }
}

impl Tree {
    fn covers(&self, party: u64) -> bool {
        (party ^ self.prefix) >> self.free == 0
    }
}

fn half(party: u64, free: u32) -> usize {
    (party >> (free - 1) & 1) as usize
}

/// Returns one of its operands wherever that one knows all, so that trees stay shared.
fn union(a: &Rc<Tree>, b: &Rc<Tree>) -> Rc<Tree> {
    if Rc::ptr_eq(a, b) {
        return a.clone();
    }
    let (a, b) = if a.free >= b.free { (a, b) } else { (b, a) };
    let branch = |free: u32, halves| {
        Rc::new(Tree { prefix: a.prefix >> free << free, free, contents: Contents::Halves(halves) })
    };
    if !a.covers(b.prefix) {
        let halves = if a.prefix < b.prefix { [a, b] } else { [b, a] };
        return branch((a.prefix ^ b.prefix).ilog2() + 1, halves.map(Rc::clone));
    }
    let halves = match (&a.contents, &b.contents) {
        (Contents::Horizon(x), Contents::Horizon(y)) => return if x >= y { a } else { b }.clone(),
        (Contents::Halves(x), Contents::Halves(y)) if a.free == b.free => {
            [union(&x[0], &y[0]), union(&x[1], &y[1])]
        }
        (Contents::Halves(x), _) => {
            let (mut halves, side) = (x.clone(), half(b.prefix, a.free));
            halves[side] = union(&x[side], b);
            halves
        }
        (Contents::Horizon(_), Contents::Halves(_)) => unreachable!("`a` is the wider"),
    };
    let unchanged = |tree: &&Rc<Tree>| match &tree.contents {
        Contents::Halves(old) => old.iter().zip(&halves).all(|(old, new)| Rc::ptr_eq(old, new)),
        Contents::Horizon(_) => false,
    };
    [a, b].into_iter().find(unchanged).cloned().unwrap_or_else(|| branch(a.free, halves))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_union_has_the_later_horizon_of_each_party() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut clocks = vec![(Knowledge::default(), [0; 100]); 8];
        for _ in 0..2000 {
            let (party, horizon) = (random.usize(..100), random.u64(..1000));
            let (other, dense_other) = clocks[random.usize(..8)].clone();
            let (clock, dense) = &mut clocks[random.usize(..8)];
            clock.learn(&Knowledge::of(party as u64 * 37, horizon));
            clock.learn(&other);
            dense[party] = dense[party].max(horizon);
            for party in 0..100 {
                dense[party] = dense[party].max(dense_other[party]);
                assert_eq!(clock.horizon(party as u64 * 37), dense[party]);
            }
        }
    }
}

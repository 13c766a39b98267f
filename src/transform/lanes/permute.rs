//! Single permutations, in the forms that hardware does best.

use super::Lanes;
use crate::ir::*;

/// How far into a value's operands a permutation is pushed in the hope that it vanishes.
const PUSH_DEPTH: u32 = 5;

/// A whole pattern that agrees with `wanted`: a flip of bits or a rotation, if one does.
pub fn complete(wanted: &[Option<u8>], sources: usize) -> Vec<u8> {
    let (count, mut given) = (
        wanted.len(),
        (0..).zip(wanted).filter_map(|(lane, &from)| Some((lane, usize::from(from?)))),
    );
    let (lane, from) = given.next().unwrap_or((0, 0));
    let span = count * sources;
    let regular: [&dyn Fn(usize) -> usize; 2] =
        [&|k| k ^ lane ^ from, &|k| (k + span + from - lane) % span];
    let fitting =
        regular.into_iter().find(|rule| given.clone().all(|(lane, from)| rule(lane) == from));
    (0..count).map(|k| wanted[k].unwrap_or(fitting.map_or(k, |rule| rule(k)) as u8)).collect()
}

impl Lanes<'_> {
    /// Lane `k` of the result is lane `pattern[k]` of `value`.
    pub fn permute(&mut self, value: Value, pattern: &[u8]) -> Value {
        if let Some(free) = self.without_moving(value, pattern, PUSH_DEPTH) {
            return free;
        }
        self.moves += 1;
        let pattern = self.function.add_pattern(pattern.to_vec());
        let permuted =
            self.function.intern(Node::Permute(value, value, pattern), self.function.ty(value));
        self.permuted.insert((value, pattern), permuted);
        permuted
    }

    /// The same from values that are in the right lanes already. In a compare-and-swap, that
    /// lets each partner decide for itself rather than send the outcome back.
    fn without_moving(&mut self, value: Value, pattern: &[u8], depth: u32) -> Option<Value> {
        if !self.varies(value) || (0..).zip(pattern).all(|(lane, &from)| lane == from) {
            return Some(value);
        }
        let key = (value, self.function.add_pattern(pattern.to_vec()));
        if let Some(&known) = self.permuted.get(&key) {
            return Some(known);
        }
        let (node, ty) = (self.function.node(value), self.function.ty(value));
        if let Some(column) = self.samples.get(self.function, value).filter(|_| ty == Type::Bool) {
            let on: Vec<_> =
                pattern.iter().map(|&from| column[usize::from(from)].as_bool()).collect();
            return Some(self.mask(&on));
        }
        let depth = depth.checked_sub(1)?;
        match node {
            Node::Permute(a, b, inner) if a == b => {
                let inner = self.function.pattern(inner);
                let both: Vec<_> = pattern.iter().map(|&from| inner[usize::from(from)]).collect();
                self.without_moving(a, &both, depth)
            }
            Node::Bound | Node::Leaf(_) | Node::Permute(..) => None,
            _ => {
                let moved: Vec<_> = node
                    .operands()
                    .map(|of| self.without_moving(of, pattern, depth))
                    .collect::<Option<_>>()?;
                let mut moved = moved.into_iter();
                Some(self.function.intern(node.map(|old| moved.next().unwrap_or(old)), ty))
            }
        }
    }

    /// What one lane holds, as a uniform value.
    pub fn read(&mut self, value: Value, lane: u8) -> Value {
        if !self.varies(value) {
            return value;
        }
        self.moves += 1;
        self.function.intern(Node::ReadLane(value, lane), self.function.ty(value))
    }
}

//! Evaluating values for every lane or item at once, where they depend on nothing else.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::linear::Linear;
use crate::ir::*;

pub type Column = Rc<[Const]>;

#[derive(Clone, Debug)]
pub struct Samples {
    count: usize,
    columns: FxHashMap<Value, Option<Column>>,
}

impl Samples {
    pub fn new(count: usize) -> Samples {
        Samples { count, columns: FxHashMap::default() }
    }

    /// One sample for each of `lanes` workers.
    pub fn of_lanes(function: &mut Function, lanes: u32) -> Samples {
        let mut samples = Samples::new(lanes as usize);
        samples.define(function.leaf(Leaf::Lane), |lane| lane as i128);
        samples
    }

    /// One sample for each item of a group, in local order.
    pub fn of_items(function: &mut Function, group: &[u32]) -> Samples {
        let mut samples = Samples::new(group.iter().product::<u32>() as usize);
        for (axis, &size) in group.iter().enumerate() {
            let stride = group[axis + 1..].iter().product::<u32>() as usize;
            let local = function.leaf(Leaf::LocalIndex(axis as u8));
            samples.define(local, |item| (item / stride % size as usize) as i128);
        }
        let everyone = vec![Const::bool(true); samples.count];
        samples.columns.insert(function.leaf(Leaf::InGroup), Some(everyone.into()));
        samples
    }

    /// Gives an `I64` leaf its value in each sample.
    pub fn define(&mut self, leaf: Value, sample: impl Fn(usize) -> i128) {
        let column = (0..self.count).map(|at| Const::int(Type::I64, sample(at)));
        self.columns.insert(leaf, Some(column.collect()));
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn get(&mut self, function: &Function, value: Value) -> Option<Column> {
        if function.anchor(value).is_some() {
            return None;
        }
        if let Some(known) = self.columns.get(&value) {
            return known.clone();
        }
        let column = self.compute(function, value);
        self.columns.insert(value, column.clone());
        column
    }

    fn compute(&mut self, function: &Function, value: Value) -> Option<Column> {
        let (node, ty) = (function.node(value), function.ty(value));
        let operands = node.operands().map(|operand| Some((operand, self.get(function, operand)?)));
        let operands: Vec<(Value, Column)> = operands.collect::<Option<_>>()?;
        let everywhere = |constant| Some(vec![constant; self.count].into());
        match node {
            Node::AnyLane(_) => {
                everywhere(Const::bool(operands[0].1.iter().any(|vote| vote.as_bool())))
            }
            _ if node.crosses_lanes() => None,
            _ => (0..self.count)
                .map(|at| {
                    eval::fold(node, ty, |wanted| {
                        Some(operands.iter().find(|of| of.0 == wanted)?.1[at])
                    })
                })
                .collect(),
        }
    }

    pub fn ints(&mut self, function: &Function, value: Value) -> Option<Vec<i64>> {
        Some(self.get(function, value)?.iter().map(|sample| sample.as_int() as i64).collect())
    }

    /// Splits a mask into the samples that its known part admits, and its other conditions.
    pub fn split_mask(&mut self, function: &Function, mask: Value) -> (Vec<bool>, Vec<Value>) {
        let (mut admitted, mut unknown) = (vec![true; self.count], Vec::new());
        for condition in function.conjuncts(mask) {
            match self.get(function, condition) {
                Some(column) => {
                    admitted.iter_mut().zip(&*column).for_each(|(on, holds)| *on &= holds.as_bool())
                }
                None => unknown.push(condition),
            }
        }
        (admitted, unknown)
    }

    /// Splits an index into its known part in each sample, and the terms that are not known.
    pub fn split_index(&mut self, function: &Function, index: Value) -> (Vec<i64>, Linear) {
        let form = Linear::of(function, index);
        let (mut offsets, mut unknown) =
            (vec![form.constant as i64; self.count], Linear::default());
        for &(atom, coefficient) in &form.terms {
            let Some(column) = self.ints(function, atom) else {
                unknown.add_term(atom, coefficient);
                continue;
            };
            for (offset, sample) in offsets.iter_mut().zip(column) {
                *offset = offset.wrapping_add(sample.wrapping_mul(coefficient as i64));
            }
        }
        (offsets, unknown)
    }
}

//! Branches and loops that all items take together: one statement carries the values of all copies.

use super::Distributor;
use crate::ir::*;

/// For each of a list of values, how many copies of it there are: one if it is shared.
#[derive(Clone)]
pub struct Widths(pub Vec<usize>);

impl Distributor<'_> {
    pub(super) fn widths(&self, values: &[Value], may_share: bool) -> Widths {
        let is_shared = |value| may_share && !self.uniformity.varies(self.function, value);
        Widths(
            values
                .iter()
                .map(|&value| if is_shared(value) { 1 } else { self.copies.len() })
                .collect(),
        )
    }

    /// The copies of `values`, in one list.
    pub(super) fn spread(&mut self, values: &[Value], widths: &Widths) -> Vec<Value> {
        let mut all = Vec::new();
        for (&value, &width) in values.iter().zip(&widths.0) {
            all.extend(
                self.copies[..width].iter_mut().map(|copy| copy.value(self.function, value)),
            );
        }
        all
    }

    /// The reverse of [`Distributor::spread`].
    pub(super) fn define_all(&mut self, old: &[Value], widths: &Widths, mut new: &[Value]) {
        for (&old, &width) in old.iter().zip(&widths.0) {
            self.define(old, new.split_off(..width).expect("as many values as were spread"));
        }
    }

    pub(super) fn bind_like(&mut self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|&value| self.function.bind(self.function.ty(value))).collect()
    }

    /// Returns the new parameters and their first values.
    pub(super) fn carry(
        &mut self,
        params: &[Value],
        inits: &[Value],
        widths: &Widths,
    ) -> (Vec<Value>, Vec<Value>) {
        let inits = self.spread(inits, widths);
        let new = self.bind_like(&inits);
        self.define_all(params, widths, &new);
        (new, inits)
    }

    fn block(&mut self, block: &Block, widths: &Widths, masks: &[Value]) -> Block {
        Block { stmts: self.stmts(&block.stmts, masks), yields: self.spread(&block.yields, widths) }
    }

    fn shared(&mut self, value: Value) -> Value {
        self.copies[0].value(self.function, value)
    }

    pub(super) fn uniform(&mut self, stmt: &Stmt, masks: &[Value], out: &mut Vec<Stmt>) {
        let widths = self.widths(&stmt.results, true);
        let (op, like_results) = match &stmt.op {
            Op::If(branch) => {
                let condition = self.shared(branch.condition);
                let [then, otherwise] =
                    [&branch.then, &branch.otherwise].map(|side| self.block(side, &widths, masks));
                let yields = then.yields.clone();
                (Op::If(If { condition, then, otherwise, versioned: branch.versioned }), yields)
            }
            Op::For(range) => {
                let [lo, hi, step] =
                    [range.lo, range.hi, range.step].map(|bound| self.shared(bound));
                let index = self.function.bind(Type::I64);
                self.define(range.index, &[index]);
                let (params, inits) = self.carry(&range.params, &range.inits, &widths);
                let guard = range.guard.map(|at| widths.0[..at].iter().sum());
                let body = self.block(&range.body, &widths, masks);
                (
                    Op::For(For { index, lo, hi, step, params, inits: inits.clone(), guard, body }),
                    inits,
                )
            }
            Op::While(repeat) => {
                let carried = self.widths(&repeat.params, true);
                let (params, inits) = self.carry(&repeat.params, &repeat.inits, &carried);
                let head = self.block(&repeat.head, &Widths([&[1], &widths.0[..]].concat()), masks);
                let body = self.block(&repeat.body, &carried, masks);
                let exits = head.yields[1..].to_vec();
                (Op::While(While { params, inits, head, body }), exits)
            }
            _ => unreachable!("only control flow has blocks"),
        };
        let mut results = self.bind_like(&like_results);
        let is_loop = op.is_loop();
        let whole = Stmt { op, results: results.clone(), site: stmt.site };
        if is_loop {
            // With no item on, its bounds may be anything.
            results = self.unless_idle(vec![whole], results, masks, out);
        } else {
            out.push(whole);
        }
        self.define_all(&stmt.results, &widths, &results);
    }
}

//! Which values and statements some chosen effects depend on.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;

/// Statements are numbered in the order of [`Block::walk`].
#[derive(Debug, Default)]
pub struct Liveness {
    pub values: FxHashSet<Value>,
    pub stmts: Vec<bool>,
}

impl Liveness {
    /// What the statements that pass `is_wanted`, and the yields of `block`, need in order to run.
    pub fn of(function: &Function, block: &Block, is_wanted: impl Fn(&Op) -> bool) -> Liveness {
        let mut graph = Graph::default();
        graph.block(block, None);
        let mut live =
            Liveness { values: FxHashSet::default(), stmts: vec![false; graph.stmts.len()] };
        let mut values = block.yields.clone();
        let mut stmts: Vec<_> =
            (0..graph.stmts.len()).filter(|&at| is_wanted(graph.stmts[at].0)).collect();
        loop {
            if let Some(value) = values.pop() {
                if live.values.insert(value) {
                    values.extend(function.node(value).operands());
                    if let Some((stmt, sources)) = graph.definitions.get(&value) {
                        stmts.push(*stmt);
                        values.extend(sources);
                    }
                }
            } else if let Some(at) = stmts.pop() {
                if !std::mem::replace(&mut live.stmts[at], true) {
                    let (op, parent) = graph.stmts[at];
                    stmts.extend(parent);
                    match op {
                        Op::For(For { index, lo, hi, step, params, guard, .. }) => {
                            values.extend(
                                [index, lo, hi, step]
                                    .into_iter()
                                    .chain(guard.map(|at| &params[at])),
                            );
                        }
                        Op::While(repeat) => values.push(repeat.condition()),
                        _ => values.extend(op.operands()),
                    }
                }
            } else {
                return live;
            }
        }
    }
}

#[derive(Default)]
struct Graph<'a> {
    /// Each with the statement around it.
    stmts: Vec<(&'a Op, Option<usize>)>,
    /// The statement that defines a value, and the values that flow into it.
    definitions: FxHashMap<Value, (usize, Vec<Value>)>,
}

impl<'a> Graph<'a> {
    fn block(&mut self, block: &'a Block, parent: Option<usize>) {
        for stmt in &block.stmts {
            let at = self.stmts.len();
            self.stmts.push((&stmt.op, parent));
            for (position, &result) in stmt.results.iter().enumerate() {
                let sources = match &stmt.op {
                    Op::If(branch) => {
                        vec![branch.then.yields[position], branch.otherwise.yields[position]]
                    }
                    Op::For(range) => vec![range.params[position]],
                    Op::While(repeat) => vec![repeat.exits()[position]],
                    _ => Vec::new(),
                };
                self.definitions.insert(result, (at, sources));
            }
            if let Some((params, inits, body)) = stmt.op.carried() {
                for ((&param, &init), &next) in params.iter().zip(inits).zip(&body.yields) {
                    self.definitions.insert(param, (at, vec![init, next]));
                }
            }
            stmt.op.blocks().into_iter().for_each(|inner| self.block(inner, Some(at)));
        }
    }
}

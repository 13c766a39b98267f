//! The loads that decide uniform control flow, which the items outside the range make too.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// The results of those loads in the body of a kernel.
pub fn deciding_loads(function: &Function, body: &Block) -> FxHashSet<Value> {
    let mut slice = Slice {
        function,
        uniformity: Uniformity::of(function, body),
        pending: Vec::new(),
        sources: FxHashMap::default(),
        loads: FxHashSet::default(),
    };
    slice.block(body);
    let mut needed = FxHashSet::default();
    while let Some(value) = slice.pending.pop() {
        if needed.insert(value) {
            slice.pending.extend(function.node(value).operands());
            slice.pending.extend(slice.sources.remove(&value).unwrap_or_default());
        }
    }
    &slice.loads & &needed
}

struct Slice<'a> {
    function: &'a Function,
    uniformity: Uniformity,
    /// Values that decide uniform control flow.
    pending: Vec<Value>,
    /// What each bound value is taken from.
    sources: FxHashMap<Value, Vec<Value>>,
    loads: FxHashSet<Value>,
}

impl Slice<'_> {
    fn flow(&mut self, from: &[Value], to: &[Value]) {
        for (&from, &to) in from.iter().zip(to) {
            self.sources.entry(to).or_default().push(from);
        }
    }

    /// Visits only what the whole group reaches together.
    fn block(&mut self, block: &Block) {
        for stmt in &block.stmts {
            if self.uniformity.control(self.function, &stmt.op).level != Level::Group {
                continue;
            }
            match &stmt.op {
                Op::Load(access) => {
                    self.loads.extend(&stmt.results);
                    self.flow(&[access.index], &stmt.results);
                }
                Op::If(If { condition, then, otherwise, .. }) => {
                    self.pending.push(*condition);
                    self.flow(&then.yields, &stmt.results);
                    self.flow(&otherwise.yields, &stmt.results);
                }
                Op::For(For { lo, hi, step, params, inits, guard, body, .. }) => {
                    self.pending.extend([*lo, *hi, *step]);
                    self.pending.extend(guard.map(|guard| params[guard]));
                    self.flow(inits, params);
                    self.flow(&body.yields, params);
                    self.flow(params, &stmt.results);
                }
                Op::While(repeat) => {
                    self.pending.push(repeat.condition());
                    self.flow(&repeat.inits, &repeat.params);
                    self.flow(&repeat.body.yields, &repeat.params);
                    self.flow(repeat.exits(), &stmt.results);
                }
                _ => {}
            }
            stmt.op.blocks().into_iter().for_each(|inner| self.block(inner));
        }
    }
}

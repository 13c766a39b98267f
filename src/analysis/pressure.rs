//! How many registers a worker's data takes, once [`Op::Compute`] has put it in order.

use rustc_hash::FxHashMap;

use crate::ir::*;

/// The most 32-bit words of data that are live at a barrier or at the start of a round, on the usual
/// path. No order of instructions could do with fewer.
pub fn held_words(function: &Function, body: &Block) -> u64 {
    let (spans, uses, stops) = Default::default();
    let mut lives = Lives { function, now: 0, spans, uses, stops };
    lives.block(body);
    let mut words_at = vec![0i64; lives.now + 1];
    for (&value, &(first, last)) in &lives.spans {
        let ty = function.ty(value);
        // A wide integer that is made from others is nearly always an index.
        let is_index = ty == Type::I64 && function.node(value) != Node::Bound;
        let words = if ty == Type::Bool || is_index { 0 } else { ty.bytes().div_ceil(4) as i64 };
        words_at[first] += words;
        words_at[last] -= words;
    }
    for time in 1..words_at.len() {
        words_at[time] += words_at[time - 1];
    }
    lives.stops.iter().map(|&time| words_at[time] as u64).max().unwrap_or(0)
}

struct Lives<'a> {
    function: &'a Function,
    now: usize,
    /// When each value is defined, and when it is last needed.
    spans: FxHashMap<Value, (usize, usize)>,
    /// In order of time.
    uses: Vec<Value>,
    /// The times of barriers and of the starts of rounds.
    stops: Vec<usize>,
}

impl Lives<'_> {
    fn define(&mut self, value: Value) {
        self.now += 1;
        self.spans.insert(value, (self.now, self.now));
    }

    fn need(&mut self, value: Value) {
        self.spans.entry(value).and_modify(|span| span.1 = self.now);
        self.uses.push(value);
    }

    fn block(&mut self, block: &Block) {
        for stmt in &block.stmts {
            if let Op::Compute(values) = &stmt.op {
                for &value in values {
                    self.function.node(value).operands().for_each(|operand| self.need(operand));
                    self.define(value);
                }
                continue;
            }
            stmt.op.operands().into_iter().for_each(|&operand| self.need(operand));
            let (start, earlier_uses) = (self.now, self.uses.len());
            stmt.op.locals().into_iter().for_each(|&local| self.define(local));
            if stmt.op.is_loop() || stmt.op == Op::Barrier(Level::Group) {
                self.stops.push(self.now);
            }
            self.now += 1;
            let sides = if matches!(stmt.op, Op::If(If { versioned: true, .. })) { 1 } else { 2 };
            stmt.op.blocks().into_iter().take(sides).for_each(|inner| self.block(inner));
            if stmt.op.is_loop() {
                // The next round needs again what came from outside.
                for value in &self.uses[earlier_uses..] {
                    let span = self.spans.get_mut(value).filter(|span| span.0 <= start);
                    span.into_iter().for_each(|span| span.1 = self.now);
                }
            }
            stmt.results.iter().for_each(|&result| self.define(result));
        }
        block.yields.iter().for_each(|&value| self.need(value));
    }
}

//! What host code and kernels share: values on demand, and control flow.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Unit;
use super::builder::{Builder, IntTest, Val};
use super::masks::{self, WideMasks};
use super::scalar::{Arithmetic, Processor};
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// The state of lowering one function's body.
pub struct Body<'a, 'c> {
    pub unit: Unit<'a, 'c>,
    pub function: &'a Function,
    pub arithmetic: Arithmetic<'a, 'c>,
    /// The address of each buffer that is in reach.
    pub buffers: FxHashMap<Buffer, Val<'c>>,
    /// The lanes of a vector, and which values are vectors. None for scalar code.
    pub vectors: Option<(u32, Uniformity)>,
    pub wide_masks: Option<WideMasks>,
    /// The values that depend on the lane alone, which LLVM folds.
    constants: FxHashSet<Value>,
    /// Whether the general path is worth unrolling too. A launch too small to fill a GPU lasts as
    /// long as its slowest block.
    pub unrolls_edges: bool,
    /// Whether this is a general path, outside its loops.
    is_seldom_run: bool,
    known: FxHashMap<Value, Val<'c>>,
    /// The keys of `known`, oldest first. Leaving a block forgets those that it added.
    learned: Vec<Value>,
}

impl<'a, 'c> Body<'a, 'c> {
    pub fn new(unit: Unit<'a, 'c>, function: &'a Function, processor: Processor) -> Self {
        Body {
            unit,
            function,
            arithmetic: Arithmetic { b: unit.b, processor },
            buffers: FxHashMap::default(),
            vectors: None,
            wide_masks: None,
            constants: FxHashSet::default(),
            unrolls_edges: false,
            is_seldom_run: false,
            known: FxHashMap::default(),
            learned: Vec::new(),
        }
    }

    pub fn bind(&mut self, values: &[Value], lowered: &[Val<'c>]) {
        self.known.extend(values.iter().copied().zip(lowered.iter().copied()));
        self.learned.extend(values);
    }

    fn forget_since(&mut self, mark: usize) -> Vec<Value> {
        let forgotten = self.learned.split_off(mark);
        for value in &forgotten {
            self.known.remove(value);
        }
        forgotten
    }

    /// `lowered`, as a vector if `value` is one.
    fn shaped_for(&self, value: Value, lowered: Val<'c>) -> Val<'c> {
        match &self.vectors {
            Some((lanes, uniformity)) if uniformity.varies(self.function, value) => {
                match self.wide_masks.filter(|_| self.function.ty(value) == Type::Bool) {
                    Some(wide) => wide.widen(self.unit.b, lowered, false),
                    None => self.unit.b.splat(lowered, *lanes),
                }
            }
            _ => lowered,
        }
    }

    /// For a value that has been emitted.
    pub fn is_constant(&self, value: Value) -> bool {
        self.constants.contains(&value)
    }

    /// A known value, as operations take it.
    fn operand(&self, value: Value) -> Val<'c> {
        let held = self.known[&value];
        if self.function.ty(value) == Type::Bool { masks::narrow(self.unit.b, held) } else { held }
    }

    /// Logic on masks that are best kept wide.
    fn wide_logic(&self, value: Value) -> Option<Val<'c>> {
        let (b, node) = (self.unit.b, self.function.node(value));
        let is_mask = self.function.ty(value) == Type::Bool
            && !self.constants.contains(&value)
            && node.operands().any(|operand| b.lanes(self.known[&operand]) > 1);
        let wide = self.wide_masks.filter(|_| is_mask)?;
        let of = |mask| wide.widen(b, self.known[&mask], self.constants.contains(&mask));
        match node {
            Node::Binary(BinaryOp::And, x, y) => Some(b.and(of(x), of(y))),
            Node::Binary(BinaryOp::Or, x, y) => Some(b.or(of(x), of(y))),
            Node::Unary(UnaryOp::Not, x) if b.width(self.known[&x]) > 1 => Some(b.not(of(x))),
            _ => None,
        }
    }

    pub fn locate(&self, site: Site) {
        self.unit.locate(self.function.user_span(site));
    }

    /// The address of a buffer. A table is added to the module on first use.
    pub fn base(&self, buffer: Buffer) -> Val<'c> {
        match &self.function[buffer].space {
            Space::Table(contents) => self.unit.b.table(contents),
            _ => self.buffers[&buffer],
        }
    }

    /// The address of a cell, for a scalar `index`.
    pub fn address(&self, access: &Access, index: Val<'c>) -> Val<'c> {
        let b = self.unit.b;
        let index = b.resize(index, 64, self.function.ty(access.index).is_signed());
        b.offset(self.base(access.buffer), b.ty(access.ty), index)
    }

    /// A node that works lane by lane.
    fn lanewise(&self, node: Node, ty: Type, operands: &[Val<'c>]) -> Val<'c> {
        let (b, arithmetic) = (self.unit.b, self.arithmetic);
        let lanes = operands.iter().map(|&operand| b.lanes(operand)).max().unwrap_or(1);
        let at = |position: usize| b.splat(operands[position], lanes);
        match node {
            Node::Const(constant) => arithmetic.constant(constant),
            Node::Unary(op, _) => arithmetic.unary(op, ty, at(0)),
            Node::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), _, divisor)
                if lanes > 1
                    && ty.is_integer()
                    && ty.bits() <= 32
                    && !self.constants.contains(&divisor) =>
            {
                arithmetic.divide_as_floats(op, ty, at(0), at(1))
            }
            Node::Binary(op, ..) => arithmetic.binary(op, ty, at(0), at(1)),
            Node::Compare(op, a, _) => arithmetic.compare(op, self.function.ty(a), at(0), at(1)),
            Node::Fma(..) => arithmetic.fma(at(0), at(1), at(2)),
            Node::Select(..) => b.select(operands[0], at(1), at(2)),
            Node::Convert(a) => arithmetic.convert(at(0), self.function.ty(a), ty),
            Node::Bitcast(_) => b.bitcast(at(0), b.ty(ty)),
            Node::Leaf(Leaf::Misalignment(buffer)) => {
                b.and(b.address_bits(self.base(buffer)), b.i64(15))
            }
            _ => unreachable!("{node:?} is not defined here"),
        }
    }
}

/// A kind of code: host code, a CPU's tasks or a GPU's threads. Each says what its effects do.
pub trait Lowering<'a, 'c: 'a>: Sized {
    fn body(&mut self) -> &mut Body<'a, 'c>;

    /// A node that this kind of code has its own way to compute, such as a leaf or one across lanes.
    fn worker_node(&mut self, node: Node, ty: Type, operands: &[Val<'c>]) -> Option<Val<'c>>;

    /// A statement that is not control flow. Returns its results.
    fn effect(&mut self, stmt: &'a Stmt) -> Vec<Val<'c>>;

    /// Runs at the start of each round of a loop that may be waiting for something.
    fn start_round(&mut self, _blocks: &[&Block]) {}

    fn statements(&mut self, stmts: &'a [Stmt]) {
        stmts.iter().for_each(|stmt| self.statement(stmt));
    }

    fn builder(&mut self) -> &'a Builder<'c> {
        self.body().unit.b
    }

    /// Emits `value` here, unless an enclosing block has it already.
    fn value(&mut self, value: Value) -> Val<'c> {
        self.held(value);
        self.body().operand(value)
    }

    /// The same, but a mask may be wide.
    fn held(&mut self, value: Value) -> Val<'c> {
        let function = self.body().function;
        let mut pending = vec![value];
        while let Some(&next) = pending.last() {
            let (node, known) = (function.node(next), &self.body().known);
            if known.contains_key(&next) {
                pending.pop();
            } else if let Some(missing) = node.operands().find(|it| !known.contains_key(it)) {
                pending.push(missing);
            } else {
                let (body, ty) = (self.body(), function.ty(next));
                body.locate(function.site_of(next));
                let is_constant = match node {
                    Node::Leaf(leaf) => leaf == Leaf::Lane,
                    _ => node.operands().all(|operand| body.constants.contains(&operand)),
                };
                if is_constant && body.vectors.is_some() {
                    body.constants.insert(next);
                }
                let lowered = body.wide_logic(next).unwrap_or_else(|| {
                    let operands =
                        Vec::from_iter(node.operands().map(|of| self.body().operand(of)));
                    let lowered = self.worker_node(node, ty, &operands);
                    lowered.unwrap_or_else(|| self.body().lanewise(node, ty, &operands))
                });
                self.body().bind(&[next], &[lowered]);
            }
        }
        self.body().known[&value]
    }

    fn values(&mut self, values: &[Value]) -> Vec<Val<'c>> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    /// `values`, in the shapes of the bound values that they flow into.
    fn values_for(&mut self, targets: &[Value], values: &[Value]) -> Vec<Val<'c>> {
        let lowered = Vec::from_iter(values.iter().map(|&value| self.held(value)));
        let body = self.body();
        targets.iter().zip(lowered).map(|(&target, it)| body.shaped_for(target, it)).collect()
    }

    /// Runs `work` for a region: values that it emits are of no use outside.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.body().learned.len();
        let result = work(self);
        self.body().forget_since(mark);
        result
    }

    /// Runs `then` where a scalar `mask` holds. Elsewhere its results are zeros.
    fn masked(
        &mut self,
        mask: Value,
        types: &[Type],
        mut then: impl FnMut(&mut Self) -> Vec<Val<'c>>,
    ) -> Vec<Val<'c>> {
        if self.body().function.is_true(mask) {
            return then(self);
        }
        let b = self.builder();
        b.branch(self.value(mask), |taken| match taken {
            true => self.scoped(&mut then),
            false => types.iter().map(|&ty| b.zero(b.ty(ty))).collect(),
        })
    }

    /// Where a check fails.
    fn failing(&mut self, ok: Value, mask: Value) -> Val<'c> {
        let (b, ok, mask) = (self.builder(), self.value(ok), self.value(mask));
        b.and(b.splat(b.not(ok), b.lanes(mask)), b.splat(mask, b.lanes(ok)))
    }

    /// Returns what the block yields to `targets`.
    fn block(&mut self, block: &'a Block, targets: &[Value]) -> Vec<Val<'c>> {
        self.scoped(|this| {
            this.statements(&block.stmts);
            this.values_for(targets, &block.yields)
        })
    }

    fn statement(&mut self, stmt: &'a Stmt) {
        // A message is worked out only when its check fails.
        if !matches!(stmt.op, Op::Check { .. } | Op::Require { .. } | Op::Dispatch(_)) {
            for &operand in stmt.op.operands() {
                self.held(operand);
            }
        }
        self.body().locate(stmt.site);
        let results = match &stmt.op {
            Op::If(branch) => self.branch(branch, &stmt.results),
            Op::For(range) => self.count(range),
            Op::While(repeat) => self.repeat(repeat),
            Op::Compute(_) | Op::Require { .. } => Vec::new(),
            _ => self.effect(stmt),
        };
        self.body().bind(&stmt.results, &results);
    }

    fn branch(&mut self, branch: &'a If, results: &[Value]) -> Vec<Val<'c>> {
        let (b, condition) = (self.builder(), self.value(branch.condition));
        let condition = if branch.versioned { b.expect(condition, true) } else { condition };
        let was_seldom_run = self.body().is_seldom_run;
        let has_rare_side = branch.versioned && !self.body().unrolls_edges;
        let results = b.branch(condition, |taken| {
            self.body().is_seldom_run = was_seldom_run || (has_rare_side && !taken);
            self.block(if taken { &branch.then } else { &branch.otherwise }, results)
        });
        self.body().is_seldom_run = was_seldom_run;
        results
    }

    fn count(&mut self, range: &'a For) -> Vec<Val<'c>> {
        let b = self.builder();
        let is_unit = self.body().function.as_int(range.step) == Some(1);
        let [lo, hi, step] = [range.lo, range.hi, range.step].map(|bound| self.value(bound));
        let inits = self.values_for(&range.params, &range.inits);
        let is_seldom_run = self.body().is_seldom_run;
        let mut round = |index, carried: &[Val<'c>]| {
            self.scoped(|this| {
                this.body().is_seldom_run = false;
                if range.guard.is_some() {
                    this.start_round(&[&range.body]);
                }
                this.body().bind(&[range.index], &[index]);
                this.body().bind(&range.params, carried);
                let next = this.block(&range.body, &range.params);
                this.body().is_seldom_run = is_seldom_run;
                next
            })
        };
        if is_unit && range.guard.is_none() {
            return b.counted_loop([lo, hi], &inits, is_seldom_run, round);
        }
        // The index is compared before the step is added, so that it never wraps.
        let last = b.math("llvm.ssub.sat", &[hi, step]);
        let descends = b.compare(IntTest::Less, step, b.int_like(step, 0));
        let goes_on = |index, limit, carried: &[Val<'c>]| {
            let [above, below] =
                [[limit, index], [index, limit]].map(|[x, y]| b.compare(IntTest::Less, x, y));
            let inside = b.select(descends, above, below);
            range.guard.map_or(inside, |guard| b.and(inside, carried[guard]))
        };
        b.branch(goes_on(lo, hi, &inits), |entered| {
            if !entered {
                return inits.clone();
            }
            let mut results = b.do_while(&[&[lo], &inits[..]].concat(), |carried| {
                let next = round(carried[0], &carried[1..]);
                let again = goes_on(carried[0], last, &next);
                (again, [vec![b.add_in_range(carried[0], step)], next].concat())
            });
            results.split_off(1)
        })
    }

    fn repeat(&mut self, repeat: &'a While) -> Vec<Val<'c>> {
        let b = self.builder();
        let inits = self.values_for(&repeat.params, &repeat.inits);
        // The body is a region of its own, so the head hands it all that it has computed.
        let state = RefCell::new((self, Vec::new()));
        let head = |carried: &[Val<'c>]| {
            let (this, handed) = &mut *state.borrow_mut();
            let mark = this.body().learned.len();
            this.start_round(&[&repeat.head, &repeat.body]);
            this.body().bind(&repeat.params, carried);
            this.statements(&repeat.head.stmts);
            let mut yields = this.values(&repeat.head.yields);
            let body = this.body();
            yields.extend(body.learned[mark..].iter().map(|value| body.known[value]));
            *handed = body.forget_since(mark);
            (yields.remove(0), yields)
        };
        let body = |values: &[Val<'c>]| {
            let (this, handed) = &mut *state.borrow_mut();
            this.scoped(|this| {
                this.body().bind(handed, &values[repeat.exits().len()..]);
                this.block(&repeat.body, &repeat.params)
            })
        };
        let mut results = b.repeat(&inits, head, body);
        results.truncate(repeat.exits().len());
        results
    }
}

//! Guesses the test under which code needs none of its checks, guards and clamps.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::Versioner;
use crate::analysis::floats::keeps_clear_of_zero;
use crate::analysis::interval::Interval;
use crate::analysis::linear::Linear;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;
use crate::transform::groups::gathers_the_group;

/// What the test confines sizes to where a sum or a product of them could otherwise wrap.
const TAME: i128 = 1 << 40;

/// A constant that limits data is taken for a size from here on.
const LEAST_SIZE: i128 = 1 << 14;

/// How far past its size the index of a periodic array may get.
const BORDER: i128 = 1024;

pub fn wished_test(versioner: &mut Versioner, code: &Block) -> Value {
    let uniformity = Uniformity::of(versioner.function, code);
    let (loops, seen, least, on_floats) = Default::default();
    let mut wishes = Wishes { versioner, uniformity, loops, seen, least, on_floats };
    wishes.block(code);
    wishes.into_test()
}

/// Collects what would have to hold, for all items and rounds, to decide the code's comparisons.
struct Wishes<'a, 'b> {
    versioner: &'a mut Versioner<'b>,
    uniformity: Uniformity,
    /// The counted loops around the statement, inside the code: the counter and its extremes.
    loops: Vec<(Value, Linear, Linear)>,
    seen: FxHashSet<Value>,
    /// For each sum, the constant that, added to it, must leave at least zero.
    least: IndexMap<Vec<(Value, i128)>, i128>,
    on_floats: Vec<Value>,
}

impl Wishes<'_, '_> {
    fn into_test(mut self) -> Value {
        let Versioner { function, facts, .. } = self.versioner;
        // Bounds on single values come first, because the others need them to rule out wrapping.
        self.least.sort_by_cached_key(|terms, _| terms.len());
        let mark = facts.mark();
        let mut test = function.bool(true);
        let mut conditions = self.on_floats;
        for (terms, constant) in self.least {
            let (more, less) =
                Linear { terms, constant }.partition(|_, coefficient| coefficient > 0);
            let (less, more) =
                (less.times(-1).build(function, Type::I64), more.build(function, Type::I64));
            conditions.push(function.compare(CompareOp::Le, less, more));
        }
        for holds in conditions {
            if facts.decide(function, holds).is_none() {
                facts.assume(function, holds, true);
                test = function.and(test, holds);
            }
        }
        facts.rewind(mark);
        test
    }

    fn block(&mut self, block: &Block) {
        for stmt in &block.stmts {
            if let Op::Check { ok, .. } = stmt.op {
                self.versioner.function.conjuncts(ok).into_iter().for_each(|part| self.check(part));
            }
            if !matches!(stmt.op, Op::Check { .. }) {
                stmt.op.operands().into_iter().for_each(|&operand| self.value(operand));
            }
            for (position, inner) in stmt.op.blocks().into_iter().enumerate() {
                let (mark, depth) = (self.versioner.facts.mark(), self.loops.len());
                if let Op::For(range) = &stmt.op {
                    self.enter_loop(range, stmt);
                }
                self.versioner.facts.enter(self.versioner.function, &stmt.op, position);
                self.block(inner);
                self.versioner.facts.rewind(mark);
                self.loops.truncate(depth);
            }
        }
        block.yields.iter().for_each(|&value| self.value(value));
    }

    /// A guard in a loop with barriers is left for [`Versioner::barrier_loops`], as is any that
    /// only the last of an unknown number of long steps fails.
    fn enter_loop(&mut self, range: &For, stmt: &Stmt) {
        let (lo, hi) = (self.exact(range.lo), self.exact(range.hi));
        let Versioner { function, facts, .. } = self.versioner;
        let is_constant = lo.terms.is_empty() && hi.terms.is_empty();
        let step = facts.interval(function, range.step);
        if is_constant || (stmt.any(&|op| gathers_the_group(function, op)) && step.hi > 1) {
            return;
        }
        if step.lo > 0 {
            self.loops.push((range.index, lo, hi.offset(-1)));
        } else if step.hi < 0 {
            self.loops.push((range.index, hi.offset(1), lo));
        }
    }

    fn exact(&mut self, value: Value) -> Linear {
        let Versioner { function, facts, .. } = self.versioner;
        match facts.exact(function, value) {
            form if form == Linear::atom(value) && function.ty(value) == Type::I64 => {
                // It may wrap, unless the test tames its parts.
                let form = Linear::of(function, value);
                let parts: Vec<_> = form.atoms().filter(|&atom| atom != value).collect();
                parts.into_iter().for_each(|atom| self.tame(atom));
                if form.is_modest() { form } else { Linear::atom(value) }
            }
            form => form,
        }
    }

    fn tame(&mut self, atom: Value) {
        let Versioner { function, facts, .. } = self.versioner;
        if !facts.interval(function, atom).within(Interval::new(-TAME, TAME))
            && self.is_available(atom)
        {
            self.require(Linear::atom(atom).offset(TAME));
            self.require(Linear::atom(atom).times(-1).offset(TAME));
        }
    }

    /// Whether the test can use `atom`: it is uniform, and known before the code starts.
    fn is_available(&self, atom: Value) -> bool {
        let function = &*self.versioner.function;
        let Versioner { kernel_start, counters, origins, .. } = &*self.versioner;
        let is_known = |root: &Value| {
            function.node(*root) != Node::Bound
                || root.index() < *kernel_start
                || counters.contains(root)
                || origins.contains(root)
        };
        function.anchor(atom).is_none_or(|anchor| is_known(&anchor))
            && !self.uniformity.varies(function, atom)
            && function.reachable([atom]).iter().all(is_known)
    }

    fn check(&mut self, condition: Value) {
        let function = &*self.versioner.function;
        let Node::Compare(op, a, b) = function.node(condition) else { return };
        if !function.ty(a).is_integer() {
            return;
        }
        self.value(a);
        let (a, b) = (self.exact(a), self.exact(b));
        let wishes = match op {
            CompareOp::Below => vec![b.minus(&a).offset(-1), a],
            CompareOp::Lt => vec![b.minus(&a).offset(-1)],
            CompareOp::Le => vec![b.minus(&a)],
            CompareOp::Eq | CompareOp::Ne => return,
        };
        let worst: Option<Vec<_>> =
            wishes.into_iter().map(|wish| self.worst_case(wish, 8)).collect();
        worst.into_iter().flatten().for_each(|form| self.require(form));
    }

    fn value(&mut self, value: Value) {
        if !self.seen.insert(value) {
            return;
        }
        let function = &*self.versioner.function;
        let node = function.node(value);
        let is_integer = node.operands().all(|operand| function.ty(operand).is_integer());
        let is_wide = node.operands().all(|operand| function.ty(operand) == Type::I64);
        let is_long_division = matches!(node, Node::Binary(BinaryOp::Div | BinaryOp::Rem, ..));
        node.operands().for_each(|operand| self.value(operand));
        if let Node::Unary(UnaryOp::Rsqrt, operand) = node {
            let is_normal = keeps_clear_of_zero(self.versioner.function, operand);
            if self.is_available(is_normal)
                && self.uniformity.varies(self.versioner.function, value)
            {
                self.on_floats.push(is_normal);
            }
        }
        if !is_integer || !self.uniformity.varies(self.versioner.function, value) {
            return;
        }
        match node {
            Node::Compare(op, a, b) if op != CompareOp::Below => self.guard(op, a, b),
            Node::Binary(BinaryOp::Min | BinaryOp::Max, a, b) => self.clamp(node, a, b),
            Node::Binary(BinaryOp::Rem, a, b) if self.wraps_around(a, b) => {}
            _ if is_wide && (is_long_division || matches!(node, Node::Convert(_))) => {
                node.operands().for_each(|operand| self.narrow(operand, is_long_division));
                if let Node::Binary(_, _, divisor) = node
                    && self.is_available(divisor)
                {
                    let positive = self.exact(divisor).offset(-1);
                    self.require(positive);
                }
            }
            _ => {}
        }
    }

    /// The sign that `form` has for groups far from both ends of the range: what grows with the
    /// group outweighs small constants, and sizes outweigh that. Against other values it is 0.
    fn expected_sign(&mut self, form: &Linear) -> Option<i128> {
        let Versioner { function, sizes, extents, counters, origins, .. } = &*self.versioner;
        let (mut growth, mut against_size, mut against_other) = (0, false, false);
        // Beside a counter, a limit that depends on the group stands still.
        let counts = form.atoms().any(|atom| counters.contains(&atom));
        let has_origin = |atom| function.reachable([atom]).iter().any(|of| origins.contains(of));
        let grows = |atom| {
            if let Node::Binary(BinaryOp::Rem | BinaryOp::And, _, period) = function.node(atom)
                && function.as_const(period).is_some()
            {
                return false;
            }
            let is_group = |root| {
                matches!(function.node(root), Node::Leaf(Leaf::GroupIndex(_)))
                    || origins.contains(&root)
            };
            function
                .reachable([atom])
                .iter()
                .any(|&root| (!counts && is_group(root)) || counters.contains(&root))
        };
        let (growing, others) = form.partition(|atom, _| grows(atom));
        for &(_, coefficient) in &growing.terms {
            if growth == -coefficient.signum() {
                return None;
            }
            growth = coefficient.signum();
        }
        for &(atom, _) in others
            .terms
            .iter()
            .filter(|term| term.1.signum() == -growth && self.is_available(term.0))
        {
            // What is taken from an index, such as a radius, is small unless it measures the range.
            let large = if growth > 0 { extents } else { sizes };
            let is_size = function.reachable([atom]).iter().any(|root| large.contains(root));
            (against_size, against_other) = (against_size || is_size, against_other || !is_size);
        }
        let is_data = growing.atoms().any(has_origin);
        // A size may be a constant, too.
        let least_size = if is_data { LEAST_SIZE } else { self.middle(&growing).abs() + 1 };
        against_size |= -growth * form.constant >= least_size;
        // Data that no size limits may as well be a small count.
        let is_unknown = !against_size && is_data;
        (growth != 0 && !is_unknown).then_some(if against_size {
            -growth
        } else if against_other {
            0
        } else {
            growth
        })
    }

    fn middle(&mut self, form: &Linear) -> i128 {
        let range = self.versioner.facts.form_interval(self.versioner.function, form);
        range.lo.midpoint(range.hi)
    }

    fn guard(&mut self, op: CompareOp, a: Value, b: Value) {
        let slack = self.exact(b).minus(&self.exact(a));
        let wish = match (self.expected_sign(&slack), op) {
            (None, _) | (Some(0), CompareOp::Eq | CompareOp::Ne) => return,
            // Where nothing else tells, a guard is written for the usual case.
            (Some(0 | 1), CompareOp::Le) => slack,
            (Some(0 | 1), _) => slack.offset(-1),
            (_, CompareOp::Lt) => slack.times(-1),
            _ => slack.times(-1).offset(-1),
        };
        self.worst_case(wish, 8).into_iter().for_each(|form| self.require(form));
    }

    /// Away from the edges, a clamp gives the side that moves with the item.
    fn clamp(&mut self, node: Node, a: Value, b: Value) {
        let function = &*self.versioner.function;
        let (moving, limit) = if self.uniformity.varies(function, a) { (a, b) } else { (b, a) };
        let slack = self.exact(limit).minus(&self.exact(moving));
        let slack =
            slack.times(if matches!(node, Node::Binary(BinaryOp::Min, ..)) { 1 } else { -1 });
        if matches!(self.expected_sign(&slack), Some(0 | 1)) {
            self.worst_case(slack, 8).into_iter().for_each(|form| self.require(form));
        }
    }

    /// Wishes that `index % size` need not wrap, if it only does so near the edges.
    fn wraps_around(&mut self, index: Value, size: Value) -> bool {
        let (mut index, size) = (self.exact(index), self.exact(size));
        let has_size_added = match size.terms[..] {
            [] => self.middle(&index) >= size.constant,
            [(atom, 1)] if self.is_available(atom) => index.coefficient(atom) == 1,
            _ => return false,
        };
        if has_size_added {
            index = index.minus(&size);
        }
        let room = size.minus(&index).offset(-1);
        let Versioner { function, facts, .. } = self.versioner;
        let is_near = facts.proves_nonnegative(function, &room.clone().offset(BORDER));
        if !is_near || self.expected_sign(&room) != Some(1) {
            return false;
        }
        let [Some(above), Some(below)] = [index, room].map(|wish| self.worst_case(wish, 8)) else {
            return false;
        };
        self.require(above);
        self.require(below);
        true
    }

    /// Wishes that 32 bits hold `value`.
    fn narrow(&mut self, value: Value, natural: bool) {
        let form = self.exact(value);
        let is_plain =
            |atom| !matches!(self.versioner.function.node(atom), Node::Binary(BinaryOp::Mul, ..));
        // A hash of the index is not meant to fit.
        if form
            .terms
            .iter()
            .all(|&(atom, coefficient)| coefficient.abs() <= 1 << 14 && (natural || is_plain(atom)))
            && form.constant.abs() < 1 << 24
        {
            let limit = i128::from(i32::MAX);
            let wishes = [form.times(-1).offset(limit), form.offset(limit)]
                .map(|wish| self.worst_case(wish, 8));
            if let [Some(above), Some(below)] = wishes {
                self.require(above);
                self.require(below);
            }
        }
    }

    /// The least that `form` can be over all items and rounds, in values known before the code.
    fn worst_case(&mut self, form: Linear, steps: u32) -> Option<Linear> {
        let Some(&(atom, coefficient)) =
            form.terms.iter().rev().find(|term| !self.is_available(term.0))
        else {
            return Some(form);
        };
        let pick = |range: Interval| if coefficient > 0 { range.lo } else { range.hi };
        let small = Interval::new(-(1 << 24), 1 << 24);
        let extreme = if let Some((_, least, most)) = self.loops.iter().find(|of| of.0 == atom) {
            if coefficient > 0 { least.clone() } else { most.clone() }
        } else {
            let Versioner { function, facts, kernel_start, .. } = self.versioner;
            let range = facts.interval(function, atom);
            let roots = function.reachable([atom]);
            let is_data = |&root: &Value| {
                function.node(root) == Node::Bound
                    && root.index() >= *kernel_start
                    && facts.interval(function, root) == Interval::of(function.ty(root))
            };
            if roots.iter().any(is_data) {
                return None;
            }
            match function.node(atom) {
                // A constant range bounds it, but far above what it comes to.
                Node::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor)
                    if function.as_const(divisor).is_none() && range.hi > BORDER =>
                {
                    return None;
                }
                _ if range.within(small) => Linear::constant(pick(range)),
                Node::Binary(BinaryOp::Mul, a, b) => {
                    let (moving, factor) =
                        if facts.interval(function, a).within(small) { (a, b) } else { (b, a) };
                    let range = Some(facts.interval(function, moving))
                        .filter(|range| range.within(small))?;
                    Some(factor).filter(|&factor| self.is_available(factor))?;
                    self.tame(factor);
                    self.require(Linear::atom(factor));
                    Linear::atom(factor).times(pick(range))
                }
                _ => return None,
            }
        };
        let form = Some(form.substitute(atom, &extreme)).filter(Linear::is_modest)?;
        self.worst_case(form, steps.checked_sub(1)?)
    }

    fn require(&mut self, form: Linear) {
        if !form.terms.is_empty() && i64::try_from(form.constant).is_ok() {
            let least = self.least.entry(form.terms).or_insert(form.constant);
            *least = form.constant.min(*least);
        }
    }
}

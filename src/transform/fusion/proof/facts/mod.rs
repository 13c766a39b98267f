//! What is known about integers at one point of a function, from the checks, branches, loops and
//! ranges that lead there.

mod expand;
mod origins;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bounds::{Bounds, Counter};
use super::polynomial::{Atom, Polynomial, Role};
use crate::ir::*;
use crate::transform::fusion::frame::group_start;

/// No machine holds an array of more cells, or finishes a launch of more items.
const LARGEST_SIZE: i64 = 1 << 50;

#[derive(Clone, Default)]
pub struct Facts {
    pub(super) bounds: Bounds,
    /// Each puts one host value in place of another that is known to equal it.
    aliases: Vec<Copier>,
    polynomials: FxHashMap<Value, Rc<Polynomial>>,
    varying: FxHashMap<Value, bool>,
    assumed: FxHashSet<(Value, bool)>,
    kernel: Option<Rc<Kernel>>,
}

struct Kernel {
    group: Option<Vec<u32>>,
    defined: FxHashSet<Value>,
    /// The atoms that together say which item this is.
    indices: Vec<Atom>,
    range: Vec<Value>,
}

impl Facts {
    /// Grows when the host learns of an equality, after which values have other polynomials.
    pub fn generation(&self) -> usize {
        self.aliases.len()
    }

    pub(super) fn item_indices(&self) -> &[Atom] {
        self.kernel.as_ref().map_or(&[], |kernel| &kernel.indices)
    }

    /// Whether an item gets the same `value` wherever it computes it.
    pub(super) fn is_settled_by_item(&self, function: &Function, value: Value) -> bool {
        use Leaf::*;
        function.reachable([value]).iter().all(|part| match function.node(*part) {
            Node::Leaf(leaf) => matches!(leaf, GlobalIndex(_) | GroupIndex(_) | LocalIndex(_)),
            Node::Bound => self.kernel.as_ref().is_some_and(|it| !it.defined.contains(part)),
            _ => true,
        })
    }

    /// Products that cannot have overflowed: the number of the launch's items, and `a / b * b`
    /// where its range divides a size `a`.
    pub(super) fn range_products(&mut self, function: &mut Function) -> Vec<Polynomial> {
        let range = self.kernel.as_ref().map_or(Vec::new(), |kernel| kernel.range.clone());
        let mut sizes = range.iter().map(|&size| self.polynomial(function, size));
        let items = sizes.try_fold(Polynomial::from(1), |count, size| count.times(&size));
        let mut products = Vec::from_iter(items);
        for quotient in function.reachable(range) {
            let (a, b) = match function.node(quotient) {
                Node::Binary(BinaryOp::Div, a, b) => (a, b),
                _ if let Some(operands) = function.as_ceil_div(quotient) => operands,
                _ => continue,
            };
            let is_size =
                self.natural(function, a).is_some_and(|(_, most)| most <= RANGE_LIMIT.into());
            if is_size && function.ty(a) == Type::I64 {
                let [quotient, b] = [quotient, b].map(|of| self.polynomial(function, of));
                products.extend(quotient.times(&b));
            }
        }
        products
    }

    /// The facts for an item in `range` that runs `body`.
    pub fn in_kernel(
        &self,
        function: &mut Function,
        range: &[Value],
        group: Option<&[u32]>,
        body: &Block,
    ) -> Facts {
        let mut facts = self.clone();
        let mut defined = FxHashSet::default();
        body.walk(&mut |stmt| defined.extend(stmt.op.locals().into_iter().chain(&stmt.results)));
        let mut indices = Vec::new();
        let mut index = |role, leaf, count: i64| {
            let atom = Atom::new(role, function.leaf(leaf));
            facts.bounds.confine(atom, 0, (count - 1).into());
            facts.polynomials.insert(atom.value, Rc::new(atom.into()));
            indices.push(atom);
        };
        for axis in 0..range.len() as u8 {
            match group.map(|group| i64::from(group[usize::from(axis)])) {
                Some(size) => {
                    index(Role::Group(axis), Leaf::GroupIndex(axis), LARGEST_SIZE / size);
                    index(Role::Item(axis), Leaf::LocalIndex(axis), size);
                }
                None => index(Role::Item(axis), Leaf::GlobalIndex(axis), LARGEST_SIZE),
            }
        }
        facts.kernel = Some(Rc::new(Kernel {
            group: group.map(Vec::from),
            defined,
            indices,
            range: range.to_vec(),
        }));
        for (axis, &size) in (0..).zip(range) {
            let index = function.leaf(Leaf::GlobalIndex(axis));
            facts.assume_size(function, size);
            facts.assume_order(function, index, size, 1);
            if let Some(group) = group {
                let start = group_start(function, axis, group);
                facts.assume_order(function, start, size, 1);
            }
        }
        facts
    }

    /// The facts at the start of the block of `op` that has this position in [`Op::blocks`].
    pub fn inside(&self, function: &mut Function, op: &Op, position: usize) -> Facts {
        if let Op::Launch(Launch { range, group, body, .. }) = op {
            return self.in_kernel(function, range, group.as_deref(), body);
        }
        let mut facts = self.clone();
        match op {
            Op::If(branch) => facts.assume(function, branch.condition, position == 0),
            Op::While(repeat) if position == 1 => facts.assume(function, repeat.condition(), true),
            &Op::For(For { index, lo, hi, step, .. }) => {
                let [start, step] = [lo, step].map(|bound| facts.exact(function, bound));
                if let Some((start, step)) = start.zip(step.clone()) {
                    let atom = facts.atom(function, index);
                    facts.bounds.assume_counter(atom, Counter { start, step });
                }
                let step = step.map(|step| facts.bounds.interval(&step));
                if step.is_some_and(|step| step.lo > 0) {
                    facts.assume_order(function, lo, index, 0);
                    facts.assume_order(function, index, hi, 1);
                } else if step.is_some_and(|step| step.hi < 0) {
                    facts.assume_order(function, index, lo, 0);
                    facts.assume_order(function, hi, index, 1);
                }
            }
            _ => {}
        }
        facts
    }

    /// Moves on to the point after `stmt`.
    pub fn pass(&mut self, function: &mut Function, stmt: &Stmt) {
        if let Op::Check { ok, mask, .. } = stmt.op
            && function.is_true(mask)
        {
            self.assume(function, ok, true);
        }
    }

    /// Calls `visit` with the facts before each statement, in the order of [`Block::walk`].
    pub fn walk(
        mut self,
        function: &mut Function,
        block: &Block,
        visit: &mut impl FnMut(&mut Function, &mut Facts, &Stmt),
    ) {
        for stmt in &block.stmts {
            visit(function, &mut self, stmt);
            for (position, inner) in stmt.op.blocks().into_iter().enumerate() {
                if !inner.stmts.is_empty() {
                    self.inside(function, &stmt.op, position).walk(function, inner, visit);
                }
            }
            self.pass(function, stmt);
        }
    }

    pub fn equal(&mut self, function: &mut Function, a: Value, b: Value) -> bool {
        a == b || self.polynomial(function, a) == self.polynomial(function, b)
    }

    pub fn all_equal(&mut self, function: &mut Function, a: &[Value], b: &[Value]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| self.equal(function, a, b))
    }

    /// Whether `a + gap <= b`.
    pub fn ordered(&mut self, function: &mut Function, a: Value, b: Value, gap: i128) -> bool {
        let (Some(a), Some(b)) = (self.upper(function, a), self.lower(function, b)) else {
            return false;
        };
        self.bounds.not_negative(&(&(&b - &a) + -gap))
    }

    /// Whether `0 <= index < size`.
    pub fn within(&mut self, function: &mut Function, index: Value, size: Value) -> bool {
        let below = function.compare(CompareOp::Below, index, size);
        let index = self.polynomial(function, index);
        self.assumed.contains(&(below, true))
            || self.lower(function, size).is_some_and(|size| self.bounds.within(&index, &size))
    }

    /// Constant bounds of the `I64` `a - b`.
    pub fn distance(
        &mut self,
        function: &mut Function,
        a: Value,
        b: Value,
    ) -> Option<(i128, i128)> {
        let difference = &self.polynomial(function, a) - &self.polynomial(function, b);
        self.bounds.range(&difference).map(|range| (range.lo, range.hi))
    }

    pub fn proves(&mut self, function: &mut Function, condition: Value) -> bool {
        if function.is_true(condition) || self.assumed.contains(&(condition, true)) {
            return true;
        }
        match function.node(condition) {
            Node::Binary(BinaryOp::And, a, b) => {
                self.proves(function, a) && self.proves(function, b)
            }
            Node::Compare(op, a, b) if function.ty(a).is_integer() => match op {
                CompareOp::Eq => self.equal(function, a, b),
                CompareOp::Ne => self.ordered(function, a, b, 1) || self.ordered(function, b, a, 1),
                CompareOp::Lt => self.ordered(function, a, b, 1),
                CompareOp::Le => self.ordered(function, a, b, 0),
                CompareOp::Below => self.within(function, a, b),
            },
            _ => false,
        }
    }

    /// For a dimension of a range or of an array that is not empty.
    pub(super) fn assume_size(&mut self, function: &mut Function, size: Value) {
        let (least, most) = (function.int(1), function.int(LARGEST_SIZE));
        for (a, b) in [(least, size), (size, most)] {
            let order = function.compare(CompareOp::Le, a, b);
            self.assume(function, order, true);
        }
    }

    fn assume(&mut self, function: &mut Function, condition: Value, holds: bool) {
        if !self.assumed.insert((condition, holds)) {
            return;
        }
        let both = match (function.node(condition), holds) {
            (Node::Unary(UnaryOp::Not, a), _) => return self.assume(function, a, !holds),
            (Node::Compare(op, a, b), _) if function.ty(a).is_integer() => {
                return self.assume_comparison(function, op, a, b, holds);
            }
            (Node::Binary(BinaryOp::And, a, b), true)
            | (Node::Binary(BinaryOp::Or, a, b), false) => [(a, holds), (b, holds)],
            (Node::Select(c, a, b), _) if function.as_int(b) == Some((!holds).into()) => {
                [(c, true), (a, holds)]
            }
            (Node::Select(c, a, b), _) if function.as_int(a) == Some((!holds).into()) => {
                [(c, false), (b, holds)]
            }
            _ => return,
        };
        both.into_iter().for_each(|(condition, holds)| self.assume(function, condition, holds));
    }

    fn assume_comparison(
        &mut self,
        function: &mut Function,
        op: CompareOp,
        a: Value,
        b: Value,
        holds: bool,
    ) {
        let zero = function.zero(function.ty(a));
        match (op, holds) {
            (CompareOp::Lt, true) => self.assume_order(function, a, b, 1),
            (CompareOp::Le, true) => self.assume_order(function, a, b, 0),
            (CompareOp::Lt, false) => self.assume_order(function, b, a, 0),
            (CompareOp::Le, false) => self.assume_order(function, b, a, 1),
            (CompareOp::Eq, true) | (CompareOp::Ne, false) => {
                self.assume_order(function, a, b, 0);
                self.assume_order(function, b, a, 0);
                if self.kernel.is_none() {
                    self.alias(function, a, b);
                }
            }
            (CompareOp::Eq, false) | (CompareOp::Ne, true) => {
                for (a, b) in [(a, b), (b, a)] {
                    if self.ordered(function, a, b, 0) {
                        self.assume_order(function, a, b, 1);
                    }
                }
            }
            (CompareOp::Below, true) => {
                if self.exact(function, a).is_none() {
                    self.assume_wrapped_below(function, a, b);
                }
                self.assume_order(function, zero, a, 0);
                self.assume_order(function, a, b, 1);
            }
            (CompareOp::Below, false) => {
                if self.ordered(function, zero, a, 0) {
                    self.assume_order(function, zero, b, 0);
                    self.assume_order(function, b, a, 0);
                }
            }
        }
    }

    /// An index that may have wrapped is best kept whole, unless it says which item this is.
    fn assume_wrapped_below(&mut self, function: &mut Function, index: Value, size: Value) {
        let form = self.polynomial(function, index);
        let names_item = form.atoms().any(|atom| self.item_indices().contains(&atom));
        if !names_item && !form.is_fixed() {
            let index = self.canonical(function, index);
            let atom = self.atom(function, index);
            self.polynomials.insert(index, Rc::new(atom.into()));
        } else if function.ty(index) == Type::I64
            && let Some(size) = self.upper(function, size)
        {
            self.bounds.assume_window(form, size);
        }
    }

    /// That `a + gap <= b`.
    fn assume_order(&mut self, function: &mut Function, a: Value, b: Value, gap: i128) {
        if let (Some(a), Some(b)) = (self.lower(function, a), self.upper(function, b)) {
            self.bounds.assume_not_negative(&(&b - &a) + -gap);
        }
    }

    fn alias(&mut self, function: &mut Function, a: Value, b: Value) {
        let (a, b) = (self.canonical(function, a), self.canonical(function, b));
        if a == b {
            return;
        }
        // A constant says most and a bare name least; but no value may stand for a part of itself.
        let vagueness = |value: Value, other: Value| match function.node(value) {
            Node::Const(_) => (0, value),
            Node::Bound if !function.reachable([other]).contains(&value) => (2, value),
            _ => (1, value),
        };
        let (old, new) = if vagueness(a, b) > vagueness(b, a) { (a, b) } else { (b, a) };
        if function.as_const(old).is_none() {
            let mut alias = Copier::default();
            alias.replace(old, new);
            self.aliases.push(alias);
        }
    }

    fn canonical(&mut self, function: &mut Function, value: Value) -> Value {
        self.aliases.iter_mut().fold(value, |value, alias| alias.value(function, value))
    }
}

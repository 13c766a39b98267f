//! A function and its arenas of values, buffers and source sites.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::*;
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// Bound values that the caller gives.
    pub scalars: Vec<Value>,
    /// The [`Space::Param`] buffers that the caller gives.
    pub arrays: Vec<Buffer>,
    pub body: Block,
    /// The calls of `@fuse` pipelines, this function included, whose launches must become one.
    pub fuse_demands: Vec<FuseDemand>,
    /// Where new values and statements come from.
    pub site: Site,
    values: Vec<ValueData>,
    interned: FxHashMap<(Node, Type), Value>,
    buffers: Vec<BufferData>,
    sites: IndexSet<SiteData>,
    patterns: IndexSet<Vec<u8>>,
}

#[derive(Clone, Debug)]
pub struct FuseDemand {
    pub pipeline: String,
    pub attribute: Span,
    /// The call that the pipeline's statements are inside; none for the function itself.
    pub call: Option<Site>,
}

#[derive(Clone, Copy, Debug)]
struct ValueData {
    node: Node,
    ty: Type,
    site: Site,
    anchor: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Buffer(u32);

#[derive(Clone, Debug)]
pub struct BufferData {
    pub name: String,
    pub space: Space,
    /// Only a parameter's can be a struct: other arrays of structs get a buffer for each scalar.
    pub element: DataType,
    /// `I64`s. Constants, except for parameters and temporaries.
    pub shape: Vec<Value>,
    pub site: Site,
}

/// Two buffers share no cell that either writes.
#[derive(Clone, Debug, PartialEq)]
pub enum Space {
    Param {
        constant: bool,
    },
    /// A pipeline's, in the memory of the target.
    Temporary,
    /// Read-only, with its little-endian contents.
    Table(Arc<[u8]>),
    Local,
    Private,
}

impl Space {
    pub fn is_read_only(&self) -> bool {
        matches!(self, Space::Param { constant: true } | Space::Table(_))
    }

    /// Whether other groups can see it.
    pub fn is_global(&self) -> bool {
        !matches!(self, Space::Local | Space::Private)
    }

    /// Whether this is global, and not a table.
    pub fn is_array(&self) -> bool {
        matches!(self, Space::Param { .. } | Space::Temporary)
    }
}

/// A place in the source, with the inlined calls that lead to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SiteData {
    pub span: Span,
    /// Whether `span` is in the standard library.
    pub library: bool,
    pub caller: Option<Site>,
}

impl Function {
    pub fn new(name: &str, span: Span) -> Function {
        Function {
            name: name.to_owned(),
            scalars: Vec::new(),
            arrays: Vec::new(),
            body: Block::default(),
            fuse_demands: Vec::new(),
            site: Site(0),
            values: Vec::new(),
            interned: FxHashMap::default(),
            buffers: Vec::new(),
            sites: IndexSet::from([SiteData { span, library: false, caller: None }]),
            patterns: IndexSet::new(),
        }
    }

    pub fn node(&self, value: Value) -> Node {
        self.values[value.index()].node
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values[value.index()].ty
    }

    /// Where the value was first written.
    pub fn site_of(&self, value: Value) -> Site {
        self.values[value.index()].site
    }

    /// The newest of the bound values that `value` is computed from. In a block fresh from a
    /// [`Copier`] or the simplifier, that is also the one defined last.
    pub fn anchor(&self, value: Value) -> Option<Value> {
        self.values[value.index()].anchor
    }

    /// Whether `value` uses only bound values from the time when there were `count` values.
    pub fn predates(&self, value: Value, count: usize) -> bool {
        self.anchor(value).is_none_or(|anchor| anchor.index() < count)
    }

    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn as_const(&self, value: Value) -> Option<Const> {
        match self.node(value) {
            Node::Const(constant) => Some(constant),
            _ => None,
        }
    }

    pub fn as_int(&self, value: Value) -> Option<i128> {
        self.as_const(value).filter(|constant| !constant.ty().is_float()).map(Const::as_int)
    }

    pub fn is_true(&self, value: Value) -> bool {
        self.as_const(value) == Some(Const::bool(true))
    }

    pub fn is_false(&self, value: Value) -> bool {
        self.as_const(value) == Some(Const::bool(false))
    }

    /// A new value for a statement, a loop or a parameter to define.
    pub fn bind(&mut self, ty: Type) -> Value {
        let value = Value(self.values.len() as u32);
        self.values.push(ValueData { node: Node::Bound, ty, site: self.site, anchor: Some(value) });
        value
    }

    /// The value of a pure node. Constants are folded, and so are selects and logic that a
    /// constant decides; all other algebra is for the optimiser.
    pub fn intern(&mut self, node: Node, ty: Type) -> Value {
        debug_assert!(node != Node::Bound);
        match node {
            Node::Select(c, a, b) if a == b || self.is_true(c) => return a,
            Node::Select(c, _, b) if self.is_false(c) => return b,
            Node::Select(c, a, b) if self.is_true(a) && self.is_false(b) => return c,
            Node::Convert(a) | Node::Bitcast(a) if self.ty(a) == ty => return a,
            Node::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) if ty == Type::Bool => {
                for (known, other) in [(a, b), (b, a)] {
                    if let Some(constant) = self.as_const(known) {
                        return if constant.as_bool() == (op == BinaryOp::And) {
                            other
                        } else {
                            known
                        };
                    }
                }
            }
            _ => {}
        }
        let node = eval::fold(node, ty, |operand| self.as_const(operand)).map_or(node, Node::Const);
        *self.interned.entry((node, ty)).or_insert_with(|| {
            let anchor = node.operands().filter_map(|of| self.values[of.index()].anchor).max();
            self.values.push(ValueData { node, ty, site: self.site, anchor });
            Value(self.values.len() as u32 - 1)
        })
    }

    pub fn constant(&mut self, constant: Const) -> Value {
        self.intern(Node::Const(constant), constant.ty())
    }

    /// An `I64` constant.
    pub fn int(&mut self, value: i64) -> Value {
        self.constant(Const::int(Type::I64, value.into()))
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(Const::bool(value))
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.constant(Const::zero(ty))
    }

    pub fn leaf(&mut self, leaf: Leaf) -> Value {
        let is_flag = matches!(leaf, Leaf::OnGpu | Leaf::InGroup);
        self.intern(Node::Leaf(leaf), if is_flag { Type::Bool } else { Type::I64 })
    }

    pub fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        self.intern(Node::Unary(op, a), self.ty(a))
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.intern(Node::Binary(op, a, b), self.ty(a))
    }

    /// `a op constant`, for an integer `a`.
    pub fn binary_int(&mut self, op: BinaryOp, a: Value, constant: i64) -> Value {
        let b = self.constant(Const::int(self.ty(a), constant.into()));
        self.binary(op, a, b)
    }

    pub fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> Value {
        self.intern(Node::Compare(op, a, b), Type::Bool)
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.intern(Node::Select(condition, a, b), self.ty(a))
    }

    pub fn convert(&mut self, a: Value, ty: Type) -> Value {
        self.intern(Node::Convert(a), ty)
    }

    /// The value of type `ty` whose bits are the lowest of the integer `word`.
    pub fn low_cell(&mut self, word: Value, ty: Type) -> Value {
        let bits =
            self.convert(word, Type::integer(ty.bits(), false).expect("a cell has whole bytes"));
        self.intern(Node::Bitcast(bits), ty)
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        self.binary(BinaryOp::And, a, b)
    }

    pub fn or(&mut self, a: Value, b: Value) -> Value {
        self.binary(BinaryOp::Or, a, b)
    }

    /// Whether all of `conditions` hold.
    pub fn all(&mut self, conditions: impl IntoIterator<Item = Value>) -> Value {
        let always = self.bool(true);
        conditions.into_iter().fold(always, |so_far, next| self.and(so_far, next))
    }

    /// The conditions that `condition` joins with `And`.
    pub fn conjuncts(&self, condition: Value) -> Vec<Value> {
        let (mut found, mut pending) = (Vec::new(), vec![condition]);
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(next) = pending.pop() {
            match self.node(next) {
                _ if self.is_true(next) || !seen.insert(next) => {}
                Node::Binary(BinaryOp::And, a, b) => pending.extend([b, a]),
                _ => found.push(next),
            }
        }
        found
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.unary(UnaryOp::Not, a)
    }

    /// `(indices[0] * shape[1] + indices[1]) * shape[2] + ...`, in exactly that form.
    pub fn row_major(&mut self, indices: &[Value], shape: &[Value]) -> Value {
        let Some((&first, rest)) = indices.split_first() else { return self.int(0) };
        rest.iter().zip(&shape[1..]).fold(first, |outer, (&index, &size)| {
            let start = self.binary(BinaryOp::Mul, outer, size);
            self.binary(BinaryOp::Add, start, index)
        })
    }

    /// The product of some `I64`s.
    pub fn product(&mut self, factors: &[Value]) -> Value {
        let product = factors.iter().copied().reduce(|a, b| self.binary(BinaryOp::Mul, a, b));
        product.unwrap_or_else(|| self.int(1))
    }

    /// The number of elements, over all dimensions.
    pub fn length(&mut self, buffer: Buffer) -> Value {
        self.product(&self[buffer].shape.clone())
    }

    pub fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    /// The type of the cells of a buffer that is not a parameter.
    pub fn cell_type(&self, buffer: Buffer) -> Type {
        self[buffer].element.leaves()[0].0.in_memory()
    }

    /// How many groups of `size` cover `items`, a dimension of a range.
    pub fn group_count(&mut self, items: Value, size: u32) -> Value {
        let padded = self.binary_int(BinaryOp::Add, items, i64::from(size) - 1);
        self.binary_int(BinaryOp::Div, padded, size.into())
    }

    /// An unmasked access.
    pub fn access(&mut self, buffer: Buffer, ty: Type, index: Value) -> Access {
        Access { buffer, ty, index, mask: self.bool(true), consecutive: false }
    }

    /// A statement at the current site, with new results of the given types.
    pub fn stmt(&mut self, op: Op, results: &[Type]) -> Stmt {
        Stmt { op, results: results.iter().map(|&ty| self.bind(ty)).collect(), site: self.site }
    }

    /// Adds a statement with one result to `out`, and returns the result.
    pub fn emit(&mut self, out: &mut Vec<Stmt>, op: Op, ty: Type) -> Value {
        out.push(self.stmt(op, &[ty]));
        out[out.len() - 1].results[0]
    }

    /// Adds an unmasked load of a value of any type to `out`.
    pub fn emit_load(
        &mut self,
        out: &mut Vec<Stmt>,
        buffer: Buffer,
        index: Value,
        ty: Type,
    ) -> Value {
        let access = self.access(buffer, ty.in_memory(), index);
        let cell = self.emit(out, Op::Load(access), access.ty);
        let zero = self.zero(access.ty);
        if ty == Type::Bool { self.compare(CompareOp::Ne, cell, zero) } else { cell }
    }

    pub fn emit_store(&mut self, out: &mut Vec<Stmt>, buffer: Buffer, index: Value, value: Value) {
        let access = self.access(buffer, self.ty(value).in_memory(), index);
        let cell = self.convert(value, access.ty);
        out.push(self.stmt(Op::Store(access, cell), &[]));
    }

    /// An `if` with the results of `then`, which are zero if it is not run.
    pub fn when(&mut self, condition: Value, then: Block) -> Stmt {
        let types = self.types(&then.yields);
        let otherwise = Block::yielding(types.iter().map(|&ty| self.zero(ty)).collect());
        self.stmt(Op::If(If { condition, then, otherwise, versioned: false }), &types)
    }

    /// What `stmt` does, with the first of `accesses` if `condition` holds, and else the second.
    pub fn either_access(&mut self, stmt: &Stmt, condition: Value, accesses: [Access; 2]) -> Op {
        let [then, otherwise] = accesses.map(|access| {
            let mut op = stmt.op.clone();
            *op.access_mut().expect("the statement is an access") = access;
            let copy = self.stmt(op, &self.types(&stmt.results));
            Block { yields: copy.results.clone(), stmts: vec![copy] }
        });
        Op::If(If { condition, then, otherwise, versioned: false })
    }

    /// A one-dimensional array of the compiler's own.
    pub fn add_array(&mut self, name: &str, space: Space, ty: Type, cells: u32) -> Buffer {
        let (shape, element) = (vec![self.int(cells.into())], DataType::Scalar(ty));
        self.add_buffer(BufferData {
            name: name.to_owned(),
            space,
            element,
            shape,
            site: self.site,
        })
    }

    pub fn add_buffer(&mut self, data: BufferData) -> Buffer {
        self.buffers.push(data);
        Buffer(self.buffers.len() as u32 - 1)
    }

    /// The number of elements, if the shape is constant.
    pub fn cell_count(&self, buffer: Buffer) -> Option<u64> {
        let mut sizes = self[buffer].shape.iter().map(|&size| self.as_int(size));
        sizes.try_fold(1u64, |count, size| count.checked_mul(size?.try_into().ok()?))
    }

    pub fn add_site(&mut self, data: SiteData) -> Site {
        Site(self.sites.insert_full(data).0 as u32)
    }

    /// `site`, then the calls that lead to it, innermost first.
    pub fn call_chain(&self, site: Site) -> impl Iterator<Item = Site> {
        std::iter::successors(Some(site), |&site| self[site].caller)
    }

    /// The innermost place on the way to `site` that the user wrote.
    pub fn user_span(&self, site: Site) -> Span {
        self[self.call_chain(site).find(|&site| !self[site].library).unwrap_or(site)].span
    }

    pub fn add_pattern(&mut self, lanes: Vec<u8>) -> Pattern {
        Pattern(self.patterns.insert_full(lanes).0 as u32)
    }

    pub fn pattern(&self, pattern: Pattern) -> &[u8] {
        &self.patterns[pattern.0 as usize]
    }
}

impl Buffer {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Index<Buffer> for Function {
    type Output = BufferData;

    fn index(&self, buffer: Buffer) -> &BufferData {
        &self.buffers[buffer.index()]
    }
}

impl IndexMut<Buffer> for Function {
    fn index_mut(&mut self, buffer: Buffer) -> &mut BufferData {
        &mut self.buffers[buffer.index()]
    }
}

impl Index<Site> for Function {
    type Output = SiteData;

    fn index(&self, site: Site) -> &SiteData {
        &self.sites[site.0 as usize]
    }
}

//! Generic access to the parts of statements, so that a pass names only those that it changes.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::*;

/// Defines a visitor twice: for shared and for mutable access.
macro_rules! visitors {
    ($operands:ident, $blocks:ident, $locals:ident, $carried:ident, $access:ident $(, $mutable:tt)?) => {
        impl Op {
            /// The values that the statement itself reads; not those of its blocks.
            pub fn $operands(& $($mutable)? self) -> Vec<& $($mutable)? Value> {
                fn printed(message: & $($mutable)? Message) -> impl Iterator<Item = & $($mutable)? Value> {
                    IntoIterator::into_iter(message).filter_map(|part| match part {
                        Part::Value(value) => Some(value),
                        Part::Text(_) => None,
                    })
                }
                match self {
                    Op::Declare { fill: value, .. } | Op::Require { value, .. } => Vec::from_iter(value),
                    Op::Load(Access { index, mask, .. })
                    | Op::LoadRun(Access { index, mask, .. })
                    | Op::Prefetch { access: Access { index, mask, .. }, .. } => vec![index, mask],
                    Op::Store(Access { index, mask, .. }, value) => vec![index, mask, value],
                    Op::Stream { access: Access { index, mask, .. }, value, when } => vec![index, mask, value, when],
                    Op::Atomic { access: Access { index, mask, .. }, operands: values, .. }
                    | Op::StoreRun(Access { index, mask, .. }, values) => {
                        [index, mask].into_iter().chain(values).collect()
                    }
                    Op::Check { ok, mask, failure: Failure { message, .. } } => {
                        [ok, mask].into_iter().chain(printed(message)).collect()
                    }
                    Op::Print { message, mask } => printed(message).chain([mask]).collect(),
                    Op::Shuffle { value, lane } => vec![value, lane],
                    Op::Ballot(value) | Op::SubgroupFirst(value) | Op::If(If { condition: value, .. }) => vec![value],
                    Op::For(For { lo, hi, step, inits, .. }) => [lo, hi, step].into_iter().chain(inits).collect(),
                    Op::While(While { inits: values, .. })
                    | Op::Launch(Launch { range: values, .. })
                    | Op::Compute(values) => Vec::from_iter(values),
                    Op::Call { scalars, arrays, .. } => IntoIterator::into_iter(arrays)
                        .map(|ArrayArgument { byte_offset, .. }| byte_offset)
                        .chain(scalars)
                        .collect(),
                    Op::Dispatch(Dispatch { range, variants, .. }) => IntoIterator::into_iter(variants)
                        .flat_map(|Variant { tasks, machine, .. }| match machine {
                            Machine::Cpu { task_cost: value, .. } | Machine::Gpu { when: value, .. } => [tasks, value],
                        })
                        .chain(range)
                        .collect(),
                    Op::Barrier(_) | Op::Fence(_) => Vec::new(),
                }
            }

            /// The blocks inside, in the order in which their values are defined.
            pub fn $blocks(& $($mutable)? self) -> Vec<& $($mutable)? Block> {
                match self {
                    Op::If(If { then: first, otherwise: second, .. })
                    | Op::While(While { head: first, body: second, .. }) => vec![first, second],
                    Op::For(For { body, .. }) | Op::Launch(Launch { body, .. }) => vec![body],
                    Op::Dispatch(Dispatch { variants, .. }) => {
                        IntoIterator::into_iter(variants).map(|Variant { body, .. }| body).collect()
                    }
                    _ => Vec::new(),
                }
            }

            /// The values that a loop binds for its blocks.
            pub fn $locals(& $($mutable)? self) -> Vec<& $($mutable)? Value> {
                match self {
                    Op::For(For { index, params, .. }) => [index].into_iter().chain(params).collect(),
                    Op::While(While { params, .. }) => Vec::from_iter(params),
                    _ => Vec::new(),
                }
            }

            /// A loop's parameters, their first values, and the block that yields their next ones.
            pub fn $carried(& $($mutable)? self) -> Option<(& $($mutable)? Vec<Value>, & $($mutable)? Vec<Value>, & $($mutable)? Block)> {
                match self {
                    Op::For(For { params, inits, body, .. })
                    | Op::While(While { params, inits, body, .. }) => Some((params, inits, body)),
                    _ => None,
                }
            }

            pub fn $access(& $($mutable)? self) -> Option<& $($mutable)? Access> {
                match self {
                    Op::Load(access)
                    | Op::Store(access, _)
                    | Op::Atomic { access, .. }
                    | Op::LoadRun(access)
                    | Op::StoreRun(access, _)
                    | Op::Stream { access, .. }
                    | Op::Prefetch { access, .. } => Some(access),
                    _ => None,
                }
            }
        }
    };
}

visitors!(operands, blocks, locals, carried, access);
visitors!(operands_mut, blocks_mut, locals_mut, carried_mut, access_mut, mut);

impl Op {
    pub fn mask_mut(&mut self) -> Option<&mut Value> {
        match self {
            Op::Check { mask, .. } | Op::Print { mask, .. } => Some(mask),
            _ => self.access_mut().map(|access| &mut access.mask),
        }
    }

    /// The buffer whose cells the statement itself may change.
    pub fn written_buffer(&self) -> Option<Buffer> {
        match self {
            Op::Atomic { op: AtomicOp::Load, .. } => None,
            Op::Store(access, _)
            | Op::StoreRun(access, _)
            | Op::Stream { access, .. }
            | Op::Atomic { access, .. } => Some(access.buffer),
            Op::Declare { buffer, .. } => Some(*buffer),
            _ => None,
        }
    }

    pub fn is_loop(&self) -> bool {
        matches!(self, Op::For(_) | Op::While(_))
    }

    pub fn is_global_atomic(&self, function: &Function) -> bool {
        matches!(self, Op::Atomic { access, .. } if function[access.buffer].space.is_global())
    }

    /// The items that must reach the statement together, if it involves others.
    pub fn meeting(&self) -> Option<Level> {
        match self {
            Op::Barrier(level) => Some(*level),
            Op::Shuffle { .. } | Op::Ballot(_) | Op::SubgroupFirst(_) => Some(Level::Subgroup),
            _ => None,
        }
    }
}

impl For {
    /// Whether this is a loop over tiles, which a subgroup or more works on together.
    pub fn takes_tiles(&self, function: &Function) -> bool {
        function.as_int(self.step).is_some_and(|step| step >= SUBGROUP_SIZE.into())
            && self.body.any(&|op| op.meeting().is_some())
    }
}

impl Stmt {
    /// Calls `visit` on this statement and on all inside it, outer ones first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        visit(self);
        self.op.blocks().into_iter().for_each(|block| block.walk(visit));
    }

    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Stmt)) {
        visit(self);
        self.op.blocks_mut().into_iter().for_each(|block| block.walk_mut(visit));
    }

    /// The statement, leaving one that does nothing.
    pub fn take(&mut self) -> Stmt {
        let nothing = Stmt { op: Op::Compute(Vec::new()), results: Vec::new(), site: self.site };
        std::mem::replace(self, nothing)
    }

    /// Whether `test` holds for this statement or for any inside it.
    pub fn any(&self, test: &impl Fn(&Op) -> bool) -> bool {
        test(&self.op) || self.op.blocks().into_iter().any(|block| block.any(test))
    }

    /// Whether this statement, or any inside it, accesses `buffer`.
    pub fn touches(&self, buffer: Buffer) -> bool {
        self.any(&|op| op.access().is_some_and(|access| access.buffer == buffer))
    }
}

/// What a block uses but does not define, in order of first use.
#[derive(Clone, Debug, Default)]
pub struct Captures {
    /// Bound values.
    pub values: IndexSet<Value>,
    pub buffers: IndexSet<Buffer>,
}

impl Captures {
    /// Whether `value` follows from these alone, so that the code around the block can compute it.
    pub fn determine(&self, function: &Function, value: Value) -> bool {
        function.reachable([value]).iter().all(|root| match function.node(*root) {
            Node::Bound => self.values.contains(root),
            node => !matches!(node, Node::Leaf(_)),
        })
    }
}

impl Block {
    pub fn of(stmts: Vec<Stmt>) -> Block {
        Block { stmts, yields: Vec::new() }
    }

    pub fn yielding(yields: Vec<Value>) -> Block {
        Block { stmts: Vec::new(), yields }
    }

    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        self.stmts.iter().for_each(|stmt| stmt.walk(visit));
    }

    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Stmt)) {
        self.stmts.iter_mut().for_each(|stmt| stmt.walk_mut(visit));
    }

    /// Calls `visit` on each block inside this one, then on this one.
    pub fn each_block(&mut self, visit: &mut impl FnMut(&mut Block)) {
        for stmt in &mut self.stmts {
            stmt.op.blocks_mut().into_iter().for_each(|inner| inner.each_block(visit));
        }
        visit(self);
    }

    pub fn any(&self, test: &impl Fn(&Op) -> bool) -> bool {
        self.stmts.iter().any(|stmt| stmt.any(test))
    }

    /// Every operand and yield in the block, at any depth.
    pub fn uses(&self) -> Vec<Value> {
        let mut uses = Vec::new();
        self.walk(&mut |stmt| {
            uses.extend(stmt.op.operands());
            stmt.op.blocks().into_iter().for_each(|block| uses.extend(&block.yields));
        });
        uses.extend(&self.yields);
        uses
    }

    /// The buffers that the block may change.
    pub fn written_buffers(&self) -> FxHashSet<Buffer> {
        let mut written = FxHashSet::default();
        self.walk(&mut |stmt| written.extend(stmt.op.written_buffer()));
        written
    }

    pub fn captures(&self, function: &Function) -> Captures {
        let mut defined = FxHashSet::<Value>::default();
        let mut declared = FxHashSet::default();
        let mut buffers = IndexSet::new();
        self.walk(&mut |stmt| {
            defined.extend(stmt.op.locals().into_iter().chain(&stmt.results));
            buffers.extend(stmt.op.access().map(|access| access.buffer));
            match &stmt.op {
                Op::Declare { buffer, .. } => declared.extend([*buffer]),
                Op::Call { arrays, .. } => buffers.extend(arrays.iter().map(|array| array.buffer)),
                _ => {}
            }
        });
        let mut values = IndexSet::new();
        for value in function.reachable(self.uses()) {
            match function.node(value) {
                Node::Bound if !defined.contains(&value) => values.extend([value]),
                Node::Leaf(Leaf::Misalignment(buffer)) => buffers.extend([buffer]),
                _ => {}
            }
        }
        buffers.retain(|buffer| !declared.contains(buffer));
        Captures { values, buffers }
    }
}

impl Function {
    /// `roots` and all the values that they are computed from, down to bound ones.
    pub fn reachable(
        &self,
        roots: impl IntoIterator<Item = Value>,
    ) -> IndexSet<Value, rustc_hash::FxBuildHasher> {
        let mut seen: IndexSet<_, _> = roots.into_iter().collect();
        let mut next = 0;
        while let Some(&value) = seen.get_index(next) {
            seen.extend(self.node(value).operands());
            next += 1;
        }
        seen
    }
}

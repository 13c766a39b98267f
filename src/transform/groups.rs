//! Makes groups explicit: indices become sums of group and local ones, and the items that are out
//! of range run too, masked off.

use crate::analysis::facts::Facts;
use crate::analysis::interval::Interval;
use crate::analysis::linear::Linear;
use crate::analysis::liveness::Liveness;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// A launch's range and the shape of its groups, stated or chosen.
#[derive(Clone, Debug)]
pub struct Grid {
    pub range: Vec<Value>,
    pub group: Vec<u32>,
    pub whole_groups: bool,
}

impl Grid {
    pub fn items(&self) -> u32 {
        self.group.iter().product()
    }

    pub fn group_counts(&self, function: &mut Function) -> Vec<Value> {
        self.range
            .iter()
            .zip(&self.group)
            .map(|(&items, &size)| cover(function, items, size))
            .collect()
    }

    fn locals(&self, function: &mut Function) -> Vec<Value> {
        (0..self.group.len() as u8).map(|axis| function.leaf(Leaf::LocalIndex(axis))).collect()
    }

    pub fn local_linear(&self, function: &mut Function) -> Value {
        let shape: Vec<_> = self.group.iter().map(|&size| function.int(size.into())).collect();
        let locals = self.locals(function);
        function.row_major(&locals, &shape)
    }

    /// The global index of each dimension's first item in the group.
    fn origins(&self, function: &mut Function) -> Vec<Value> {
        let origin = |(axis, &size): (u8, &u32)| {
            let group = function.leaf(Leaf::GroupIndex(axis));
            function.binary_int(BinaryOp::Mul, group, size.into())
        };
        (0..).zip(&self.group).map(origin).collect()
    }

    /// Learns the ranges of the local and group indices.
    pub fn assume(&self, function: &mut Function, facts: &mut Facts) {
        let (locals, origins) = (self.locals(function), self.origins(function));
        for (axis, &size) in self.group.iter().enumerate() {
            let (size, group) = (i128::from(size), function.leaf(Leaf::GroupIndex(axis as u8)));
            facts.bound(function, locals[axis], Interval::new(0, size - 1));
            facts.bound(function, group, Interval::new(0, i128::from(RANGE_LIMIT) / size));
            let present = if self.whole_groups { size } else { 1 };
            let left =
                facts.exact(function, self.range[axis]).minus(&Linear::of(function, origins[axis]));
            facts.assume_nonnegative(function, left.offset(-present));
        }
    }

    /// Rewrites the global, subgroup and rank indices. Returns the body, and whether an item is in
    /// range.
    pub fn expand_indices(&self, function: &mut Function, body: &Block) -> (Block, Value) {
        let (locals, origins) = (self.locals(function), self.origins(function));
        let mut copier = Copier::default();
        let (mut in_range, mut extents) = (function.bool(true), Vec::new());
        for (axis, &size) in self.group.iter().enumerate() {
            let global = function.binary(BinaryOp::Add, origins[axis], locals[axis]);
            copier.replace(function.leaf(Leaf::GlobalIndex(axis as u8)), global);
            let mut extent = function.int(size.into());
            if !self.whole_groups {
                let inside = function.compare(CompareOp::Lt, global, self.range[axis]);
                in_range = function.and(in_range, inside);
                let left = function.binary(BinaryOp::Sub, self.range[axis], origins[axis]);
                extent = function.binary(BinaryOp::Min, left, extent);
            }
            extents.push(extent);
        }
        let linear = self.local_linear(function);
        let subgroup = function.binary_int(BinaryOp::Div, linear, SUBGROUP_SIZE.into());
        let rank = function.row_major(&locals, &extents);
        let count = function.product(&extents);
        for (leaf, value) in [
            (Leaf::SubgroupIndex, subgroup),
            (Leaf::PresentRank, rank),
            (Leaf::PresentCount, count),
        ] {
            copier.replace(function.leaf(leaf), value);
        }
        (copier.block(function, body), in_range)
    }
}

/// [`Function::group_count`] for code that the simplifier will not see: a division without a sign
/// is cheaper.
pub fn cover(function: &mut Function, items: Value, size: u32) -> Value {
    let items = function.convert(items, Type::U64);
    let count = function.group_count(items, size);
    function.convert(count, Type::I64)
}

/// Whether all of a group's items must reach the statement together.
pub fn gathers_the_group(function: &Function, op: &Op) -> bool {
    match op {
        Op::Declare { buffer, .. } => function[*buffer].space == Space::Local,
        _ => matches!(op, Op::Barrier(Level::Group)),
    }
}

/// Whether a local array belongs to the block itself.
pub fn declares_tile(function: &Function, block: &Block) -> bool {
    let is_tile = |op: &Op| matches!(op, Op::Declare { .. }) && gathers_the_group(function, op);
    block.stmts.iter().any(|stmt| is_tile(&stmt.op))
}

/// Rewrites `body` so that an item for which `present` is false can run it: such an item meets
/// every barrier and changes nothing.
///
/// What is uniform needs no mask, because some item of the group is present and does the same. But
/// with `separate_threads`, a load could race with that item's store, so the absent make only the
/// loads that barriers depend on, which the language counts as theirs.
pub fn mask_absent_items(
    function: &mut Function,
    body: &mut Block,
    present: Value,
    separate_threads: bool,
) {
    if function.is_true(present) {
        return;
    }
    let mut unsafe_loads = Vec::new();
    if separate_threads {
        let needed = Liveness::of(function, body, |op| gathers_the_group(function, op));
        let written = body.written_buffers();
        body.walk(&mut |stmt| match stmt.op {
            Op::Load(access)
                if written.contains(&access.buffer)
                    && !needed.values.contains(&stmt.results[0]) =>
            {
                unsafe_loads.push(stmt.results[0]);
            }
            _ => {}
        });
    }
    let uniformity = Uniformity::assuming(function, body, unsafe_loads);
    mask_block(function, body, present, &uniformity);
}

fn mask_block(function: &mut Function, block: &mut Block, present: Value, uniformity: &Uniformity) {
    for stmt in &mut block.stmts {
        let varies = |value: &Value| uniformity.varies(function, *value);
        let is_uniform = match &stmt.op {
            Op::Barrier(_) | Op::Fence(_) | Op::Declare { .. } => true,
            Op::Load(_) => !stmt.results.iter().any(varies),
            Op::Check { .. } => !stmt.op.operands().into_iter().any(varies),
            Op::If(_) | Op::For(_) | Op::While(_) => {
                uniformity.control(function, &stmt.op).level == Level::Group
            }
            _ => false,
        };
        if is_uniform {
            stmt.op
                .blocks_mut()
                .into_iter()
                .for_each(|inner| mask_block(function, inner, present, uniformity));
        } else if let Some(mask) = stmt.op.mask_mut() {
            *mask = function.and(present, *mask);
        } else {
            put_under(function, stmt, present);
        }
    }
}

/// Wraps a statement in an `if`, whose results take the place of its own.
fn put_under(function: &mut Function, stmt: &mut Stmt, condition: Value) {
    let types = function.types(&stmt.results);
    function.site = stmt.site;
    let inner = function.stmt(std::mem::replace(&mut stmt.op, Op::Compute(Vec::new())), &types);
    stmt.op =
        function.when(condition, Block { yields: inner.results.clone(), stmts: vec![inner] }).op;
}

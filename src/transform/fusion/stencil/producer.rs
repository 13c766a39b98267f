//! A launch seen as a function from the indices of an item to the cells that the item writes.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::taps::Split;
use crate::ir::*;
use crate::transform::fusion::fills;
use crate::transform::fusion::frame::{self, Frame};
use crate::transform::fusion::host::{self, Usage};
use crate::transform::fusion::proof::Facts;
use crate::transform::fusion::traits::Traits;

/// The most cells of one output that an item may have, such as the channels of a pixel.
const MOST_CELLS: i128 = 16;

/// Stands for the rounds of a loop whose bounds are not constant.
const UNKNOWN_ROUNDS: u64 = 1 << 20;

pub struct Producer {
    /// The temporaries that the consumer reads, each with the private array that stands for one
    /// item's cells of it.
    pub outputs: IndexMap<Buffer, Buffer>,
    /// The launch, writing those private arrays instead.
    pub remainder: Launch,
    pub has_other_outputs: bool,
    pub may_fail: bool,
    /// Roughly, the operations of one item.
    pub cost: u64,
    /// What it takes to compute one item's cells.
    template: Block,
}

impl Producer {
    /// `stmt` is the launch, and `following` the statements after it up to and with the consumer.
    pub fn analyse(
        function: &mut Function,
        facts: &Facts,
        stmt: &Stmt,
        following: &[Stmt],
        outputs: IndexMap<Buffer, Usage>,
    ) -> Result<Producer, &'static str> {
        let Op::Launch(launch) = &stmt.op else { unreachable!("a producer is a launch") };
        let traits = Traits::of(function, &launch.body);
        if traits.cooperates
            || traits.prints
            || launch.body.any(&|op| matches!(op, Op::Atomic { .. } | Op::Fence(_)))
        {
            return Err("the earlier launch prints, uses atomics or has items that work together");
        }
        let mut changed = changed_buffers(following);
        let inputs = host::inputs(&launch.body);
        for (buffer, usage) in &outputs {
            let starts_afresh = !usage.outlives_loop
                || !inputs.contains(buffer) && fills::overwrites(function, facts, stmt, *buffer);
            if usage.by_host || usage.launches != 2 || changed.contains(buffer) || !starts_afresh {
                return Err(
                    "the array has other uses than being written by one launch and read by the next",
                );
            }
        }
        let (outputs, body) = privatise(function, facts, launch, &outputs)
            .ok_or("the earlier launch does not write just the cells at its own indices")?;
        let mut template = body.clone();
        let is_global = |access: &Access| function[access.buffer].space.is_global();
        let is_other_output = |op: &Op| matches!(op, Op::Store(access, _) if is_global(access));
        let has_other_outputs = template.any(&is_other_output);
        host::retain_stmts(&mut template, &|op| !is_other_output(op));
        drop_unused_loads(function, &mut template, &mut FxHashSet::default());
        changed.extend(launch.body.written_buffers());
        if template.any(&|op| {
            op.access().is_some_and(|access| is_global(access) && changed.contains(&access.buffer))
        }) {
            return Err("what they are computed from is overwritten");
        }
        let may_fail = body.any(&|op| matches!(op, Op::Check { .. }));
        if may_fail && following.iter().any(|stmt| stmt.any(&|op| matches!(op, Op::Print { .. }))) {
            return Err("the earlier launch may fail, and nothing after it may print until then");
        }
        Ok(Producer {
            outputs,
            has_other_outputs,
            may_fail,
            cost: cost(function, &template, &mut FxHashSet::default()).max(1),
            remainder: Frame::of(launch).launch(launch.name.clone(), body),
            template,
        })
    }

    /// Appends the work of the item at `indices`, which must be in range. Returns the private array
    /// that then holds its cells of each output.
    pub fn instantiate(
        &self,
        function: &mut Function,
        indices: &[Value],
        stmts: &mut Vec<Stmt>,
    ) -> IndexMap<Buffer, Buffer> {
        let mut copier = Copier::default();
        copier.replace_all(&frame::global_indices(function, indices.len()), indices);
        if let Some(group) = &self.remainder.group {
            let shape: Vec<_> = group.iter().map(|&size| function.int(size.into())).collect();
            let mut local = Vec::new();
            for (axis, (&index, &size)) in (0..).zip(indices.iter().zip(&shape)) {
                local.push(function.binary(BinaryOp::Rem, index, size));
                copier.replace(function.leaf(Leaf::LocalIndex(axis)), local[usize::from(axis)]);
                copier.replace(
                    function.leaf(Leaf::GroupIndex(axis)),
                    function.binary(BinaryOp::Div, index, size),
                );
            }
            let linear = function.row_major(&local, &shape);
            let subgroup = function.binary_int(BinaryOp::Div, linear, SUBGROUP_SIZE.into());
            copier.replace(function.leaf(Leaf::SubgroupIndex), subgroup);
        }
        let copy = copier.block(function, &self.template);
        let declared = copy.stmts.iter().filter_map(|stmt| stmt.op.written_buffer());
        let cells = self.outputs.keys().copied().zip(declared).collect();
        stmts.extend(copy.stmts);
        cells
    }
}

/// The buffers that the statements may write, or through which their items may meet.
fn changed_buffers(stmts: &[Stmt]) -> FxHashSet<Buffer> {
    let mut changed = FxHashSet::default();
    let mut note = |stmt: &Stmt| {
        let is_atomic = matches!(stmt.op, Op::Atomic { .. });
        let buffers = host::buffers_of(&stmt.op).into_iter();
        changed
            .extend(buffers.filter_map(|(buffer, writes)| (writes || is_atomic).then_some(buffer)));
    };
    stmts.iter().for_each(|stmt| stmt.walk(&mut note));
    changed
}

/// The body without the checks that are proved, and with a private array in place of each output.
/// Their declarations come first.
fn privatise(
    function: &mut Function,
    facts: &Facts,
    launch: &Launch,
    outputs: &IndexMap<Buffer, Usage>,
) -> Option<(IndexMap<Buffer, Buffer>, Block)> {
    let rank = launch.range.len();
    let mut facts = facts.in_kernel(function, &launch.range, launch.group.as_deref(), &launch.body);
    let (mut arrays, mut stmts) = (IndexMap::new(), Vec::new());
    for (&buffer, usage) in outputs {
        let data = function[buffer].clone();
        let (outer, inner) = data.shape.split_at_checked(rank)?;
        let cells = function.product(inner);
        if !facts.all_equal(function, outer, &launch.range)
            || !(1..=MOST_CELLS).contains(&function.as_int(cells)?)
        {
            return None;
        }
        function.site = data.site;
        let private =
            function.add_buffer(BufferData { space: Space::Private, shape: vec![cells], ..data });
        stmts.push(function.stmt(Op::Declare { buffer: private, fill: usage.fill }, &[]));
        arrays.insert(buffer, private);
    }
    let own = frame::global_indices(function, rank);
    let mut rewritten = Vec::new();
    facts.walk(function, &launch.body, &mut |function, facts, stmt| match stmt.op {
        Op::Check { ok, .. } => {
            rewritten.push(Some(if facts.proves(function, ok) { function.bool(true) } else { ok }))
        }
        Op::Load(access) | Op::Store(access, _) if arrays.contains_key(&access.buffer) => {
            let split = Split::of(function, facts, access, rank)
                .filter(|split| facts.all_equal(function, &split.item, &own));
            rewritten.push(split.map(|split| split.cell));
        }
        _ => {}
    });
    let mut rewritten = rewritten.into_iter().collect::<Option<Vec<_>>>()?.into_iter();
    let mut next =
        || rewritten.next().expect("a value for each check and each access of an output");
    let mut body = launch.body.clone();
    body.walk_mut(&mut |stmt| match &mut stmt.op {
        Op::Check { ok, .. } => *ok = next(),
        Op::Load(access) | Op::Store(access, _) if arrays.contains_key(&access.buffer) => {
            (access.buffer, access.index) = (arrays[&access.buffer], next());
        }
        _ => {}
    });
    // Copies run in varying control flow, and what the front end required has been checked.
    host::retain_stmts(&mut body, &|op| match *op {
        Op::Check { ok, .. } => !function.is_true(ok),
        _ => !matches!(op, Op::Require { .. }),
    });
    stmts.extend(body.stmts);
    Some((arrays, Block::of(stmts)))
}

fn drop_unused_loads(function: &Function, block: &mut Block, used: &mut FxHashSet<Value>) {
    fn mark(function: &Function, value: Value, used: &mut FxHashSet<Value>) {
        if used.insert(value) {
            function.node(value).operands().for_each(|operand| mark(function, operand, used));
        }
    }
    block.yields.iter().for_each(|&value| mark(function, value, used));
    block.stmts.reverse();
    block.stmts.retain_mut(|stmt| {
        if matches!(stmt.op, Op::Load(_)) && !used.contains(&stmt.results[0]) {
            return false;
        }
        for inner in stmt.op.blocks_mut().into_iter().rev() {
            drop_unused_loads(function, inner, used);
        }
        stmt.op.operands().into_iter().for_each(|&value| mark(function, value, used));
        true
    });
    block.stmts.reverse();
}

/// Arithmetic on indices is taken to be free.
fn cost(function: &Function, block: &Block, counted: &mut FxHashSet<Value>) -> u64 {
    fn arithmetic(function: &Function, value: Value, counted: &mut FxHashSet<Value>) -> u64 {
        if !counted.insert(value) {
            return 0;
        }
        let node = function.node(value);
        let own = match node {
            Node::Const(_) | Node::Bound | Node::Leaf(_) => 0,
            Node::Unary(UnaryOp::Sqrt, _) | Node::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => 8,
            _ => 1,
        };
        own + node.operands().map(|operand| arithmetic(function, operand, counted)).sum::<u64>()
    }
    let mut total = 0u64;
    for stmt in &block.stmts {
        let own = match &stmt.op {
            Op::Load(access) => 2 * u64::from(function[access.buffer].space.is_global()),
            Op::Store(_, value) => arithmetic(function, *value, counted),
            op => {
                op.operands().into_iter().map(|&value| arithmetic(function, value, counted)).sum()
            }
        };
        let blocks = stmt.op.blocks().into_iter().map(|inner| cost(function, inner, counted));
        let inner = blocks.fold(0, u64::saturating_add).saturating_mul(rounds(function, &stmt.op));
        total = total.saturating_add(own).saturating_add(inner);
    }
    total.saturating_add(
        block.yields.iter().map(|&value| arithmetic(function, value, counted)).sum(),
    )
}

/// How often the blocks of a statement run, at most.
pub fn rounds(function: &Function, op: &Op) -> u64 {
    match *op {
        Op::For(For { lo, hi, step, .. }) => {
            match [lo, hi, step].map(|bound| function.as_int(bound)) {
                [Some(lo), Some(hi), Some(step)] if step != 0 => {
                    lo.abs_diff(hi).div_ceil(step.unsigned_abs()) as u64
                }
                _ => UNKNOWN_ROUNDS,
            }
        }
        Op::While(_) => UNKNOWN_ROUNDS,
        _ => 1,
    }
}

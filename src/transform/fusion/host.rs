//! The host code around launches, and how it uses its temporaries.

use std::mem;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::proof::Facts;
use crate::ir::*;

pub fn has_launch(stmt: &Stmt) -> bool {
    stmt.any(&|op| matches!(op, Op::Launch(_)))
}

/// Applies `pass` to each host block that holds launches, inner ones first, with the facts at its
/// start.
pub fn each_block(
    function: &mut Function,
    mut pass: impl FnMut(&mut Function, &mut Vec<Stmt>, Facts),
) {
    fn visit(
        function: &mut Function,
        block: &mut Block,
        at_start: Facts,
        pass: &mut impl FnMut(&mut Function, &mut Vec<Stmt>, Facts),
    ) {
        let nests = |stmt: &Stmt| !matches!(stmt.op, Op::Launch(_)) && has_launch(stmt);
        let end = block.stmts.iter().rposition(nests).map_or(0, |last| last + 1);
        let mut facts = at_start.clone();
        for stmt in &mut block.stmts[..end] {
            if nests(stmt) {
                for position in 0..stmt.op.blocks().len() {
                    let inside = facts.inside(function, &stmt.op, position);
                    visit(function, stmt.op.blocks_mut().swap_remove(position), inside, pass);
                }
            }
            facts.pass(function, stmt);
        }
        pass(function, &mut block.stmts, at_start);
    }
    let mut body = mem::take(&mut function.body);
    visit(function, &mut body, Facts::default(), &mut pass);
    function.body = body;
}

/// The buffers whose cells the statement itself may read or write, with whether it may write.
pub fn buffers_of(op: &Op) -> Vec<(Buffer, bool)> {
    match op {
        Op::Call { arrays, .. } => arrays.iter().map(|array| (array.buffer, true)).collect(),
        _ => {
            Vec::from_iter(op.access().map(|access| (access.buffer, op.written_buffer().is_some())))
        }
    }
}

pub fn touched_buffers(stmt: &Stmt) -> IndexSet<Buffer> {
    let mut touched = IndexSet::new();
    stmt.walk(&mut |stmt| {
        touched.extend(buffers_of(&stmt.op).into_iter().map(|(buffer, _)| buffer))
    });
    touched
}

pub fn retain_stmts(block: &mut Block, keep: &impl Fn(&Op) -> bool) {
    block.stmts.retain(|stmt| keep(&stmt.op));
    let inner = block.stmts.iter_mut().flat_map(|stmt| stmt.op.blocks_mut());
    inner.for_each(|block| retain_stmts(block, keep));
}

/// The buffers of which a kernel may read a cell that the same item has not just stored.
pub fn inputs(body: &Block) -> FxHashSet<Buffer> {
    type Cells = FxHashSet<(Buffer, Value)>;
    fn scan(block: &Block, mut stored: Cells, inputs: &mut FxHashSet<Buffer>) -> Cells {
        for stmt in &block.stmts {
            match (&stmt.op, stmt.op.access().map(|access| (access.buffer, access.index))) {
                (Op::Store(..), cell) => stored.extend(cell),
                (_, Some(cell)) if !stored.contains(&cell) => inputs.extend([cell.0]),
                (Op::If(If { then, otherwise, .. }), _) => {
                    stored = &scan(then, stored.clone(), inputs) & &scan(otherwise, stored, inputs);
                }
                (op, _) => op.blocks().into_iter().for_each(|inner| {
                    scan(inner, stored.clone(), inputs);
                }),
            }
        }
        stored
    }
    let mut inputs = FxHashSet::default();
    scan(body, Cells::default(), &mut inputs);
    inputs
}

/// How a function uses one temporary.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub fill: Option<Value>,
    pub launches: usize,
    pub by_host: bool,
    /// Whether anything but plain stores touches it.
    pub is_read: bool,
    /// Whether some launch may read what it did not write itself.
    pub is_input: bool,
    /// Whether a launch that uses it is in a loop that the declaration is not in.
    pub outlives_loop: bool,
    loop_depth: usize,
}

/// The temporaries, in order of declaration.
pub fn temporaries(function: &Function) -> IndexMap<Buffer, Usage> {
    fn scan(function: &Function, block: &Block, depth: usize, all: &mut IndexMap<Buffer, Usage>) {
        for stmt in &block.stmts {
            match &stmt.op {
                &Op::Declare { buffer, fill } if function[buffer].space == Space::Temporary => {
                    all.insert(buffer, Usage { fill, loop_depth: depth, ..Usage::default() });
                }
                Op::Launch(launch) => {
                    let inputs = inputs(&launch.body);
                    for buffer in touched_buffers(stmt) {
                        let Some(usage) = all.get_mut(&buffer) else { continue };
                        usage.launches += 1;
                        usage.is_input |= inputs.contains(&buffer);
                        usage.outlives_loop |= usage.loop_depth != depth;
                    }
                }
                op => {
                    for (buffer, _) in buffers_of(op) {
                        all.entry(buffer).and_modify(|usage| usage.by_host = true);
                    }
                    let depth = depth + usize::from(matches!(op, Op::For(_) | Op::While(_)));
                    op.blocks().into_iter().for_each(|inner| scan(function, inner, depth, all));
                }
            }
        }
    }
    let mut all = IndexMap::new();
    scan(function, &function.body, 0, &mut all);
    function.body.walk(&mut |stmt| {
        for (buffer, _) in buffers_of(&stmt.op) {
            all.entry(buffer)
                .and_modify(|usage| usage.is_read |= !matches!(stmt.op, Op::Store(..)));
        }
    });
    all
}

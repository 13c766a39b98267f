//! How much code a block is.

use rustc_hash::FxHashSet;

use crate::ir::*;

/// The operations that `block` computes from the values that it defines and from `given`. Those
/// that use neither can be computed outside it.
pub fn own_nodes(function: &Function, block: &Block, given: &[Value]) -> Vec<Value> {
    let mut defined: FxHashSet<Value> = given.iter().copied().collect();
    block.walk(&mut |stmt| defined.extend(stmt.op.locals().into_iter().chain(&stmt.results)));
    let (mut seen, mut nodes, mut pending) = (FxHashSet::default(), Vec::new(), block.uses());
    while let Some(value) = pending.pop() {
        let is_own = function
            .anchor(value)
            .is_some_and(|anchor| anchor != value && defined.contains(&anchor));
        if is_own && seen.insert(value) {
            nodes.push(value);
            pending.extend(function.node(value).operands());
        }
    }
    nodes
}

/// The number of statements and of [`own_nodes`].
pub fn size(function: &Function, block: &Block, given: &[Value]) -> usize {
    let mut stmts = 0;
    block.walk(&mut |_| stmts += 1);
    stmts + own_nodes(function, block, given).len()
}

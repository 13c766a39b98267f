//! Finds the neighbouring accesses that may be made together.

use crate::ir::*;

/// Splits statements into batches: loads of which none needs another's result, stores, and every
/// other statement alone. Bound values must be numbered in program order.
pub fn batches(function: &Function, stmts: Vec<Stmt>) -> Vec<Vec<Stmt>> {
    let mut batches: Vec<Vec<Stmt>> = Vec::new();
    for stmt in stmts {
        let joins = |first: &Stmt| match (&first.op, &stmt.op) {
            (Op::Load(_), Op::Load(access)) => [access.index, access.mask]
                .iter()
                .all(|&of| function.predates(of, first.results[0].index())),
            (Op::Store(..), Op::Store(..)) => true,
            _ => false,
        };
        match batches.last_mut().filter(|batch| joins(&batch[0])) {
            Some(batch) => batch.push(stmt),
            None => batches.push(vec![stmt]),
        }
    }
    batches
}

/// Sorts a batch into families with equal keys. Stores stay in order, since two with different keys
/// may still reach one cell.
pub fn families<K: PartialEq, T>(
    is_stores: bool,
    members: impl IntoIterator<Item = (K, T)>,
) -> Vec<(K, Vec<T>)> {
    let mut families: Vec<(K, Vec<T>)> = Vec::new();
    for (key, member) in members {
        let candidates = if is_stores { 1 } else { families.len() };
        match families.iter_mut().rev().take(candidates).find(|family| family.0 == key) {
            Some(family) => family.1.push(member),
            None => families.push((key, vec![member])),
        }
    }
    families
}

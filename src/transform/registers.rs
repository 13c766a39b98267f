//! Turns private arrays that only constants index into values.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::unroll::inlined;
use crate::ir::*;

/// More cells than this would only be spilled again.
const MOST_CELLS: u64 = 256;

type Cell = (Buffer, i128);

/// Returns whether it found any. The result is to be simplified.
pub fn promote_private_arrays(function: &mut Function, body: &mut Block) -> bool {
    let (mut promoted, mut refused) = (FxHashSet::default(), FxHashSet::default());
    body.walk(&mut |stmt| match (&stmt.op, stmt.op.access()) {
        (&Op::Declare { buffer, .. }, _) => {
            let is_small = function.cell_count(buffer).is_some_and(|cells| cells <= MOST_CELLS);
            promoted
                .extend((is_small && function[buffer].space == Space::Private).then_some(buffer));
        }
        (_, Some(access)) if function.as_int(access.index).is_none() => {
            refused.extend([access.buffer])
        }
        _ => {}
    });
    promoted.retain(|buffer| !refused.contains(buffer));
    if promoted.is_empty() {
        return false;
    }
    Promoter { function, promoted }.block(body, &mut BTreeMap::new());
    true
}

struct Promoter<'a> {
    function: &'a mut Function,
    promoted: FxHashSet<Buffer>,
}

impl Promoter<'_> {
    fn cell(&self, access: &Access) -> Option<Cell> {
        self.promoted
            .contains(&access.buffer)
            .then_some((access.buffer, self.function.as_int(access.index)?))
    }

    fn block(&mut self, block: &mut Block, cells: &mut BTreeMap<Cell, Value>) {
        for mut stmt in std::mem::take(&mut block.stmts) {
            match (&stmt.op, stmt.op.access().and_then(|access| self.cell(access))) {
                (&Op::Declare { buffer, fill }, _) if self.promoted.contains(&buffer) => {
                    let fill =
                        fill.unwrap_or_else(|| self.function.zero(self.function.cell_type(buffer)));
                    let count = self.function.cell_count(buffer).unwrap_or(0);
                    cells.extend((0..count).map(|index| ((buffer, index.into()), fill)));
                    continue;
                }
                (Op::Store(access, value), Some(cell)) => {
                    if let Some(old) = cells.get_mut(&cell) {
                        *old = self.function.select(access.mask, *value, *old);
                    }
                    continue;
                }
                (Op::Load(access), Some(cell)) => {
                    // A cell outside the array is behind a check that fails.
                    let value =
                        cells.get(&cell).copied().unwrap_or_else(|| self.function.zero(access.ty));
                    stmt.op =
                        inlined(self.function, Block { stmts: Vec::new(), yields: vec![value] });
                }
                _ if !stmt.op.blocks().is_empty() => self.compound(&mut stmt, cells),
                _ => {}
            }
            block.stmts.push(stmt);
        }
    }

    /// Threads the cells that the statement stores to through its parameters and results.
    fn compound(&mut self, stmt: &mut Stmt, cells: &mut BTreeMap<Cell, Value>) {
        let mut before = BTreeMap::new();
        stmt.walk(&mut |inner| {
            if let Op::Store(access, _) = &inner.op {
                before.extend(self.cell(access).and_then(|cell| Some((cell, *cells.get(&cell)?))));
            }
        });
        if let Some((params, inits, _)) = stmt.op.carried_mut() {
            for (&cell, &init) in &before {
                let param = self.function.bind(self.function.ty(init));
                inits.push(init);
                params.push(param);
                cells.insert(cell, param);
            }
        }
        let is_branch = matches!(stmt.op, Op::If(_));
        for block in stmt.op.blocks_mut() {
            self.block(block, cells);
            block.yields.extend(before.keys().map(|cell| cells[cell]));
            if is_branch {
                cells.extend(&before);
            }
        }
        for (cell, old) in before {
            let result = self.function.bind(self.function.ty(old));
            stmt.results.push(result);
            cells.insert(cell, result);
        }
    }
}

//! Moves loads above the stores before them, so that their latencies overlap, and so that
//! neighbouring accesses of one kind can be made together.

use rustc_hash::FxHashSet;

use crate::analysis::linear::are_apart;
use crate::ir::*;

/// At most `most` loads wait together. `body` is in item form.
pub fn load_early(function: &Function, body: &mut Block, most: usize) {
    let written = body.written_buffers();
    let may_pass = |load: &Access, stmt: &Stmt, inputs: &FxHashSet<Value>| match &stmt.op {
        Op::Store(store, _) if store.buffer == load.buffer => are_apart(function, load, store),
        Op::Store(..) => true,
        _ => !written.contains(&load.buffer) && !stmt.results.iter().any(|of| inputs.contains(of)),
    };
    body.each_block(&mut |block| {
        let mut out: Vec<Stmt> = Vec::new();
        // Where the next load may go, and how many are there.
        let (mut place, mut waiting) = (0, 0);
        for stmt in std::mem::take(&mut block.stmts) {
            let can_move = |load: &Access| {
                place == out.len() || {
                    let inputs = function.reachable([load.index, load.mask]).into_iter().collect();
                    out[place..].iter().all(|passed| may_pass(load, passed, &inputs))
                }
            };
            match &stmt.op {
                Op::Load(access) if waiting < most && can_move(access) => {
                    out.insert(place, stmt);
                    (place, waiting) = (place + 1, waiting + 1);
                }
                Op::Store(..) | Op::Atomic { .. } if waiting > 0 => out.push(stmt),
                // A check may be what makes the loads after it safe.
                op => {
                    waiting = usize::from(matches!(op, Op::Load(_)));
                    out.push(stmt);
                    place = out.len();
                }
            }
        }
        block.stmts = out;
    });
}

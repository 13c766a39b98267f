//! Moves loads of arrays that the kernel never writes above the stores before them, so that their
//! latencies overlap.

use rustc_hash::FxHashSet;

use crate::ir::*;

/// At most `most` loads wait together.
pub fn load_early(function: &Function, body: &mut Block, most: usize) {
    let written = body.written_buffers();
    body.each_block(&mut |block| {
        let mut out: Vec<Stmt> = Vec::new();
        // Where the next load may go, how many are there, and the results of what it would pass.
        let (mut place, mut waiting, mut passed) = (0, 0, FxHashSet::default());
        for stmt in std::mem::take(&mut block.stmts) {
            let can_move = |access: &Access| {
                let inputs = function.reachable([access.index, access.mask]);
                !written.contains(&access.buffer)
                    && !inputs.iter().any(|input| passed.contains(input))
            };
            match &stmt.op {
                Op::Load(access) if waiting < most && can_move(access) => {
                    out.insert(place, stmt);
                    (place, waiting) = (place + 1, waiting + 1);
                }
                Op::Store(..) | Op::Atomic { .. } if waiting > 0 => {
                    passed.extend(stmt.results.iter().copied());
                    out.push(stmt);
                }
                // A check may be what makes the loads after it safe.
                op => {
                    waiting = usize::from(matches!(op, Op::Load(_)));
                    out.push(stmt);
                    place = out.len();
                    passed.clear();
                }
            }
        }
        block.stmts = out;
    });
}

//! The accesses that no barrier plainly keeps apart from a write. Only these need to be run.

use rustc_hash::FxHashSet;

use super::machine::is_watched;
use crate::ir::{Block, Buffer, Function, Level, Op, Stmt};

/// The arrays that may have been written since the last barrier, or will be before the next.
type Written = FxHashSet<Buffer>;

pub struct Suspects<'a> {
    function: &'a Function,
    accesses: FxHashSet<*const Stmt>,
}

impl<'a> Suspects<'a> {
    pub fn of(function: &'a Function) -> Self {
        let mut suspects = Suspects { function, accesses: FxHashSet::default() };
        for backwards in [false, true] {
            suspects.sweep(&function.body, backwards, &mut Written::default());
        }
        suspects
    }

    pub fn contains(&self, stmt: &Stmt) -> bool {
        self.accesses.contains(&std::ptr::from_ref(stmt))
    }

    fn sweep(&mut self, block: &Block, backwards: bool, written: &mut Written) {
        let count = block.stmts.len();
        for at in 0..count {
            let stmt = &block.stmts[if backwards { count - 1 - at } else { at }];
            if let Some(access) = stmt.op.access().filter(|it| is_watched(self.function, it.buffer))
            {
                written.extend(stmt.op.written_buffer());
                if written.contains(&access.buffer) {
                    self.accesses.insert(stmt);
                }
            } else if matches!(stmt.op, Op::Barrier(Level::Group)) {
                written.clear();
            }
            // An inner block may be skipped, and that of a loop follows itself.
            let blocks = stmt.op.blocks();
            if matches!(stmt.op, Op::For(_) | Op::While(_)) {
                blocks.iter().for_each(|inner| written.extend(inner.written_buffers()));
            }
            let before = if blocks.is_empty() { continue } else { written.clone() };
            for inner in blocks {
                let mut inside = before.clone();
                self.sweep(inner, backwards, &mut inside);
                written.extend(inside);
            }
        }
    }
}

//! Removes the barriers that protect nothing.

use rustc_hash::FxHashSet;

use crate::ir::*;

/// `overlap` says whether two different buffers share bytes.
pub fn remove_idle_barriers(
    function: &Function,
    body: &mut Block,
    overlap: &dyn Fn(Buffer, Buffer) -> bool,
) {
    for level in [Level::Group, Level::Subgroup] {
        Remover { function, overlap, level }.block(body, Effects::default(), &Effects::default());
    }
}

/// What some code does that other items could notice.
#[derive(Clone, Default)]
struct Effects {
    read: FxHashSet<Buffer>,
    written: FxHashSet<Buffer>,
    prints: bool,
    /// A fence passes on the order that a barrier made, whatever the buffer.
    fences: bool,
}

struct Remover<'a> {
    function: &'a Function,
    overlap: &'a dyn Fn(Buffer, Buffer) -> bool,
    level: Level,
}

impl Remover<'_> {
    fn add(&self, effects: &mut Effects, stmt: &Stmt) {
        stmt.walk(&mut |Stmt { op, .. }| {
            effects.prints |= matches!(op, Op::Print { .. });
            effects.fences |= matches!(op, Op::Fence(_));
            let Some(&Access { buffer, .. }) = op.access() else { return };
            let space = &self.function[buffer].space;
            if !space.is_read_only() && *space != Space::Private {
                if op.written_buffer().is_some() {
                    &mut effects.written
                } else {
                    &mut effects.read
                }
                .insert(buffer);
            }
        });
    }

    fn conflict(&self, first: &Effects, second: &Effects) -> bool {
        let disturbs = |writer: &Effects, other: &Effects| {
            let mut touched = other.read.iter().chain(&other.written);
            touched.any(|&a| {
                writer.fences || writer.written.iter().any(|&b| a == b || (self.overlap)(a, b))
            })
        };
        disturbs(first, second) || disturbs(second, first) || (first.prints && second.prints)
    }

    fn is_boundary(&self, stmt: &Stmt) -> bool {
        matches!(stmt.op, Op::Barrier(level) if level <= self.level)
    }

    /// What may happen from the start of `stmts` to the next barrier.
    fn upcoming(&self, stmts: &[Stmt], beyond: &Effects) -> Effects {
        let end = stmts.iter().position(|stmt| self.is_boundary(stmt));
        let mut effects = if end.is_some() { Effects::default() } else { beyond.clone() };
        stmts[..end.unwrap_or(stmts.len())].iter().for_each(|stmt| self.add(&mut effects, stmt));
        effects
    }

    /// What a round may do after its last barrier. That one goes only if nothing before it disturbs
    /// anything in the loop.
    fn end_of_round<'s>(&self, repeated: &'s Stmt) -> &'s [Stmt] {
        match &repeated.op {
            Op::For(For { body, .. }) => {
                body.stmts.rsplit(|stmt| self.is_boundary(stmt)).next().unwrap_or_default()
            }
            _ => std::slice::from_ref(repeated),
        }
    }

    /// `since` is what may have happened since the last barrier, and `beyond` what may follow the
    /// block before the next.
    fn block(&self, block: &mut Block, mut since: Effects, beyond: &Effects) {
        let mut rest = &mut std::mem::take(&mut block.stmts)[..];
        while let Some(stmt) = rest.split_off_first_mut() {
            if stmt.op == Op::Barrier(self.level)
                && !self.conflict(&since, &self.upcoming(rest, beyond))
            {
                continue;
            }
            if self.is_boundary(stmt) {
                since = Effects::default();
            } else if stmt.any(&|op| *op == Op::Barrier(self.level)) {
                let (mut before, mut after) = (since.clone(), self.upcoming(rest, beyond));
                if stmt.op.is_loop() {
                    self.end_of_round(stmt).iter().for_each(|last| self.add(&mut before, last));
                    self.add(&mut after, stmt);
                }
                stmt.op
                    .blocks_mut()
                    .into_iter()
                    .for_each(|inner| self.block(inner, before.clone(), &after));
            }
            self.add(&mut since, stmt);
            block.stmts.push(stmt.take());
        }
    }
}

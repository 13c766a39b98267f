//! What the simplifier knows about the contents of memory.
//!
//! Without races, a cell changes between two barriers only by the item's own stores.

use rustc_hash::FxHashMap;

use crate::analysis::linear::{Linear, base_and_offset};
use crate::ir::*;
use crate::scoped_map::ScopedMap;

type Time = u32;

#[derive(Default)]
pub struct Memory {
    contents: ScopedMap<(Buffer, Type, Value), Content>,
    stores: FxHashMap<Buffer, Stores>,
    /// When other items' stores last became visible.
    synchronized: Time,
    now: Time,
}

struct Content {
    mask: Value,
    value: Value,
    since: Time,
}

/// Stores at other offsets from one base leave a cell alone; any other store may not.
#[derive(Clone, Copy, Default)]
struct Stores {
    base: Option<Value>,
    latest: Time,
    latest_elsewhere: Time,
}

impl Memory {
    pub fn mark(&self) -> usize {
        self.contents.mark()
    }

    pub fn rewind(&mut self, mark: usize) {
        self.contents.rewind(mark);
    }

    /// What the load would give, if that is known.
    pub fn load(&self, function: &mut Function, access: &Access) -> Option<Value> {
        let space = &function[access.buffer].space;
        if let (Space::Table(bytes), Some(index)) = (space, function.as_int(access.index)) {
            let cell =
                bytes.chunks_exact(access.ty.bytes() as usize).nth(index.try_into().ok()?)?;
            return Some(function.constant(Const::from_le_bytes(access.ty, cell)));
        }
        let content = self.contents.get((access.buffer, access.ty, access.index))?;
        let stores = self.stores.get(&access.buffer).copied().unwrap_or_default();
        let same_base = stores.base == base_and_offset(function, access.index).0;
        let mut changed = if same_base { stores.latest_elsewhere } else { stores.latest };
        if !space.is_read_only() && *space != Space::Private {
            changed = changed.max(self.synchronized);
        }
        let covers = function.is_true(content.mask) || content.mask == access.mask;
        (covers && content.since >= changed).then_some(content.value)
    }

    pub fn record(&mut self, function: &Function, stmt: &Stmt) {
        self.now += 1;
        let (access, value) = match stmt.op {
            Op::Load(access) => (access, stmt.results[0]),
            Op::Store(access, value) if is_own_cell(function, &access) => {
                let base = base_and_offset(function, access.index).0;
                let stores = self.stores.entry(access.buffer).or_default();
                if stores.base != base {
                    stores.latest_elsewhere = stores.latest;
                }
                (stores.base, stores.latest) = (base, self.now);
                (access, value)
            }
            _ => return stmt.walk(&mut |inner| self.forget(&inner.op)),
        };
        let content = Content { mask: access.mask, value, since: self.now };
        self.contents.insert((access.buffer, access.ty, access.index), content);
    }

    fn forget(&mut self, op: &Op) {
        if let Some(buffer) = op.written_buffer() {
            self.stores.insert(
                buffer,
                Stores { base: None, latest: self.now, latest_elsewhere: self.now },
            );
        }
        if matches!(op, Op::Barrier(_) | Op::Fence(_)) {
            self.synchronized = self.now;
        }
    }
}

/// A load from a cell that all items share is uniform, though what was stored there may not be,
/// and barriers may depend on that. So only stores to an item's own cells are forwarded.
fn is_own_cell(function: &Function, access: &Access) -> bool {
    use Leaf::{GlobalIndex, Lane, LocalIndex};
    let is_own =
        |atom| matches!(function.node(atom), Node::Leaf(GlobalIndex(_) | LocalIndex(_) | Lane));
    function[access.buffer].space == Space::Private
        || Linear::of(function, access.index).atoms().any(is_own)
}

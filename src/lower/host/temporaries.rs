//! The arrays that a pipeline declares.
//!
//! Each live one holds a slot of a table on the stack, so that a failure anywhere can free them all.

use indexmap::IndexMap;

use super::{Call, cache, cuda};
use crate::ir::{Block, Buffer, Op, Stmt};
use crate::lower::builder::{Builder, Definition, Record, Val};

pub struct Temporaries<'a, 'c> {
    b: &'a Builder<'c>,
    call: Call<'a, 'c>,
    /// The table, and the name of the function that frees all in it. None if nothing is declared.
    table: Option<(Record<'a, 'c>, String)>,
    slots: Vec<Slot>,
}

struct Slot {
    on_device: bool,
    holder: Option<Buffer>,
}

impl<'a, 'c> Temporaries<'a, 'c> {
    pub fn new(b: &'a Builder<'c>, call: Call<'a, 'c>, function_name: &str, body: &Block) -> Self {
        let mut nulls = Vec::new();
        body.walk(&mut |stmt| {
            nulls.extend(matches!(stmt.op, Op::Declare { .. }).then(|| b.null()))
        });
        let table =
            (!nulls.is_empty()).then(|| (b.record(&nulls), format!("{function_name}.free")));
        Temporaries { b, call, table, slots: Vec::new() }
    }

    /// Null if there is not enough memory.
    pub fn allocate(&mut self, buffer: Buffer, bytes: Val<'c>, on_device: bool) -> Val<'c> {
        let b = self.b;
        let is_vacant = |slot: &Slot| slot.holder.is_none() && slot.on_device == on_device;
        let position = self.slots.iter().position(is_vacant).unwrap_or_else(|| {
            self.slots.push(Slot { on_device, holder: None });
            self.slots.len() - 1
        });
        self.slots[position].holder = Some(buffer);
        let memory = match on_device {
            true => cuda::allocate(b, self.call, bytes),
            false => cache::acquire(b, cache::pool(b, &position.to_string()), bytes),
        };
        self.table().set(position, memory);
        memory
    }

    pub fn free(&mut self, buffer: Buffer) {
        let position = self.slots.iter().position(|slot| slot.holder == Some(buffer));
        let position = position.expect("the buffer was declared");
        self.slots[position].holder = None;
        self.free_slot(self.call, self.table(), position);
    }

    pub fn free_all(&self) {
        if let Some((table, name)) = &self.table {
            self.b.call(name, &[self.call.address(), table.address]).done();
        }
    }

    /// Defines what [`Self::free_all`] calls, now that the slots are known.
    pub fn finish(self) {
        let (b, Some((_, name))) = (self.b, &self.table) else { return };
        let params = &[b.pointer(); 2];
        b.function(
            &Definition { name, params, traits: &["cold"], ..Definition::default() },
            |params| {
                for position in 0..self.slots.len() {
                    self.free_slot(Call::at(b, params[0]), b.record_at(params[1]), position);
                }
                None
            },
        );
    }

    fn table(&self) -> Record<'a, 'c> {
        self.table.as_ref().expect("something is declared").0
    }

    fn free_slot(&self, call: Call<'_, 'c>, table: Record<'_, 'c>, position: usize) {
        let (b, memory) = (self.b, table.pointer(position));
        match self.slots[position].on_device {
            true => cuda::free(b, call, memory),
            false => cache::release(b, cache::pool(b, &position.to_string()), memory),
        }
        table.set(position, b.null());
    }
}

/// For each of `stmts`, the arrays that they declare and that no later one uses.
pub fn last_uses(stmts: &[Stmt]) -> Vec<Vec<Buffer>> {
    let mut last = IndexMap::new();
    for (position, stmt) in stmts.iter().enumerate() {
        if let Op::Declare { buffer, .. } = stmt.op {
            last.insert(buffer, position);
        }
        stmt.walk(&mut |inner| {
            let passed = match &inner.op {
                Op::Call { arrays, .. } => &arrays[..],
                _ => &[],
            };
            let accessed = inner.op.access().map(|access| access.buffer);
            for buffer in passed.iter().map(|array| array.buffer).chain(accessed) {
                last.entry(buffer).and_modify(|last| *last = position);
            }
        });
    }
    let mut deaths = vec![Vec::new(); stmts.len()];
    last.into_iter().for_each(|(buffer, position)| deaths[position].push(buffer));
    deaths
}

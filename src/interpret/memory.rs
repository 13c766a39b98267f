//! The arrays of a run, as bytes.

use std::ops::{Index, IndexMut};

use super::race::History;
use crate::ir::{Const, Type};

/// A stack: a launch or a call drops the arrays that it added.
#[derive(Default)]
pub struct Memory {
    arrays: Vec<Array>,
}

#[derive(Default)]
pub struct Array {
    pub bytes: Vec<u8>,
    /// The accesses of the running launch.
    pub history: History,
}

/// An array from the byte `start` on.
#[derive(Clone, Copy)]
pub struct View {
    array: usize,
    pub start: usize,
}

/// Zeros that cost nothing until they are touched, unless the machine has no room for them.
pub fn zeroed(size: u64) -> Option<Vec<u8>> {
    let size = size.try_into().ok()?;
    // Asks first, because `vec!` would abort. An optimiser may drop a request that is never used.
    let mut probe = Vec::<u8>::new();
    probe.try_reserve_exact(size).ok()?;
    drop(std::hint::black_box(probe));
    Some(vec![0; size])
}

impl View {
    pub fn skip(self, bytes: usize) -> View {
        View { start: self.start.saturating_add(bytes), ..self }
    }
}

impl Memory {
    pub fn add(&mut self, bytes: Vec<u8>) -> View {
        self.arrays.push(Array { bytes, history: History::default() });
        View { array: self.arrays.len() - 1, start: 0 }
    }

    pub fn height(&self) -> usize {
        self.arrays.len()
    }

    pub fn drop_to(&mut self, height: usize) {
        self.arrays.truncate(height);
    }

    /// The cell at `index` of `view`, if it is inside the array.
    pub fn cell(&self, view: View, ty: Type, index: Const) -> Option<View> {
        let size = ty.bytes() as usize;
        let cell = view.skip((index.bits() as usize).checked_mul(size)?);
        (cell.start.checked_add(size)? <= self[view].bytes.len()).then_some(cell)
    }

    pub fn load(&self, cell: View, ty: Type) -> Const {
        Const::from_le_bytes(ty, &self[cell].bytes[cell.start..])
    }

    pub fn store(&mut self, cell: View, value: Const) {
        value.write_le_bytes(&mut self[cell].bytes[cell.start..]);
    }

    /// Gives the array `size` fresh bytes, unless the machine has no room for them.
    pub fn renew(&mut self, view: View, size: u64, fill: Const) -> Option<()> {
        self[view] = Array::default();
        let mut bytes = zeroed(size)?;
        if fill.bits() != 0 {
            let cells = bytes.chunks_exact_mut(fill.ty().bytes() as usize);
            cells.for_each(|cell| fill.write_le_bytes(cell));
        }
        self[view].bytes = bytes;
        Some(())
    }
}

impl Index<View> for Memory {
    type Output = Array;

    fn index(&self, view: View) -> &Array {
        &self.arrays[view.array]
    }
}

impl IndexMut<View> for Memory {
    fn index_mut(&mut self, view: View) -> &mut Array {
        &mut self.arrays[view.array]
    }
}

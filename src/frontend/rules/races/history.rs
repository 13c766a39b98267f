//! The accesses of local memory since the last barrier, and the races among them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{AtomicOp, Buffer, Const, Op, SUBGROUP_SIZE, Stmt};

/// One item's access of a cell.
#[derive(Clone, Copy)]
pub struct Touch<'a> {
    pub stmt: &'a Stmt,
    pub item: u16,
    pub round: u32,
    /// What a store wrote.
    pub value: Option<Const>,
}

pub struct Race<'a> {
    pub buffer: Buffer,
    pub cell: u64,
    pub group: Vec<u32>,
    pub first: Touch<'a>,
    pub second: Touch<'a>,
}

impl Race<'_> {
    pub fn is_between_stores(&self) -> bool {
        self.first.kind() == Kind::Store && self.second.kind() == Kind::Store
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Load,
    Store,
    AtomicLoad,
    AtomicWrite,
}

impl Touch<'_> {
    fn kind(&self) -> Kind {
        match self.stmt.op {
            Op::Store(..) => Kind::Store,
            Op::Atomic { op: AtomicOp::Load, .. } => Kind::AtomicLoad,
            Op::Atomic { .. } => Kind::AtomicWrite,
            _ => Kind::Load,
        }
    }

    fn subgroup(&self) -> usize {
        usize::from(self.item) / SUBGROUP_SIZE as usize
    }
}

/// An array, the key of the unknown shift of an index, and the sampled index.
type Cell = (Buffer, u64, u64);

/// A touch, with the number of barriers that its subgroup had passed.
type Record<'a> = (Touch<'a>, u32);

#[derive(Default)]
pub struct History<'a> {
    group: Vec<u32>,
    /// For each kind of access, two by different items: one of them differs from any later item.
    cells: FxHashMap<Cell, [[Option<Record<'a>>; 2]; 4]>,
    subgroup_barriers: [u32; 32],
    /// Races since the last barrier. A fence before the next one may yet order them.
    suspected: Vec<Race<'a>>,
    fenced: bool,
    fences_order: bool,
    /// The arrays with a race, and whether it is between stores: one report of each is enough.
    reported: FxHashSet<(Buffer, bool)>,
    pub races: Vec<Race<'a>>,
}

impl<'a> History<'a> {
    pub fn new(group: &[u32], fences_order: bool) -> Self {
        History { group: group.to_vec(), fences_order, ..History::default() }
    }

    pub fn touch(&mut self, buffer: Buffer, shift: u64, cell: u64, touch: Touch<'a>) {
        use Kind::*;
        let now = self.subgroup_barriers[touch.subgroup()];
        let records = self.cells.entry((buffer, shift, cell)).or_default();
        let rivals: &[Kind] = match touch.kind() {
            Load => &[Store, AtomicWrite],
            Store => &[Load, AtomicLoad, AtomicWrite, Store],
            AtomicLoad => &[Store],
            AtomicWrite => &[Load, Store],
        };
        for &rival in rivals {
            for &(earlier, then) in records[rival as usize].iter().flatten() {
                let ordered = earlier.item == touch.item
                    || earlier.subgroup() == touch.subgroup() && then != now;
                let stores = rival == Store && touch.kind() == Store;
                let differ = earlier.value.zip(touch.value).is_some_and(|(a, b)| a != b);
                if !ordered && (!stores || differ) && self.reported.insert((buffer, stores)) {
                    let group = self.group.clone();
                    self.suspected.push(Race {
                        buffer,
                        cell,
                        group,
                        first: earlier,
                        second: touch,
                    });
                }
            }
        }
        // A record from another subgroup is worth more: no subgroup barrier orders it.
        let slot = match records[touch.kind() as usize] {
            [Some((first, _)), _] if first.item == touch.item => 0,
            [Some((first, _)), Some((second, _))]
                if first.subgroup() != second.subgroup()
                    && first.subgroup() == touch.subgroup() =>
            {
                0
            }
            [Some(_), _] => 1,
            [None, _] => 0,
        };
        records[touch.kind() as usize][slot] = Some((touch, now));
    }

    /// A barrier of the group, or the end of the kernel.
    pub fn barrier(&mut self) {
        if std::mem::take(&mut self.fenced) {
            for race in self.suspected.drain(..) {
                self.reported.remove(&(race.buffer, race.is_between_stores()));
            }
        }
        self.races.append(&mut self.suspected);
        self.cells.clear();
    }

    pub fn subgroup_barrier(&mut self, items: impl IntoIterator<Item = usize>) {
        for item in items {
            self.subgroup_barriers[item / SUBGROUP_SIZE as usize] += 1;
        }
    }

    pub fn fence(&mut self) {
        self.fenced = self.fences_order;
    }

    /// Allows for all that `stmt` might order, where it is not known how it runs.
    pub fn allow_for(&mut self, stmt: &Stmt) {
        use crate::ir::Level;
        stmt.walk(&mut |stmt| match stmt.op {
            Op::Barrier(Level::Group) => self.cells.clear(),
            Op::Barrier(_) => self.subgroup_barriers.iter_mut().for_each(|count| *count += 1),
            Op::Fence(_) => self.fence(),
            _ => {}
        });
    }

    pub fn declare(&mut self, fresh: Buffer) {
        self.cells.retain(|&(buffer, ..), _| buffer != fresh);
    }
}

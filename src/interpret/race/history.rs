//! The accesses of an array's cells that a later one could still race with.

use rustc_hash::FxHashMap;

use super::{AccessKind, Channel, Detector, Event};

#[derive(Default)]
pub struct History {
    /// By the cell's offset in bytes.
    cells: FxHashMap<usize, CellHistory>,
    channels: FxHashMap<usize, Channel>,
    events: Lists,
}

#[derive(Default)]
struct CellHistory {
    /// By [`AccessKind`]. The stores are those of the bits that the cell holds.
    by_kind: [List; 4],
    /// The stores of the bits that it held before.
    overwritten: List,
}

pub struct Conflict {
    pub offset: usize,
    pub earlier: (Event, AccessKind),
    pub later: (Event, AccessKind),
}

impl History {
    pub fn channel(&mut self, offset: usize) -> &mut Channel {
        self.channels.entry(offset).or_default()
    }

    /// `changes` says whether a store gives the cell other bits.
    pub fn record(
        &mut self,
        detector: &Detector,
        offset: usize,
        event: Event,
        kind: AccessKind,
        changes: bool,
    ) -> Result<(), Conflict> {
        use AccessKind::*;
        let (cell, events) = (self.cells.entry(offset).or_default(), &mut self.events);
        let check = |list: List, rival: AccessKind| match events
            .iter(list)
            .find(|&earlier| !detector.orders(earlier, event))
        {
            Some(earlier) => {
                Err(Conflict { offset, earlier: (earlier, rival), later: (event, kind) })
            }
            None => Ok(()),
        };
        let rivals: &[AccessKind] = match kind {
            Load => &[AtomicWrite, Store],
            AtomicRead => &[Store],
            AtomicWrite => &[Store, Load],
            Store if changes => &[AtomicWrite, Store, AtomicRead, Load],
            Store => &[AtomicWrite, AtomicRead, Load],
        };
        rivals.iter().try_for_each(|&rival| check(cell.by_kind[rival as usize], rival))?;
        if kind == Store {
            check(cell.overwritten, Store)?;
            if changes {
                while events.pop(&mut cell.overwritten).is_some() {}
                cell.overwritten = std::mem::take(&mut cell.by_kind[Store as usize]);
            }
        }
        events.add(&mut cell.by_kind[kind as usize], event, detector);
        Ok(())
    }
}

/// The position of a list's newest event, counted from 1; 0 if it is empty.
#[derive(Clone, Copy, Default)]
struct List(u32);

/// Linked lists in one arena: there are several for each cell, and nearly all are short.
#[derive(Default)]
struct Lists {
    links: Vec<(Event, List)>,
    unused: Vec<List>,
}

impl Lists {
    fn link(&self, list: List) -> Option<(Event, List)> {
        list.0.checked_sub(1).map(|at| self.links[at as usize])
    }

    fn iter(&self, list: List) -> impl Iterator<Item = Event> {
        std::iter::successors(self.link(list), |&(_, rest)| self.link(rest)).map(|(event, _)| event)
    }

    fn pop(&mut self, list: &mut List) -> Option<Event> {
        let (event, rest) = self.link(*list)?;
        self.unused.push(std::mem::replace(list, rest));
        Some(event)
    }

    fn push(&mut self, list: &mut List, event: Event) {
        let link = (event, *list);
        if let Some(unused) = self.unused.pop() {
            self.links[unused.0 as usize - 1] = link;
            *list = unused;
        } else {
            self.links.push(link);
            *list = List(self.links.len() as u32);
        }
    }

    /// Removes events up to the newest that is not ordered before `event`, and returns that one.
    /// Whatever races with the others also races with `event`.
    fn pop_unordered(
        &mut self,
        list: &mut List,
        event: Event,
        detector: &Detector,
    ) -> Option<Event> {
        std::iter::from_fn(|| self.pop(list)).find(|&earlier| !detector.orders(earlier, event))
    }

    fn add(&mut self, list: &mut List, event: Event, detector: &Detector) {
        let newer = self.pop_unordered(list, event, detector);
        let older = self.pop_unordered(list, event, detector);
        let kept = match (older, newer) {
            // Where only barriers order, the two events that are furthest apart stand for all.
            (Some(a), Some(b)) if !detector.has_fences => {
                let near = a.group == b.group && a.subgroup() == b.subgroup();
                [older, if near { Some(event) } else { newer }, None]
            }
            _ => [older, newer, Some(event)],
        };
        kept.into_iter().flatten().for_each(|event| self.push(list, event));
    }
}

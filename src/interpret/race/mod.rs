//! Finds the races of a run: accesses of one cell that nothing orders.
//!
//! One clock ticks at every barrier and fence of a launch. An access is ordered before an item's
//! present if the item made it, if a barrier that both took part in has passed since, or if news
//! of it has reached the item through fences and atomics.

mod absent;
mod history;
mod knowledge;

pub use absent::deciding_loads;
pub use history::{Conflict, History};
use knowledge::Knowledge;

use crate::ir::*;
use crate::source::Span;

const LANES: usize = SUBGROUP_SIZE as usize;

#[derive(Clone, Debug)]
pub struct Race {
    pub kernel: String,
    pub array: String,
    pub index: Vec<u64>,
    /// Such as `.position.x`; empty unless the elements are structs.
    pub field: String,
    pub earlier: Accessor,
    pub later: Accessor,
}

/// One side of a race.
#[derive(Clone, Debug)]
pub struct Accessor {
    pub kind: AccessKind,
    pub span: Span,
    pub global: Vec<u64>,
    /// The item's other indices, in a kernel with `@workgroup`.
    pub group_and_local: Option<(Vec<u64>, Vec<u64>)>,
    pub in_range: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Load,
    Store,
    AtomicRead,
    AtomicWrite,
}

/// Who made an access, when and where.
#[derive(Clone, Copy)]
pub struct Event {
    pub group: u64,
    pub local: u16,
    time: u64,
    pub site: Site,
}

impl Event {
    fn subgroup(self) -> usize {
        usize::from(self.local) / LANES
    }

    /// The names, in [`Knowledge`], of the item, of its subgroup and of its group.
    fn parties(self) -> [u64; 3] {
        parties(self.group, self.local.into())
    }
}

fn parties(group: u64, local: usize) -> [u64; 3] {
    [(0, local), (1, local / LANES), (2, 0)]
        .map(|(level, at)| group << 12 | level << 10 | at as u64)
}

/// News that a fence of each scope sends or receives.
#[derive(Clone, Default)]
struct News {
    group: Knowledge,
    device: Knowledge,
}

impl News {
    fn learn(&mut self, other: &News) {
        self.group.learn(&other.group);
        self.device.learn(&other.device);
    }
}

/// What the atomic writes of one cell have sent.
#[derive(Default)]
pub struct Channel {
    news: News,
    /// The group that `news.group` is for.
    group: u64,
}

#[derive(Clone, Default)]
struct Mind {
    known: Knowledge,
    /// What its atomic writes send: all that it knew at its last fence.
    outgoing: News,
    /// What its atomic reads have seen, and its next fence makes known.
    incoming: News,
}

/// The order among the items of the running group, and from earlier groups to them.
#[derive(Default)]
pub struct Detector {
    /// Without fences, nothing but barriers orders two items.
    pub has_fences: bool,
    now: u64,
    group: u64,
    group_barrier: u64,
    subgroup_barriers: [u64; LANES],
    minds: Vec<Mind>,
    present: Vec<bool>,
}

impl Detector {
    pub fn new(group_size: usize, has_fences: bool) -> Detector {
        let minds = vec![Mind::default(); group_size];
        Detector { has_fences, minds, present: vec![false; group_size], ..Detector::default() }
    }

    pub fn start_group(&mut self, group: u64, present: impl Iterator<Item = usize>) {
        self.group = group;
        self.present.fill(false);
        present.for_each(|local| self.present[local] = true);
        if self.has_fences {
            self.minds.fill(Mind::default());
        }
    }

    pub fn event(&self, local: usize, site: Site) -> Event {
        Event { group: self.group, local: local as u16, time: self.now, site }
    }

    /// The items outside the range that repeat a deciding load of `local`. The first and the last
    /// stand for all, and follow item 0, which is in range in every group.
    pub fn absent_items(&self, local: usize) -> Vec<usize> {
        let mut absent = (0..self.present.len()).filter(|&at| local == 0 && !self.present[at]);
        absent.next().into_iter().chain(absent.next_back()).collect()
    }

    /// Whether `earlier` is ordered before `now`, an event of the running group.
    fn orders(&self, earlier: Event, now: Event) -> bool {
        let by_barrier = || {
            earlier.time < self.group_barrier
                || earlier.subgroup() == now.subgroup()
                    && earlier.time < self.subgroup_barriers[now.subgroup()]
        };
        let by_fences = || {
            let known = &self.minds[usize::from(now.local)].known;
            earlier.parties().into_iter().any(|party| earlier.time < known.horizon(party))
        };
        earlier.group == now.group && (earlier.local == now.local || by_barrier())
            || self.has_fences && by_fences()
    }

    /// A barrier of the group, or of the subgroup of `local`.
    pub fn barrier(&mut self, local: usize, level: Level) {
        self.now += 1;
        let minds = if level == Level::Group {
            self.group_barrier = self.now;
            &mut self.minds[..]
        } else {
            self.subgroup_barriers[local / LANES] = self.now;
            self.minds.chunks_mut(LANES).nth(local / LANES).expect("the item is in the group")
        };
        if self.has_fences {
            // A fence also comes before an atomic when a barrier stands between the two.
            let mut all = Mind::default();
            for mind in minds.iter() {
                all.known.learn(&mind.known);
                all.outgoing.learn(&mind.outgoing);
                all.incoming.learn(&mind.incoming);
            }
            minds.fill(all);
        }
    }

    pub fn fence(&mut self, local: usize, scope: Scope) {
        self.now += 1;
        let Some(mind) = self.minds.get_mut(local) else { return };
        mind.known.learn(&mind.incoming.group);
        if scope == Scope::Device {
            mind.known.learn(&mind.incoming.device);
        }
        let horizons = [self.now, self.subgroup_barriers[local / LANES], self.group_barrier];
        for (party, horizon) in parties(self.group, local).into_iter().zip(horizons) {
            mind.known.learn(&Knowledge::of(party, horizon));
        }
        mind.outgoing.group = mind.known.clone();
        if scope == Scope::Device {
            mind.outgoing.device = mind.known.clone();
        }
    }

    /// Passes news between an item and the cell of its atomic.
    pub fn atomic(&mut self, local: usize, channel: &mut Channel, reads: bool, writes: bool) {
        if channel.group != self.group {
            (channel.group, channel.news.group) = (self.group, Knowledge::default());
        }
        let mind = &mut self.minds[local];
        if reads {
            mind.incoming.learn(&channel.news);
        }
        if writes {
            channel.news.learn(&mind.outgoing);
        }
    }
}

//! Runs a launch: its groups in order, and the items of a group in turns between their meetings.

use super::code::*;
use super::machine::{Fault, Frame, Machine, Pause};
use super::race::{AccessKind, Accessor, Conflict, Detector, Event, History, Race};
use super::{Cause, Stop};
use crate::ir::*;

const LANES: usize = SUBGROUP_SIZE as usize;

/// How a range is cut into groups. Without a stated shape, each item is a group of its own.
struct Tiling {
    range: Vec<u64>,
    group: Vec<u64>,
    groups: Vec<u64>,
}

/// The indices of the row-major `position` in `shape`. The first may exceed its size.
fn unravel(mut position: u64, shape: &[u64]) -> Vec<u64> {
    let mut indices = vec![0; shape.len()];
    for (dimension, &size) in shape.iter().enumerate().rev() {
        indices[dimension] = if dimension == 0 { position } else { position % size.max(1) };
        position /= size.max(1);
    }
    indices
}

impl Tiling {
    fn new(range: Vec<u64>, group: Option<&[u32]>) -> Tiling {
        let group = match group {
            Some(shape) => shape.iter().map(|&size| size.into()).collect(),
            None => vec![1; range.len()],
        };
        let groups = range.iter().zip(&group).map(|(items, &size)| items.div_ceil(size)).collect();
        Tiling { range, group, groups }
    }

    fn global(&self, group: &[u64], local: &[u64], dimension: usize) -> u64 {
        group[dimension] * self.group[dimension] + local[dimension]
    }

    fn holds(&self, group: &[u64], local: &[u64]) -> bool {
        (0..self.range.len()).all(|at| self.global(group, local, at) < self.range[at])
    }
}

struct Item<'a> {
    frame: Frame<'a>,
    index: Vec<u64>,
    pause: Pause,
}

impl<'a> Machine<'a> {
    pub fn launch(&mut self, kernel: &'a Kernel<'a>, host: &Frame) -> Result<(), Stop> {
        let range: Vec<u64> = host.read(&kernel.range).into_iter().map(Const::bits).collect();
        if range.contains(&0) {
            return Ok(());
        }
        let tiling = Tiling::new(range, kernel.launch.group.as_deref());
        let height = self.memory.height();
        let mut items = self.items(kernel, host, &tiling);
        self.detector = Detector::new(items.len(), kernel.has_fences);
        for number in 0..tiling.groups.iter().product() {
            let group = unravel(number, &tiling.groups);
            let mut present: Vec<_> =
                items.iter_mut().filter(|item| tiling.holds(&group, &item.index)).collect();
            let count = present.len();
            for (rank, item) in present.iter_mut().enumerate() {
                item.start(&tiling, &group, rank, count);
            }
            self.detector.start_group(number, present.iter().map(|item| item.frame.local));
            self.run_group(&mut present).map_err(|fault| match fault {
                Fault::Stop(stop) => stop,
                Fault::Conflict(slot, conflict) => {
                    describe(kernel, host, &present[0].frame, &tiling, slot, conflict)
                }
            })?;
        }
        for &slot in kernel.host_slots.iter().flatten() {
            self.memory[host.views[slot]].history = History::default();
        }
        self.memory.drop_to(height);
        Ok(())
    }

    /// The items of a full group. All groups use the same frames and arrays in turn.
    fn items(&mut self, kernel: &'a Kernel<'a>, host: &Frame, tiling: &Tiling) -> Vec<Item<'a>> {
        let routine = &kernel.routine;
        let shared: Vec<_> = (kernel.host_slots.iter().zip(&routine.buffers))
            .map(|(host_slot, &buffer)| match host_slot {
                Some(slot) => Some(host.views[*slot]),
                None if routine.function[buffer].space == Space::Private => None,
                None => Some(self.memory.add(Vec::new())),
            })
            .collect();
        let inputs = host.read(&kernel.inputs);
        let item = |local: u64| {
            let views =
                shared.iter().map(|view| view.unwrap_or_else(|| self.memory.add(Vec::new())));
            let mut frame = Frame::new(routine, views.collect());
            frame.set_inputs(&inputs);
            frame.local = local as usize;
            Item { frame, index: unravel(local, &tiling.group), pause: Pause::Ready }
        };
        (0..tiling.group.iter().product()).map(item).collect()
    }

    fn run_group(&mut self, items: &mut [&mut Item<'a>]) -> Result<(), Fault> {
        loop {
            for subgroup in items.chunk_by_mut(|a, b| a.subgroup() == b.subgroup()) {
                for item in subgroup.iter_mut().filter(|item| item.is_ready()) {
                    item.pause = self.resume(&mut item.frame)?;
                }
                self.try_meeting(subgroup, Level::Subgroup)?;
            }
            self.try_meeting(items, Level::Group)?;
            if !items.iter().any(|item| item.is_ready()) {
                let Some(stuck) = items.iter().find(|item| matches!(item.pause, Pause::Waiting(_)))
                else {
                    return Ok(());
                };
                let message = "not all of the items that must meet here arrive".to_owned();
                return Err(stuck.frame.failure(Status::Assertion, message).into());
            }
        }
    }

    /// Holds a meeting of `level` if all the items wait at the same one.
    fn try_meeting(&mut self, items: &mut [&mut Item<'a>], level: Level) -> Result<(), Stop> {
        let (Pause::Waiting(meeting), place) = (items[0].pause, items[0].frame.next) else {
            return Ok(());
        };
        let arrived = |item: &&mut Item| !item.is_ready() && item.frame.next == place;
        if meeting.level() != level || !items.iter().all(arrived) {
            return Ok(());
        }
        let first = &items[0].frame;
        match meeting {
            Meeting::Barrier(level) => self.detector.barrier(first.local, level),
            Meeting::Declare { slot, fill } => {
                let shape =
                    first.buffer(slot).shape.iter().filter_map(|&size| first.evaluate(size));
                self.declare(first, slot, &shape.collect::<Vec<_>>(), fill)?;
            }
            Meeting::Shuffle { result, value, lane } => {
                let mut offered = [None; LANES];
                for item in items.iter() {
                    offered[item.lane()] = Some(item.frame.registers[value]);
                }
                for item in items.iter_mut() {
                    let registers = &mut item.frame.registers;
                    let source = offered.get(registers[lane].bits() as usize).copied().flatten();
                    registers[result] = source.unwrap_or(registers[value]);
                }
            }
            Meeting::Ballot { result, vote } => {
                let votes =
                    items.iter().map(|item| item.frame.registers[vote].bits() << item.lane());
                let ballot = Const::from_bits(Type::U32, votes.sum());
                items.iter_mut().for_each(|item| item.frame.registers[result] = ballot);
            }
            Meeting::First { result, value } => {
                let value = first.registers[value];
                items.iter_mut().for_each(|item| item.frame.registers[result] = value);
            }
        }
        items.iter_mut().for_each(|item| item.pause = Pause::Ready);
        Ok(())
    }
}

impl Item<'_> {
    fn is_ready(&self) -> bool {
        matches!(self.pause, Pause::Ready)
    }

    fn subgroup(&self) -> usize {
        self.frame.local / LANES
    }

    fn lane(&self) -> usize {
        self.frame.local % LANES
    }

    fn start(&mut self, tiling: &Tiling, group: &[u64], rank: usize, present: usize) {
        for &(leaf, register) in &self.frame.routine.leaves {
            let value = match leaf {
                Leaf::GlobalIndex(dimension) => tiling.global(group, &self.index, dimension.into()),
                Leaf::LocalIndex(dimension) => self.index[usize::from(dimension)],
                Leaf::GroupIndex(dimension) => group[usize::from(dimension)],
                Leaf::SubgroupIndex => self.subgroup() as u64,
                Leaf::PresentCount => present as u64,
                Leaf::PresentRank => rank as u64,
                Leaf::OnGpu => continue,
                _ => unreachable!("{leaf:?} is not item form"),
            };
            self.frame.registers[register] = Const::from_bits(Type::I64, value);
        }
        self.frame.next = 0;
        self.pause = Pause::Ready;
    }
}

/// Puts a conflict in the user's terms.
fn describe(
    kernel: &Kernel,
    host: &Frame,
    item: &Frame,
    tiling: &Tiling,
    slot: Slot,
    conflict: Conflict,
) -> Stop {
    let function = kernel.routine.function;
    let accessor = |(event, kind): (Event, AccessKind)| {
        let group = unravel(event.group, &tiling.groups);
        let local = unravel(event.local.into(), &tiling.group);
        Accessor {
            kind,
            span: function.user_span(event.site),
            global: (0..group.len()).map(|at| tiling.global(&group, &local, at)).collect(),
            in_range: tiling.holds(&group, &local),
            group_and_local: kernel.launch.group.is_some().then_some((group, local)),
        }
    };
    let data = item.buffer(slot);
    let shape: Vec<u64> =
        (data.shape.iter()).map(|&size| host.evaluate(size).map_or(1, Const::bits)).collect();
    let offset = (conflict.offset - item.views[slot].start) as u64;
    let race = Race {
        kernel: kernel.launch.name.clone(),
        array: data.name.clone(),
        index: unravel(offset / data.element.bytes(), &shape),
        field: field_path(&data.element, offset % data.element.bytes()),
        earlier: accessor(conflict.earlier),
        later: accessor(conflict.later),
    };
    Stop::new(function, conflict.later.0.site, Cause::Race(Box::new(race)))
}

/// `.position.x`, for the scalar at `offset`.
fn field_path(ty: &DataType, offset: u64) -> String {
    let DataType::Struct(layout) = ty else { return String::new() };
    let field = layout.fields.iter().rfind(|field| field.offset <= offset);
    field.map_or_else(String::new, |field| {
        format!(".{}{}", field.name, field_path(&field.ty, offset - field.offset))
    })
}

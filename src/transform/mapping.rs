//! How a group's items are shared among the workers of a team.

use std::ops::Range;

use crate::ir::*;

/// Along one axis, worker `w` has the items `(repeat * workers + w) * run + 0..run`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub workers: u32,
    pub run: u32,
    pub repeats: u32,
}

impl Axis {
    /// With as many repeats as `items` need.
    pub fn covering(items: u32, workers: u32, run: u32) -> Axis {
        Axis { workers, run, repeats: items.div_ceil(workers * run) }
    }

    fn slots(self) -> u32 {
        self.run * self.repeats
    }
}

/// It has an axis for each dimension of the group, or else one for the local linear index. The
/// axes may reach past the group, and the items there are masked off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mapping {
    pub group: Vec<u32>,
    pub axes: Vec<Axis>,
}

/// How a worker goes through the repeats of one axis.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub first: u32,
    pub rounds: u32,
    pub together: u32,
}

/// Through the given repeats of each axis, at most `most` together. Those are of the last axis
/// first, or of the one before it if `rows_first`.
pub fn sweeps(repeats: Vec<Range<u32>>, mut most: u32, rows_first: bool) -> Vec<Sweep> {
    let alone = |of: Range<u32>| Sweep { first: of.start, rounds: of.len() as u32, together: 1 };
    let mut sweeps: Vec<_> = repeats.into_iter().map(alone).collect();
    let mut by_priority: Vec<_> = sweeps.iter_mut().rev().collect();
    if rows_first && by_priority.len() > 1 {
        by_priority.swap(0, 1);
    }
    for Sweep { rounds, together, .. } in by_priority {
        *together = (1..=most).rev().find(|&count| rounds.is_multiple_of(count)).unwrap_or(1);
        (*rounds, most) = (*rounds / *together, most / *together);
    }
    sweeps
}

/// The items that a worker runs together, and the loops that take it through all of its items.
pub struct Passes {
    /// For each item, what replaces its indices.
    pub copies: Vec<Copier>,
    /// The counters with their numbers of rounds, outermost first.
    loops: Vec<(Value, u32)>,
}

impl Passes {
    pub fn around(&self, function: &mut Function, body: Vec<Stmt>) -> Vec<Stmt> {
        self.loops.iter().rev().fold(body, |body, &(counter, rounds)| {
            let range = [0, rounds.into(), 1].map(|bound| function.int(bound));
            vec![function.stmt(Op::For(For::counting(counter, range, Block::of(body))), &[])]
        })
    }
}

impl Mapping {
    /// Consecutive items go to consecutive workers, as subgroups need. Whole subgroups are covered.
    pub fn flat(group: &[u32], workers: u32, whole_subgroups: bool) -> Mapping {
        let unit = if whole_subgroups { SUBGROUP_SIZE } else { 1 };
        let items = group.iter().product::<u32>().next_multiple_of(unit);
        Mapping { group: group.to_vec(), axes: vec![Axis::covering(items, workers, 1)] }
    }

    pub fn lanes(&self) -> u32 {
        self.axes.iter().map(|axis| axis.workers).product()
    }

    /// The number of items that each worker has.
    pub fn slots(&self) -> u32 {
        self.axes.iter().map(|axis| axis.slots()).product()
    }

    pub fn is_padded(&self) -> bool {
        self.lanes() * self.slots() != self.group.iter().product::<u32>()
    }

    /// Which repeat of `axis` holds the item with this local linear index.
    pub fn repeat_of(&self, item: u32, axis: usize) -> u32 {
        let position = match self.axes.len() == self.group.len() {
            true => item / self.group[axis + 1..].iter().product::<u32>() % self.group[axis],
            false => item,
        };
        position / (self.axes[axis].workers * self.axes[axis].run)
    }

    /// Through all items, with at most `most` repeats together.
    pub fn jam(&self, most: u32) -> Vec<Sweep> {
        sweeps(self.axes.iter().map(|axis| 0..axis.repeats).collect(), most, false)
    }

    pub fn passes(&self, function: &mut Function, jam: &[Sweep]) -> Passes {
        let lane = function.leaf(Leaf::Lane);
        let workers =
            digits(function, lane, &self.axes.iter().map(|axis| axis.workers).collect::<Vec<_>>());
        let mut loops = Vec::new();
        // For each item so far, its slot and its position along each axis.
        let mut items = vec![(function.int(0), Vec::new())];
        for ((axis, &Sweep { first, rounds, together }), worker) in
            self.axes.iter().zip(jam).zip(workers)
        {
            let mut pass = function.int(0);
            if rounds > 1 {
                pass = function.bind(Type::I64);
                loops.push((pass, rounds));
            }
            let mut steps = Vec::new();
            for (copy, within) in
                (0..together).flat_map(|copy| (0..axis.run).map(move |within| (copy, within)))
            {
                let [copy, within] =
                    [first + copy, within].map(|number| function.int(number.into()));
                let repeat = scaled_sum(function, pass, together, copy);
                let start = scaled_sum(function, repeat, axis.workers, worker);
                steps.push(
                    [repeat, start].map(|outer| scaled_sum(function, outer, axis.run, within)),
                );
            }
            let pairs = items.iter().flat_map(|item| steps.iter().map(move |step| (item, step)));
            let extended = pairs.map(|((outer, positions), &[slot, position])| {
                (
                    scaled_sum(function, *outer, axis.slots(), slot),
                    [&positions[..], &[position]].concat(),
                )
            });
            items = extended.collect();
        }
        let copies =
            items.into_iter().map(|(slot, positions)| self.copier(function, slot, positions));
        Passes { copies: copies.collect(), loops }
    }

    fn copier(&self, function: &mut Function, slot: Value, positions: Vec<Value>) -> Copier {
        let is_flat = self.axes.len() != self.group.len();
        let sizes = if is_flat { vec![self.group.iter().product()] } else { self.group.clone() };
        let mut in_group = function.bool(true);
        for ((axis, &position), size) in self.axes.iter().zip(&positions).zip(sizes) {
            if axis.workers * axis.slots() > size {
                let size = function.int(size.into());
                let is_inside = function.compare(CompareOp::Lt, position, size);
                in_group = function.and(in_group, is_inside);
            }
        }
        let locals = if is_flat { digits(function, positions[0], &self.group) } else { positions };
        let mut copier = Copier::default();
        copier.replace(function.leaf(Leaf::Slot), slot);
        copier.replace(function.leaf(Leaf::InGroup), in_group);
        for (axis, local) in (0..).zip(locals) {
            copier.replace(function.leaf(Leaf::LocalIndex(axis)), local);
        }
        copier
    }
}

/// `high * scale + low`.
pub fn scaled_sum(function: &mut Function, high: Value, scale: u32, low: Value) -> Value {
    let scaled = function.binary_int(BinaryOp::Mul, high, scale.into());
    function.binary(BinaryOp::Add, scaled, low)
}

/// The indices of the row-major position `linear`. The first that can move takes what is left over.
fn digits(function: &mut Function, linear: Value, shape: &[u32]) -> Vec<Value> {
    let first = shape.iter().position(|&size| size > 1).unwrap_or(shape.len() - 1);
    let digit = |(axis, &size): (usize, &u32)| {
        let stride: u32 = shape[axis + 1..].iter().product();
        let rest = if stride == 1 {
            linear
        } else {
            function.binary_int(BinaryOp::Div, linear, stride.into())
        };
        match size {
            _ if axis == first => rest,
            1 => function.int(0),
            _ => function.binary_int(BinaryOp::Rem, rest, size.into()),
        }
    };
    shape.iter().enumerate().map(digit).collect()
}

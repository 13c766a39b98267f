//! Runs a function on sample arguments, and in each launch the first group.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::column::{Column, Columns, Taint};
use super::history::{History, Race, Touch};
use super::rounds;
use super::suspects::Suspects;
use crate::analysis::linear::Linear;
use crate::ir::*;

/// How many rounds are run of a loop whose length depends on the arguments: enough to come round
/// to the same half of a double buffer.
const SAMPLE_ROUNDS: u32 = 3;

/// A loop that has cost this much is cut short in the same way, so that what follows is reached.
const LOOP_WORK_LIMIT: usize = 100_000;

/// The values given to a function's parameters.
#[derive(Clone, Copy)]
pub struct Sample {
    pub extent: i128,
    pub scalar: i128,
}

/// In operations on single items.
#[derive(Clone, Copy)]
pub struct Budget {
    pub limit: usize,
    /// Long loops raise the limit from this, so that they take nothing from the code after them.
    pub spare: usize,
}

/// The work of one run of a loop.
struct Meter {
    start: usize,
    /// None once the loop is to be cut short.
    allowed: Option<usize>,
}

enum Stop {
    /// A check failed, so the sample is not a valid call.
    Failed,
    OutOfWork,
}

/// The races of a call with `sample`, or none if that call fails.
pub fn run(function: &Function, sample: Option<Sample>, budget: Budget) -> Option<Vec<Race<'_>>> {
    let mut columns = Columns::new(function);
    for &value in &function.scalars {
        let Some(sample) = sample else { break };
        let is_extent = function.arrays.iter().any(|&array| function[array].shape.contains(&value));
        let number = if is_extent { sample.extent } else { sample.scalar };
        let taint = Taint { argument: true, ..Taint::default() };
        columns.bind(value, Column::same(number_as(function.ty(value), number), taint));
    }
    let mut machine = Machine {
        function,
        columns,
        suspects: Suspects::of(function),
        history: None,
        races: Vec::new(),
        is_sampled: sample.is_some(),
        budget,
        written: FxHashSet::default(),
    };
    match machine.block(&function.body, &[0]) {
        Ok(()) | Err(Stop::OutOfWork) => Some(machine.races),
        Err(Stop::Failed) => None,
    }
}

/// The library's own arrays are left out: it is known to be free of races.
pub fn is_watched(function: &Function, buffer: Buffer) -> bool {
    function[buffer].space == Space::Local && !function[function[buffer].site].library
}

pub fn writes_local_memory(function: &Function, block: &Block) -> bool {
    block.any(&|op| op.access().and(op.written_buffer()).is_some_and(|it| is_watched(function, it)))
}

/// The index along `axis` of the row-major position `linear`.
pub fn coordinate(linear: u64, shape: &[u32], axis: usize) -> u64 {
    let stride: u64 = shape[axis + 1..].iter().map(|&size| u64::from(size)).product();
    linear / stride % u64::from(shape[axis])
}

fn number_as(ty: Type, number: i128) -> Const {
    if ty.is_float() {
        Const::float(ty, number as f64)
    } else {
        Const::int(ty, number.min(ty.limits().1))
    }
}

fn index_value(number: impl Into<i128>) -> Option<Const> {
    Some(Const::int(Type::I64, number.into()))
}

/// Those of `items` for which `test` is known to be true, those for which it is known to be false,
/// and whether that is all of them.
fn split(items: &[usize], test: impl Fn(usize) -> Option<bool>) -> (Vec<usize>, Vec<usize>, bool) {
    let (mut yes, mut no) = (Vec::new(), Vec::new());
    for &item in items {
        match test(item) {
            Some(true) => yes.push(item),
            Some(false) => no.push(item),
            None => {}
        }
    }
    let complete = yes.len() + no.len() == items.len();
    (yes, no, complete)
}

/// Its methods take the items that certainly get to a statement, in rising order. Others may too.
struct Machine<'a> {
    function: &'a Function,
    columns: Columns<'a>,
    suspects: Suspects<'a>,
    /// None in host code.
    history: Option<History<'a>>,
    races: Vec<Race<'a>>,
    is_sampled: bool,
    budget: Budget,
    /// The arrays that may no longer hold what the caller gave.
    written: FxHashSet<Buffer>,
}

impl<'a> Machine<'a> {
    fn block(&mut self, block: &'a Block, items: &[usize]) -> Result<(), Stop> {
        self.spend(items.len())?;
        block.stmts.iter().try_for_each(|stmt| {
            self.spend(1)?;
            let results = self.stmt(stmt, items)?;
            self.columns.bind_all(&stmt.results, &results);
            Ok(())
        })
    }

    fn spend(&mut self, work: usize) -> Result<(), Stop> {
        self.columns.work += work;
        if self.columns.work > self.budget.limit { Err(Stop::OutOfWork) } else { Ok(()) }
    }

    fn meter(&self) -> Meter {
        Meter { start: self.columns.work, allowed: Some(LOOP_WORK_LIMIT) }
    }

    /// Whether a loop has cost too much to go on. One whose rounds differ gets what it `needs`,
    /// judging by what it has spent, if that much is spare.
    fn is_long(&mut self, stmt: &Stmt, meter: &mut Meter, needs: impl Fn(usize) -> usize) -> bool {
        let spent = self.columns.work - meter.start;
        if meter.allowed.is_some_and(|allowed| spent > allowed) {
            let more = needs(spent);
            let goes_on =
                more <= self.budget.spare && rounds::differ(self.function, &self.suspects, stmt);
            meter.allowed = goes_on.then(|| spent + more);
            if goes_on {
                self.budget.spare -= more;
                self.budget.limit += more;
            }
        }
        meter.allowed.is_none()
    }

    /// Returns the statement's results; those left out are unknown.
    fn stmt(&mut self, stmt: &'a Stmt, items: &[usize]) -> Result<Vec<Column>, Stop> {
        self.written.extend(stmt.op.written_buffer());
        if self.is_idle_loop(stmt) {
            self.allow_for(stmt);
            return Ok(Vec::new());
        }
        match (&stmt.op, &mut self.history) {
            (Op::If(branch), _) => return self.branch(stmt, branch, items),
            (Op::For(range), _) => return self.range(stmt, range, items),
            (Op::While(repeat), _) => return self.repeat(stmt, repeat, items),
            (Op::Launch(launch), _) => {
                self.launch(launch)?;
                self.allow_for(stmt);
            }
            (Op::Call { arrays, .. }, _) => self.written.extend(arrays.iter().map(|it| it.buffer)),
            (Op::Check { ok, .. }, _) if self.is_sampled => {
                let ok = self.columns.get(*ok).without_data();
                let judged = if ok.is_same() { &items[..1] } else { items };
                if judged.iter().any(|&item| ok.get(item) == Some(Const::bool(false))) {
                    return Err(Stop::Failed);
                }
            }
            (Op::Barrier(Level::Group), Some(history)) => history.barrier(),
            (Op::Barrier(_), Some(history)) => history.subgroup_barrier(items.iter().copied()),
            (Op::Fence(_), Some(history)) => history.fence(),
            (Op::Declare { buffer, .. }, Some(history)) if is_watched(self.function, *buffer) => {
                history.declare(*buffer);
            }
            (op, _) => match op.access() {
                Some(access) if self.suspects.contains(stmt) => {
                    self.touch(stmt, access, items)?;
                }
                Some(access) if matches!(op, Op::Load(_)) => return Ok(vec![self.load(access)]),
                _ => {}
            },
        }
        Ok(Vec::new())
    }

    /// Whether `stmt` is a loop of a kernel that neither takes part in a race nor computes an index.
    fn is_idle_loop(&self, stmt: &Stmt) -> bool {
        let mut is_idle = self.history.is_some()
            && matches!(stmt.op, Op::For(_) | Op::While(_))
            && stmt.results.iter().all(|&it| self.function.ty(it).is_float());
        if is_idle {
            stmt.walk(&mut |inner| is_idle &= !self.suspects.contains(inner));
        }
        is_idle
    }

    fn touch(&mut self, stmt: &'a Stmt, access: &Access, items: &[usize]) -> Result<(), Stop> {
        self.spend(items.len())?;
        let index = self.columns.get(access.index).without_data();
        let Some(shift) = self.shift(access.index) else { return Ok(()) };
        let stored = match stmt.op {
            Op::Store(_, value) => self.columns.get(value),
            _ => Column::default(),
        };
        let cells = self.function.cell_count(access.buffer).unwrap_or(0);
        let Some(history) = &mut self.history else { return Ok(()) };
        for &item in items {
            let Some(index) = index.get(item) else { continue };
            let cell = index.bits();
            if cell >= cells {
                return if self.is_sampled { Err(Stop::Failed) } else { Ok(()) };
            }
            let (round, value) = (self.columns.round, stored.get(item));
            history.touch(
                access.buffer,
                shift,
                cell,
                Touch { stmt, item: item as u16, round, value },
            );
        }
        Ok(())
    }

    /// A key for the part of `index` that comes from the arguments, if that only shifts it by the
    /// same amount for all items. Two indices with one shift meet or miss whatever the arguments.
    fn shift(&mut self, index: Value) -> Option<u64> {
        if !self.columns.get(index).taint.argument {
            return Some(0);
        }
        let function = self.function;
        let mut terms = Linear::of(function, index).terms;
        terms.retain(|&(atom, _)| self.columns.get(atom).taint.argument);
        let is_fixed = |&value: &Value| match function.node(value) {
            Node::Bound => function.scalars.contains(&value),
            node => !matches!(node, Node::Leaf(_)),
        };
        let is_shift = function.reachable(terms.iter().map(|term| term.0)).iter().all(is_fixed);
        is_shift.then(|| FxBuildHasher.hash_one(&terms))
    }

    /// A table's contents are known, and those that the caller gives are sampled, to tell stores apart.
    fn load(&mut self, access: &Access) -> Column {
        let space = &self.function[access.buffer].space;
        let is_as_given =
            matches!(space, Space::Param { .. }) && !self.written.contains(&access.buffer);
        if !space.is_read_only() && !is_as_given {
            return Column::default();
        }
        let index = self.columns.get(access.index);
        let items = if index.is_same() { 1 } else { self.columns.items };
        self.columns.work += items;
        let data = !matches!(space, Space::Table(_));
        Column::from_fn(items, index.taint | Taint { data, ..Taint::default() }, |item| {
            let cell = index.get(item)?.bits() as usize;
            Some(match space {
                Space::Table(bytes) => {
                    let bytes = bytes.chunks_exact(access.ty.bytes() as usize).nth(cell)?;
                    Const::from_le_bytes(access.ty, bytes)
                }
                // Arrays may overlap or be copies, so it is fair that they all hold the same.
                _ => number_as(access.ty, (FxBuildHasher.hash_one(cell) % 101).into()),
            })
        })
    }

    fn allow_for(&mut self, stmt: &Stmt) {
        stmt.walk(&mut |stmt| self.written.extend(stmt.op.written_buffer()));
        if let Some(history) = &mut self.history {
            history.allow_for(stmt);
        }
    }

    /// Puts `values` in place of `columns` for `items`.
    fn overlay(&mut self, columns: &mut [Column], values: &[Column], items: &[usize]) {
        for (column, value) in columns.iter_mut().zip(values) {
            *column = column.overlaid(value, items, self.columns.items);
            self.columns.work += if column.is_same() { 1 } else { self.columns.items };
        }
    }

    fn branch(
        &mut self,
        stmt: &Stmt,
        branch: &'a If,
        items: &[usize],
    ) -> Result<Vec<Column>, Stop> {
        let condition = self.columns.get(branch.condition).without_samples();
        let (yes, no, complete) = split(items, |item| Some(condition.get(item)?.as_bool()));
        if !complete {
            self.allow_for(stmt);
        }
        let mut results = vec![Column::default(); stmt.results.len()];
        for (side, items) in [(&branch.then, yes), (&branch.otherwise, no)] {
            if !items.is_empty() {
                self.block(side, &items)?;
                let yields = self.columns.get_all(&side.yields);
                self.overlay(&mut results, &yields, &items);
            }
        }
        Ok(results)
    }

    fn range(&mut self, stmt: &Stmt, range: &'a For, items: &[usize]) -> Result<Vec<Column>, Stop> {
        let [lo, hi, step] =
            [range.lo, range.hi, range.step].map(|bound| self.columns.get(bound).without_data());
        let is_sampled = (lo.taint | hi.taint | step.taint).argument || self.history.is_none();
        let width =
            if lo.is_same() && hi.is_same() && step.is_same() { 1 } else { self.columns.items };
        let int = |column: &Column, item| column.get(item).map(Const::as_int);
        let rounds = |item| {
            let (lo, hi, step) = (int(&lo, item)?, int(&hi, item)?, int(&step, item)?);
            (hi - lo + step - step.signum()).checked_div(step)
        };
        let mut params = self.columns.get_all(&range.inits);
        let mut results = vec![Column::default(); params.len()];
        let mut items = items.to_vec();
        let (mut round, mut meter) = (0, self.meter());
        loop {
            let guard = range.guard.map(|guard| params[guard].clone().without_samples());
            let (running, done, complete) = split(&items, |item| {
                let allowed = guard.as_ref().map_or(Some(true), |it| Some(it.get(item)?.as_bool()));
                Some(round < rounds(item)? && allowed?)
            });
            self.overlay(&mut results, &params, &done);
            items = running;
            // Of the rest of a sampled loop only the last round is run, to meet what follows it.
            let rest = |spent: usize| {
                let left =
                    items.iter().filter_map(|&item| rounds(item)).max().unwrap_or(round) - round;
                let left = usize::try_from(left).unwrap_or(usize::MAX);
                spent.div_ceil(round as usize).saturating_mul(left)
            };
            let skips = round >= SAMPLE_ROUNDS.into()
                && !items.is_empty()
                && (is_sampled || self.is_long(stmt, &mut meter, rest));
            if skips || !complete {
                self.allow_for(stmt);
            }
            if items.is_empty() || skips && guard.is_some() {
                return Ok(results);
            }
            let index = Column::from_fn(width, lo.taint | step.taint, |item| {
                let round = if skips { rounds(item)? - 1 } else { round };
                index_value(int(&lo, item)? + round * int(&step, item)?)
            });
            self.columns.round += 1;
            self.columns.bind(range.index, index);
            self.columns.bind_all(&range.params, if skips { &[] } else { &params });
            self.block(&range.body, &items)?;
            if skips {
                return Ok(results);
            }
            params = self.columns.get_all(&range.body.yields);
            round += 1;
        }
    }

    fn repeat(
        &mut self,
        stmt: &Stmt,
        repeat: &'a While,
        items: &[usize],
    ) -> Result<Vec<Column>, Stop> {
        let mut params = self.columns.get_all(&repeat.inits);
        let mut results = vec![Column::default(); stmt.results.len()];
        let mut items = items.to_vec();
        let (mut round, mut meter) = (0, self.meter());
        loop {
            self.columns.round += 1;
            self.columns.bind_all(&repeat.params, &params);
            self.block(&repeat.head, &items)?;
            let mut condition = self.columns.get(repeat.condition()).without_data();
            let is_sampled =
                condition.taint.argument || condition.taint.position || self.history.is_none();
            // Its length is not known, so it may well be half done.
            if round >= SAMPLE_ROUNDS
                && (is_sampled || self.is_long(stmt, &mut meter, |spent| spent))
            {
                condition = Column::default();
            }
            let (running, done, complete) =
                split(&items, |item| Some(condition.get(item)?.as_bool()));
            let exits = self.columns.get_all(repeat.exits());
            self.overlay(&mut results, &exits, &done);
            if !complete {
                self.allow_for(stmt);
            }
            items = running;
            if items.is_empty() {
                return Ok(results);
            }
            self.block(&repeat.body, &items)?;
            params = self.columns.get_all(&repeat.body.yields);
            round += 1;
        }
    }

    fn launch(&mut self, launch: &'a Launch) -> Result<(), Stop> {
        let Some(group) = &launch.group else { return Ok(()) };
        let sizes = self.columns.get_all(&launch.range).into_iter();
        let range: Vec<_> = sizes.map(|size| size.without_data().get(0)).collect();
        let size = group.iter().product::<u32>() as usize;
        let in_range = |&item: &usize| {
            (range.iter().enumerate()).all(|(axis, end)| {
                end.is_none_or(|end| {
                    i128::from(coordinate(item as u64, group, axis)) < end.as_int()
                })
            })
        };
        let items: Vec<usize> = (0..size).filter(in_range).collect();
        if items.is_empty() || !writes_local_memory(self.function, &launch.body) {
            return Ok(());
        }

        self.columns.round += 1;
        self.columns.items = size;
        for value in self.function.reachable(launch.body.uses()) {
            if let Node::Leaf(leaf) = self.function.node(value) {
                self.columns.bind(value, leaf_column(leaf, group, &items, size));
            }
        }
        // A fence orders two items only through an atomic.
        let has_atomics = launch.body.any(&|op| matches!(op, Op::Atomic { .. }));
        self.history = Some(History::new(group, has_atomics));
        let outcome = self.block(&launch.body, &items);
        let mut history = self.history.take().unwrap_or_default();
        if outcome.is_err() && launch.body.any(&|op| matches!(op, Op::Fence(_))) {
            history.fence();
        }
        history.barrier();
        self.races.append(&mut history.races);
        self.columns.items = 1;
        outcome
    }
}

fn leaf_column(leaf: Leaf, group: &[u32], present: &[usize], size: usize) -> Column {
    let position = matches!(leaf, Leaf::GlobalIndex(_) | Leaf::GroupIndex(_));
    Column::from_fn(size, Taint { position, ..Taint::default() }, |item| match leaf {
        Leaf::GlobalIndex(axis) | Leaf::LocalIndex(axis) => {
            index_value(coordinate(item as u64, group, axis.into()))
        }
        Leaf::GroupIndex(_) => index_value(0),
        Leaf::SubgroupIndex => index_value(item as u32 / SUBGROUP_SIZE),
        Leaf::PresentCount => index_value(present.len() as u32),
        Leaf::PresentRank => index_value(present.binary_search(&item).ok()? as u32),
        _ => None,
    })
}

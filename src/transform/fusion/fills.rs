//! Finds the temporaries whose first contents nobody sees.

use rustc_hash::{FxHashMap, FxHashSet};

use super::host;
use super::proof::{Facts, Polynomial};
use crate::ir::*;

type Buffers = FxHashSet<Buffer>;

/// Removes the temporaries that nothing uses, and the fills that nothing sees.
pub fn drop_unseen_temporary_fills(function: &mut Function) {
    let temporaries = host::temporaries(function);
    if temporaries.is_empty() {
        return;
    }
    let mut body = std::mem::take(&mut function.body);
    let is_unused =
        |buffer| temporaries.get(buffer).is_some_and(|usage| usage.launches == 0 && !usage.by_host);
    let unused: Buffers = temporaries.keys().filter(|buffer| is_unused(*buffer)).copied().collect();
    host::retain_stmts(
        &mut body,
        &|op| !matches!(op, Op::Declare { buffer, .. } if unused.contains(buffer)),
    );
    let mut seen = Buffers::default();
    find_seen_fills(function, &body, Facts::default(), Buffers::default(), &mut seen);
    body.walk_mut(&mut |stmt| match &mut stmt.op {
        Op::Declare { buffer, fill }
            if temporaries.contains_key(buffer) && !seen.contains(buffer) =>
        {
            *fill = None
        }
        _ => {}
    });
    function.body = body;
}

/// `filled` are the temporaries that may still hold some of their fill. Returns those that do so
/// after the block.
fn find_seen_fills(
    function: &mut Function,
    block: &Block,
    mut facts: Facts,
    mut filled: Buffers,
    seen: &mut Buffers,
) -> Buffers {
    for stmt in &block.stmts {
        match &stmt.op {
            Op::Declare { buffer, fill: Some(_) } => filled.extend([*buffer]),
            Op::Store(..) => {}
            Op::Launch(launch) => seen.extend(host::inputs(&launch.body).intersection(&filled)),
            op => {
                let read = host::buffers_of(op).into_iter().map(|(buffer, _)| buffer);
                seen.extend(read.filter(|buffer| filled.contains(buffer)));
                let mut after = Buffers::default();
                for (position, inner) in op.blocks().into_iter().enumerate() {
                    let facts = facts.inside(function, op, position);
                    after.extend(find_seen_fills(function, inner, facts, filled.clone(), seen));
                }
                if matches!(op, Op::If(_)) {
                    filled = after;
                }
            }
        }
        for buffer in host::touched_buffers(stmt) {
            if filled.contains(&buffer) && overwrites(function, &facts, stmt, buffer) {
                filled.remove(&buffer);
            }
        }
        facts.pass(function, stmt);
    }
    filled
}

/// An index that takes every value below a count.
type Counter = (Value, Value);

/// Its index, and the counters around it.
type Store = (Value, Vec<Counter>);

/// Whether `stmt` is sure to store to every cell of `buffer`.
pub fn overwrites(function: &mut Function, facts: &Facts, stmt: &Stmt, buffer: Buffer) -> bool {
    let mut facts = match &stmt.op {
        Op::Launch(launch) => facts.in_kernel(function, &launch.range, None, &launch.body),
        _ => facts.clone(),
    };
    let mut runs = FxHashMap::<_, FxHashSet<_>>::default();
    let mut sweeps = Vec::new();
    for (index, counters) in certain_stores(function, &mut facts, stmt, buffer) {
        let index = facts.polynomial(function, index);
        let start = &index + -index.constant_term();
        let key = (start.to_value(function), counters);
        runs.entry(key.clone()).or_default().insert(index.constant_term());
        sweeps.push((start, key));
    }
    let cells = function.length(buffer);
    let cells = facts.polynomial(function, cells);
    sweeps.into_iter().any(|(start, key)| {
        let run = (0..).take_while(|offset| runs[&key].contains(offset)).count() as i128;
        run > 0 && swept_cells(function, &mut facts, start, run, &key.1).as_ref() == Some(&cells)
    })
}

/// The indices of the stores that happen for all values of the counters around them.
fn certain_stores(
    function: &mut Function,
    facts: &mut Facts,
    stmt: &Stmt,
    buffer: Buffer,
) -> Vec<Store> {
    let zero = function.int(0);
    let (body, counters) = match &stmt.op {
        Op::Store(access, _) if access.buffer == buffer => return vec![(access.index, Vec::new())],
        Op::If(If { then, otherwise, .. }) => {
            let [mut then, otherwise] =
                [then, otherwise].map(|side| certain_stores_in(function, facts, side, buffer));
            then.retain(|store| otherwise.contains(store));
            return then;
        }
        &Op::For(For { index, lo, hi, step, guard: None, ref body, .. })
            if lo == zero
                && function.as_int(step) == Some(1)
                && facts.ordered(function, zero, hi, 0) =>
        {
            (body, vec![(index, hi)])
        }
        Op::Launch(launch @ Launch { range, body, .. }) => {
            let indices = super::frame::global_indices(function, range.len());
            let items = Vec::from_iter(indices.into_iter().zip(range.iter().copied()));
            let of_items = repeated(certain_stores_in(function, facts, body, buffer), &items);
            return [of_items, stores_of_first_items(function, facts, launch, buffer)].concat();
        }
        _ => return Vec::new(),
    };
    repeated(certain_stores_in(function, facts, body, buffer), &counters)
}

fn repeated(mut stores: Vec<Store>, counters: &[Counter]) -> Vec<Store> {
    stores.iter_mut().for_each(|(_, around)| around.extend(counters));
    stores
}

/// Those that the first item of each group makes. It is always in range.
fn stores_of_first_items(
    function: &mut Function,
    facts: &mut Facts,
    launch: &Launch,
    buffer: Buffer,
) -> Vec<Store> {
    let Some(group) = &launch.group else { return Vec::new() };
    let (mut first, mut groups, mut stores) = (Copier::default(), Vec::new(), Vec::new());
    for (axis, (&items, &size)) in (0..).zip(launch.range.iter().zip(group)) {
        first.replace(function.leaf(Leaf::LocalIndex(axis)), function.int(0));
        let count = match function.node(items) {
            Node::Binary(BinaryOp::Mul, count, each)
                if launch.whole_groups && function.as_int(each) == Some(size.into()) =>
            {
                count
            }
            _ => function.group_count(items, size),
        };
        groups.push((function.leaf(Leaf::GroupIndex(axis)), count));
    }
    for stmt in &launch.body.stmts {
        if let Op::If(branch) = &stmt.op
            && let condition = first.value(function, branch.condition)
            && function.is_true(condition)
        {
            stores.extend(certain_stores_in(function, facts, &branch.then, buffer));
        }
    }
    repeated(stores, &groups)
}

fn certain_stores_in(
    function: &mut Function,
    facts: &mut Facts,
    block: &Block,
    buffer: Buffer,
) -> Vec<Store> {
    block.stmts.iter().flat_map(|stmt| certain_stores(function, facts, stmt, buffer)).collect()
}

/// How many cells from the first on are covered by runs of `run` cells at `start`, if the counters
/// are the digits of `start` in some order.
fn swept_cells(
    function: &mut Function,
    facts: &mut Facts,
    mut start: Polynomial,
    run: i128,
    counters: &[Counter],
) -> Option<Polynomial> {
    let mut open: Vec<_> = (counters.iter())
        .map(|&(index, count)| [index, count].map(|value| facts.polynomial(function, value)))
        .collect();
    let mut stride = Polynomial::from(run);
    while let Some(next) = open.iter().position(|[index, _]| start.divide(index).0 == stride) {
        let [index, count] = open.remove(next);
        start = start.divide(&index).1;
        stride = stride.times(&count)?;
    }
    let all_run = open.iter().all(|[_, count]| count.as_constant().is_some_and(|count| count > 0));
    (start.is_zero() && all_run).then_some(stride)
}

//! Moves a temporary into the items, or the groups, that have its cells to themselves.

use std::mem;

use indexmap::IndexMap;

use super::Policy;
use super::host::{self, Usage};
use super::proof::{Columns, Facts, Mode, Owner, Touch, touches};
use super::report::{Fate, Report};
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// More cells than this would not stay in an item's registers or first cache.
const MOST_PRIVATE_CELLS: i128 = 64;

pub fn place_temporaries(function: &mut Function, policy: Policy, report: &mut Report) {
    let temporaries = host::temporaries(function);
    let is_dead = |buffer| temporaries.get(&buffer).is_some_and(|usage| !usage.is_read);
    host::retain_stmts(
        &mut function.body,
        &|op| !matches!(op, Op::Store(access, _) if is_dead(access.buffer)),
    );
    for &buffer in temporaries.keys().filter(|&&buffer| is_dead(buffer)) {
        report.placed(buffer, Fate::Unread);
    }
    host::each_block(function, |function, stmts, mut facts| {
        for stmt in stmts {
            facts.pass(function, stmt);
            let mut movable = host::touched_buffers(stmt);
            movable
                .retain(|buffer| temporaries.get(buffer).is_some_and(Usage::stays_within_launches));
            let Op::Launch(launch) = &mut stmt.op else { continue };
            if movable.is_empty() || !policy.considers(function, stmt.site, stmt.site) {
                continue;
            }
            let fills = movable.into_iter().map(|buffer| (buffer, temporaries[&buffer].fill));
            place_in(function, &facts, launch, fills.collect(), policy, report);
        }
    });
}

impl Usage {
    /// Whether no value gets from one run of a launch to anything later.
    fn stays_within_launches(&self) -> bool {
        !self.by_host && (!self.is_input || self.launches == 1 && !self.outlives_loop)
    }
}

/// A temporary's new array, and the index in it for each of its accesses in turn.
struct Home {
    buffer: Buffer,
    fill: Option<Value>,
    indices: std::vec::IntoIter<Value>,
}

fn place_in(
    function: &mut Function,
    facts: &Facts,
    launch: &mut Launch,
    fills: IndexMap<Buffer, Option<Value>>,
    policy: Policy,
    report: &mut Report,
) {
    let facts = facts.in_kernel(function, &launch.range, launch.group.as_deref(), &launch.body);
    let all = touches(function, facts, &launch.body);
    let mut by_buffer = IndexMap::<_, Vec<_>>::new();
    all.iter().for_each(|touch| by_buffer.entry(touch.access.buffer).or_default().push(touch));
    let uniformity = launch.group.is_some().then(|| Uniformity::of(function, &launch.body));
    let mut homes = IndexMap::new();
    for (buffer, fill) in fills {
        if let Some(home) =
            find_home(function, &by_buffer[&buffer], fill, uniformity.as_ref(), policy)
        {
            homes.insert(buffer, home);
        }
    }
    // Where not all the new arrays of a space fit, the last ones stay in memory.
    loop {
        let moved = relocate(function, launch.body.clone(), &homes);
        let mut spaces = homes.values().map(|home| &function[home.buffer].space);
        let full = [Space::Private, Space::Local]
            .into_iter()
            .filter(|space| !policy.has_room(function, &moved, space))
            .collect::<Vec<_>>();
        match spaces.rposition(|space| full.contains(space)) {
            Some(last) => drop(homes.shift_remove_index(last)),
            None => break launch.body = moved,
        }
    }
    for (buffer, home) in homes {
        let is_private = function[home.buffer].space == Space::Private;
        report.placed(buffer, if is_private { Fate::Private } else { Fate::Local });
    }
}

fn find_home(
    function: &mut Function,
    touches: &[&Touch],
    fill: Option<Value>,
    uniformity: Option<&Uniformity>,
    policy: Policy,
) -> Option<Home> {
    let columns = Columns::of(touches);
    // A load from a private array varies, and barriers may depend on one that does not.
    let is_uniform_load = |touch: &&Touch| {
        touch.mode == Mode::Read
            && uniformity.is_some_and(|of| of.level(function, touch.access.index) != Level::Item)
    };
    let is_private = columns.owner()? == Owner::Item && !touches.iter().any(is_uniform_load);
    let private = is_private.then(|| columns.compaction(Owner::Item, MOST_PRIVATE_CELLS)).flatten();
    let (space, compaction) = match private {
        Some(compaction) => (Space::Private, compaction),
        None if uniformity.is_none() => return None,
        None => (Space::Local, columns.compaction(Owner::Group, policy.local_bytes.into())?),
    };
    let original = function[touches[0].access.buffer].clone();
    function.site = original.site;
    let shape: Vec<_> = compaction.shape.iter().map(|&size| function.int(size as i64)).collect();
    let indices = compaction.indices.iter().map(|digits| {
        let digits: Vec<_> = digits.iter().map(|digit| digit.to_value(function)).collect();
        function.row_major(&digits, &shape)
    });
    let indices = indices.collect::<Vec<_>>().into_iter();
    let shape = if shape.is_empty() { vec![function.int(1)] } else { shape };
    Some(Home {
        buffer: function.add_buffer(BufferData { space, shape, ..original }),
        fill,
        indices,
    })
}

/// Declares each new array just before the statement that first needs it.
fn relocate(function: &mut Function, body: Block, homes: &IndexMap<Buffer, Home>) -> Block {
    let mut undeclared: IndexMap<_, _> =
        homes.iter().map(|(&buffer, home)| (buffer, home)).collect();
    let mut moved = Block::default();
    for stmt in body.stmts {
        let touched = host::touched_buffers(&stmt);
        for home in touched.iter().filter_map(|buffer| undeclared.swap_remove(buffer)) {
            function.site = function[home.buffer].site;
            let declare = Op::Declare { buffer: home.buffer, fill: home.fill };
            moved.stmts.push(function.stmt(declare, &[]));
        }
        moved.stmts.push(stmt);
    }
    let mut indices: IndexMap<_, _> =
        homes.iter().map(|(&buffer, home)| (buffer, home.indices.clone())).collect();
    moved.walk_mut(&mut |stmt| {
        if let Some(access) = stmt.op.access_mut()
            && let Some(indices) = indices.get_mut(&access.buffer)
        {
            access.index = indices.next().expect("an index for each access");
            access.buffer = homes[&access.buffer].buffer;
        }
    });
    expand_private_atomics(function, &mut moved);
    moved
}

/// Nobody else sees a private cell, so its atomics are plain loads and stores.
fn expand_private_atomics(function: &mut Function, block: &mut Block) {
    for mut stmt in mem::take(&mut block.stmts) {
        stmt.op.blocks_mut().into_iter().for_each(|inner| expand_private_atomics(function, inner));
        match stmt.op {
            Op::Atomic { op, access, operands }
                if function[access.buffer].space == Space::Private =>
            {
                function.site = stmt.site;
                let old = stmt.results.first().copied().unwrap_or_else(|| function.bind(access.ty));
                block.stmts.push(Stmt {
                    op: Op::Load(access),
                    results: vec![old],
                    site: stmt.site,
                });
                if let Some(new) = updated(function, op, old, &operands) {
                    block.stmts.push(function.stmt(Op::Store(access, new), &[]));
                }
            }
            _ => block.stmts.push(stmt),
        }
    }
}

/// What an atomic leaves in a cell that held `old`, if it writes.
fn updated(function: &mut Function, op: AtomicOp, old: Value, operands: &[Value]) -> Option<Value> {
    let op = match op {
        AtomicOp::Load => return None,
        AtomicOp::Store | AtomicOp::Exchange => return Some(operands[0]),
        AtomicOp::CompareExchange => {
            let bits = Type::integer(function.ty(old).bits(), false).expect("32 or 64 bits");
            let [found, expected] =
                [old, operands[0]].map(|value| function.intern(Node::Bitcast(value), bits));
            let matches = function.compare(CompareOp::Eq, found, expected);
            return Some(function.select(matches, operands[1], old));
        }
        _ => op.as_binary()?,
    };
    Some(function.binary(op, old, operands[0]))
}

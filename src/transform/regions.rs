//! Splits a kernel at its barriers, for a worker that takes its items a few at a time.
//!
//! The code between two barriers is a *region*, run for all items before the next starts. The loops
//! and branches around barriers, the *skeleton*, run once. A value that outlives its region goes
//! through memory, unless it is cheap to compute again.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::mapping::scaled_sum;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// The most operations that are repeated rather than stored.
const CHEAP: usize = 3;

/// Finds the runs of a block's statements that are each one region, barriers and all. Like
/// [`ForAllItems`], it is told whether the code is on the usual path.
type WholeRuns<'a> = &'a dyn Fn(&mut Function, &Block, bool) -> Vec<Range<usize>>;

/// Turns a region into worker form.
type ForAllItems<'a> = &'a mut dyn FnMut(&mut Function, Block, bool) -> Vec<Stmt>;

/// `body` is fresh from the simplifier, and each worker has `slots` items.
pub fn split_at_barriers(
    function: &mut Function,
    body: Block,
    is_usual: bool,
    slots: u32,
    whole_runs: WholeRuns,
    for_all_items: ForAllItems,
) -> Block {
    let uniformity = Uniformity::of(function, &body);
    let (regions, homes, kept, costs) = Default::default();
    let mut splitter =
        Splitter { function, uniformity, slots, whole_runs, regions, homes, kept, costs };
    let pieces = splitter.block(body, is_usual);
    Block::of(splitter.assemble(pieces, for_all_items))
}

enum Piece {
    Region(usize),
    /// A statement of the skeleton, with the contents of its blocks.
    Skeleton(Stmt, Vec<Vec<Piece>>),
}

#[derive(Default)]
struct Region {
    /// Whether it only fetches the uniform values that the skeleton needs.
    runs_once: bool,
    is_usual: bool,
    declarations: Vec<Stmt>,
    loads: Vec<Stmt>,
    stmts: Vec<Stmt>,
    stores: Vec<Stmt>,
    /// What values are called here.
    names: FxHashMap<Value, Value>,
}

struct Splitter<'a> {
    function: &'a mut Function,
    uniformity: Uniformity,
    slots: u32,
    whole_runs: WholeRuns<'a>,
    regions: Vec<Region>,
    /// The region that defines each bound value.
    homes: FxHashMap<Value, usize>,
    /// The values that are in memory.
    kept: FxHashMap<Value, Buffer>,
    costs: FxHashMap<Value, usize>,
}

fn has_barrier(stmt: &Stmt) -> bool {
    stmt.any(&|op| *op == Op::Barrier(Level::Group))
}

impl Splitter<'_> {
    fn open(&mut self, pieces: &mut Vec<Piece>, runs_once: bool) -> usize {
        pieces.push(Piece::Region(self.regions.len()));
        self.regions.push(Region { runs_once, ..Region::default() });
        self.regions.len() - 1
    }

    /// The region that may take what is stored at the end of `pieces`, so that no pass over the
    /// items is made for that alone.
    fn last_region(&self, pieces: &[Piece]) -> usize {
        let mut last = 0;
        for piece in pieces.iter().rev() {
            match piece {
                &Piece::Region(region) if !self.regions[region].stmts.is_empty() => return region,
                &Piece::Region(region) => last = region,
                Piece::Skeleton(_, blocks) if blocks.is_empty() => {}
                Piece::Skeleton(..) => break,
            }
        }
        last
    }

    fn block(&mut self, block: Block, is_usual: bool) -> Vec<Piece> {
        let runs = (self.whole_runs)(self.function, &block, is_usual);
        let mut stmts = block.stmts;
        let is_whole = runs.first() == Some(&(0..stmts.len()));
        let shared = if is_whole { Vec::new() } else { self.widen_private_arrays(&mut stmts) };
        let mut pieces = Vec::new();
        let mut region = self.open(&mut pieces, false);
        for (position, mut stmt) in stmts.into_iter().enumerate() {
            if position > 0 && runs.iter().any(|run| [run.start, run.end].contains(&position)) {
                region = self.open(&mut pieces, false);
            }
            self.regions[region].is_usual = is_usual;
            match stmt.op {
                Op::Declare { buffer, .. }
                    if shared.contains(&buffer) || self.function[buffer].space == Space::Local =>
                {
                    self.regions[region].declarations.push(stmt);
                }
                _ if has_barrier(&stmt) && !runs.iter().any(|run| run.contains(&position)) => {
                    self.skeleton(stmt, &mut pieces, is_usual);
                    region = self.open(&mut pieces, false);
                }
                _ => {
                    self.rename_inside(region, &mut stmt);
                    self.homes.extend(stmt.results.iter().map(|&result| (result, region)));
                    self.regions[region].stmts.push(stmt);
                }
            }
        }
        pieces
    }

    /// Gives the private arrays that outlive a barrier room for all of a worker's items.
    fn widen_private_arrays(&mut self, stmts: &mut [Stmt]) -> Vec<Buffer> {
        let mut widened = Vec::new();
        for position in 0..stmts.len() {
            let Op::Declare { buffer, .. } = stmts[position].op else { continue };
            let mut later = stmts[position..].iter().skip_while(|stmt| !has_barrier(stmt));
            if self.function[buffer].space != Space::Private
                || !later.any(|stmt| stmt.touches(buffer))
            {
                continue;
            }
            let function = &mut *self.function;
            let (cells, slot) =
                (function.cell_count(buffer).unwrap_or(0) as u32, function.leaf(Leaf::Slot));
            function[buffer].shape = vec![function.int(i64::from(cells) * i64::from(self.slots))];
            for stmt in &mut stmts[position..] {
                stmt.walk_mut(&mut |inner| {
                    if let Some(access) =
                        inner.op.access_mut().filter(|access| access.buffer == buffer)
                    {
                        access.index = scaled_sum(function, slot, cells, access.index);
                    }
                });
            }
            widened.push(buffer);
        }
        widened
    }

    fn rename_inside(&mut self, region: usize, stmt: &mut Stmt) {
        stmt.walk_mut(&mut |inner| {
            inner
                .op
                .operands_mut()
                .into_iter()
                .for_each(|operand| *operand = self.name(region, *operand));
            for block in inner.op.blocks_mut() {
                block.yields.iter_mut().for_each(|value| *value = self.name(region, *value));
            }
        });
    }

    /// What `value` is in `region`.
    fn name(&mut self, region: usize, value: Value) -> Value {
        if self.function.anchor(value).is_none() {
            return value;
        }
        if let Some(&name) = self.regions[region].names.get(&value) {
            return name;
        }
        let (node, ty) = (self.function.node(value), self.function.ty(value));
        let home = self.home(value);
        if let Some(home) = home.filter(|&home| home != region && !self.kept.contains_key(&value))
            && (node == Node::Bound || self.cost(value) > CHEAP)
        {
            let buffer = self.make_room(home, value);
            self.store(home, buffer, value);
        }
        let name = match self.kept.get(&value) {
            Some(&buffer) if home != Some(region) => {
                let index = self.cell(buffer);
                self.function.emit_load(&mut self.regions[region].loads, buffer, index, ty)
            }
            _ if node == Node::Bound => value,
            _ => {
                let node = node.map(|operand| self.name(region, operand));
                self.function.intern(node, ty)
            }
        };
        self.regions[region].names.insert(value, name);
        name
    }

    /// The operations that computing `value` again would take, counted to just past [`CHEAP`]. What
    /// is uniform is next to free, and so is a dear value of an older region, which is in memory.
    fn cost(&mut self, value: Value) -> usize {
        let (node, home) = (self.function.node(value), self.home(value));
        if node == Node::Bound
            || home.is_none()
            || self.kept.contains_key(&value)
            || !self.uniformity.varies(self.function, value)
        {
            return 0;
        }
        if let Some(&known) = self.costs.get(&value) {
            return known;
        }
        let mut total = 1;
        for operand in node.operands() {
            let cost = self.cost(operand);
            total += if cost > CHEAP && self.home(operand) != home { 0 } else { cost };
        }
        self.costs.insert(value, total.min(CHEAP + 1));
        self.costs[&value]
    }

    fn home(&self, value: Value) -> Option<usize> {
        self.homes.get(&self.function.anchor(value)?).copied()
    }

    fn make_room(&mut self, region: usize, value: Value) -> Buffer {
        let varies = self.uniformity.varies(self.function, value);
        let (space, cells) = if varies { (Space::Private, self.slots) } else { (Space::Local, 1) };
        let buffer = self.function.add_array(
            "a value kept across a barrier",
            space,
            self.function.ty(value).in_memory(),
            cells,
        );
        self.regions[region]
            .declarations
            .push(self.function.stmt(Op::Declare { buffer, fill: None }, &[]));
        self.kept.insert(value, buffer);
        buffer
    }

    fn cell(&mut self, buffer: Buffer) -> Value {
        match self.function[buffer].space {
            Space::Private => self.function.leaf(Leaf::Slot),
            _ => self.function.int(0),
        }
    }

    fn store(&mut self, region: usize, buffer: Buffer, value: Value) {
        let (index, value) = (self.cell(buffer), self.name(region, value));
        self.function.emit_store(&mut self.regions[region].stores, buffer, index, value);
    }

    /// Finds room for the varying ones of `defined`, which leave the list. Returns where each is.
    fn take_varying(&mut self, region: usize, defined: &mut Vec<Value>) -> Vec<Option<Buffer>> {
        let room = |value: &Value| {
            self.uniformity.varies(self.function, *value).then(|| self.make_room(region, *value))
        };
        let rooms = defined.iter().map(room).collect();
        defined.retain(|value| !self.kept.contains_key(value));
        rooms
    }

    /// Stores those of `values` that have a room at the end of `pieces`. Returns the others.
    fn hand_over(
        &mut self,
        pieces: &mut Vec<Piece>,
        values: &[Value],
        rooms: &[Option<Buffer>],
    ) -> Vec<Value> {
        let (last, fetch) = (self.last_region(pieces), self.open(pieces, true));
        let mut uniform = Vec::new();
        for (&value, room) in values.iter().zip(rooms) {
            match *room {
                Some(buffer) if self.kept.get(&value) == Some(&buffer) => {}
                Some(buffer) => self.store(last, buffer, value),
                None => uniform.push(self.name(fetch, value)),
            }
        }
        uniform
    }

    fn inner(&mut self, block: &mut Block, rooms: &[Option<Buffer>], is_usual: bool) -> Vec<Piece> {
        let mut pieces = self.block(Block::of(std::mem::take(&mut block.stmts)), is_usual);
        block.yields = self.hand_over(&mut pieces, &block.yields, rooms);
        pieces
    }

    fn skeleton(&mut self, mut stmt: Stmt, pieces: &mut Vec<Piece>, is_usual: bool) {
        let before = self.last_region(pieces);
        let blocks = match &mut stmt.op {
            Op::If(branch) => {
                let rooms = self.take_varying(before, &mut stmt.results);
                branch.condition = self.hand_over(pieces, &[branch.condition], &[None])[0];
                vec![
                    self.inner(&mut branch.then, &rooms, is_usual),
                    self.inner(&mut branch.otherwise, &rooms, is_usual && !branch.versioned),
                ]
            }
            Op::For(range) => {
                let rooms = self.take_varying(before, &mut range.params);
                // The results are the parameters' last values, so they share their rooms.
                self.kept.extend(
                    stmt.results
                        .iter()
                        .zip(&rooms)
                        .filter_map(|(&result, &room)| Some((result, room?))),
                );
                stmt.results.retain(|result| !self.kept.contains_key(result));
                range.guard =
                    range.guard.map(|at| rooms[..at].iter().filter(|room| room.is_none()).count());
                let given = [&[range.lo, range.hi, range.step], &range.inits[..]].concat();
                let given = self.hand_over(pieces, &given, &[&[None; 3], &rooms[..]].concat());
                (range.lo, range.hi, range.step, range.inits) =
                    (given[0], given[1], given[2], given[3..].to_vec());
                vec![self.inner(&mut range.body, &rooms, is_usual)]
            }
            Op::While(repeat) => {
                let rooms = self.take_varying(before, &mut repeat.params);
                let exits = [vec![None], self.take_varying(before, &mut stmt.results)].concat();
                repeat.inits = self.hand_over(pieces, &repeat.inits, &rooms);
                vec![
                    self.inner(&mut repeat.head, &exits, is_usual),
                    self.inner(&mut repeat.body, &rooms, is_usual),
                ]
            }
            _ => Vec::new(),
        };
        pieces.push(Piece::Skeleton(stmt, blocks));
    }

    fn assemble(&mut self, pieces: Vec<Piece>, for_all_items: ForAllItems) -> Vec<Stmt> {
        let mut out = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Region(region) => {
                    let Region { runs_once, is_usual, declarations, loads, stmts, stores, .. } =
                        std::mem::take(&mut self.regions[region]);
                    let stmts = [loads, stmts, stores].concat();
                    out.extend(declarations);
                    out.extend(if runs_once || stmts.is_empty() {
                        stmts
                    } else {
                        for_all_items(self.function, Block::of(stmts), is_usual)
                    });
                }
                Piece::Skeleton(mut stmt, contents) => {
                    for (block, pieces) in stmt.op.blocks_mut().into_iter().zip(contents) {
                        block.stmts = self.assemble(pieces, for_all_items);
                    }
                    out.push(stmt);
                }
            }
        }
        out
    }
}

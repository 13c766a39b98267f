//! The initial values of local and private arrays: drops those that nobody sees, and turns the
//! others into stores.

use super::groups::{Grid, declares_tile, gathers_the_group};
use super::unroll::has_long_loop;
use crate::analysis::facts::Facts;
use crate::analysis::samples::Samples;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// Who fills a local array: each takes the cells `first`, `first + step` and so on.
#[derive(Clone, Copy)]
pub struct Fillers {
    pub first: Value,
    pub step: Value,
    pub mask: Value,
}

/// Makes the fills that `is_due` picks explicit. A local array gets a barrier before its fill,
/// since its bytes may have been another's, and one after.
pub fn expand_fills(
    function: &mut Function,
    block: &mut Block,
    fillers: Fillers,
    is_due: &impl Fn(&Function, Option<Value>) -> bool,
) {
    for mut stmt in std::mem::take(&mut block.stmts) {
        stmt.op
            .blocks_mut()
            .into_iter()
            .for_each(|inner| expand_fills(function, inner, fillers, is_due));
        let Op::Declare { buffer, fill } = stmt.op else {
            block.stmts.push(stmt);
            continue;
        };
        if !is_due(function, fill) {
            block.stmts.push(stmt);
            continue;
        }
        function.site = stmt.site;
        let is_shared = gathers_the_group(function, &stmt.op);
        let barrier = is_shared.then(|| function.stmt(Op::Barrier(Level::Group), &[]));
        block.stmts.extend(barrier.clone());
        block.stmts.push(function.stmt(Op::Declare { buffer, fill: None }, &[]));
        if let Some(fill) = fill {
            let alone = Fillers {
                first: function.int(0),
                step: function.int(1),
                mask: function.bool(true),
            };
            block.stmts.push(fill_loop(
                function,
                buffer,
                fill,
                if is_shared { fillers } else { alone },
            ));
            block.stmts.extend(barrier);
        }
    }
}

fn fill_loop(function: &mut Function, buffer: Buffer, fill: Value, fillers: Fillers) -> Stmt {
    let index = function.bind(Type::I64);
    let access = Access { mask: fillers.mask, ..function.access(buffer, function.ty(fill), index) };
    let body = Block::of(vec![function.stmt(Op::Store(access, fill), &[])]);
    let cells = function.int(function.cell_count(buffer).unwrap_or(0) as i64);
    function.stmt(Op::For(For::counting(index, [fillers.first, cells, fillers.step], body)), &[])
}

/// Drops the fill of each local array whose loads only reach cells that were stored before.
pub fn drop_unseen_fills(
    function: &mut Function,
    facts: &mut Facts,
    body: &mut Block,
    grid: &Grid,
) {
    Coverage::new(function, facts, body, grid).declarations(body);
}

/// Declares a local array inside the loop that alone uses it, if no round sees what an earlier one
/// left. It can then stay in registers.
pub fn renew_tiles_each_round(
    function: &mut Function,
    facts: &mut Facts,
    body: &mut Block,
    grid: &Grid,
) {
    if !declares_tile(function, body) || !body.any(&Op::is_loop) {
        return;
    }
    let mut coverage = Coverage::new(function, facts, body, grid);
    for position in (0..body.stmts.len()).rev() {
        let Op::Declare { buffer, .. } = body.stmts[position].op else { continue };
        let site = body.stmts[position].site;
        let mut users = body.stmts.iter_mut().filter(|stmt| stmt.touches(buffer));
        if let (Some(Stmt { op: op @ Op::For(_), .. }), None) = (users.next(), users.next())
            && coverage.uniformity.control(coverage.function, op).level == Level::Group
            && let Op::For(For { body: round, .. }) = op
            && !has_long_loop(coverage.function, round)
            && coverage.is_stored_first(&round.stmts, buffer)
        {
            let op = Op::Declare { buffer, fill: None };
            round.stmts.insert(0, Stmt { op, results: Vec::new(), site });
            body.stmts.remove(position);
        }
    }
}

struct Coverage<'a> {
    function: &'a Function,
    facts: &'a mut Facts,
    items: Samples,
    uniformity: Uniformity,
}

/// The items that may run a statement, and whether all of them do.
#[derive(Clone)]
struct Runners {
    items: Vec<bool>,
    certain: bool,
}

impl<'a> Coverage<'a> {
    fn new(function: &'a mut Function, facts: &'a mut Facts, body: &Block, grid: &Grid) -> Self {
        let (items, uniformity) =
            (Samples::of_items(function, &grid.group), Uniformity::of(function, body));
        Coverage { function, facts, items, uniformity }
    }

    /// Whether `buffer` is a local array of which `stmts`, run by all items, load only what they stored.
    fn is_stored_first(&mut self, stmts: &[Stmt], buffer: Buffer) -> bool {
        self.function[buffer].space == Space::Local && {
            let mut stored = vec![false; self.function.cell_count(buffer).unwrap_or(0) as usize];
            let everyone = Runners { items: vec![true; self.items.count()], certain: true };
            self.hides_fill(stmts, buffer, &mut stored, &everyone)
        }
    }

    fn declarations(&mut self, block: &mut Block) {
        for position in 0..block.stmts.len() {
            let (stmt, rest) = block.stmts[position..].split_first_mut().expect("within the block");
            stmt.op.blocks_mut().into_iter().for_each(|inner| self.declarations(inner));
            if let Op::Declare { buffer, fill: fill @ Some(_) } = &mut stmt.op
                && self.is_stored_first(rest, *buffer)
            {
                *fill = None;
            }
        }
    }

    fn under(&mut self, runners: &Runners, mask: Value) -> Runners {
        let (admitted, unknown) = self.items.split_mask(self.function, mask);
        let items =
            runners.items.iter().zip(admitted).map(|(&runs, admitted)| runs && admitted).collect();
        Runners { items, certain: runners.certain && unknown.is_empty() }
    }

    /// Program order is enough: a load that could overtake another item's store would be a race.
    fn hides_fill(
        &mut self,
        stmts: &[Stmt],
        buffer: Buffer,
        stored: &mut Vec<bool>,
        runners: &Runners,
    ) -> bool {
        stmts.iter().all(|stmt| match (&stmt.op, stmt.op.access()) {
            _ if !stmt.touches(buffer) => true,
            (op, Some(access)) => self.access(op, access, stored, runners),
            (op, None) => self.compound(op, buffer, stored, runners),
        })
    }

    fn access(&mut self, op: &Op, access: &Access, stored: &mut [bool], runners: &Runners) -> bool {
        let runners = self.under(runners, access.mask);
        let (offsets, rest) = self.items.split_index(self.function, access.index);
        let spread = self.facts.form_interval(self.function, &rest);
        let last = stored.len() as i128 - 1;
        let mut cells: Vec<_> = offsets
            .into_iter()
            .zip(runners.items)
            .filter_map(|(cell, runs)| runs.then_some(i128::from(cell)))
            .collect();
        if matches!(op, Op::Store(..)) {
            if runners.certain && rest.terms.is_empty() {
                cells
                    .iter()
                    .filter(|cell| (0..=last).contains(*cell))
                    .for_each(|&cell| stored[cell as usize] = true);
            }
            return true;
        }
        if !spread.fits(Type::I32) {
            return stored.iter().all(|&cell| cell);
        }
        cells.dedup();
        stored.iter().all(|&cell| cell)
            || cells.iter().all(|cell| {
                ((cell + spread.lo).max(0)..=(cell + spread.hi).min(last))
                    .all(|at| stored[at as usize])
            })
    }

    fn compound(
        &mut self,
        op: &Op,
        buffer: Buffer,
        stored: &mut Vec<bool>,
        runners: &Runners,
    ) -> bool {
        let is_uniform = self.uniformity.control(self.function, op).level == Level::Group;
        let known = match op {
            Op::If(branch) => self.items.get(self.function, branch.condition),
            _ => None,
        };
        let mut outcomes = Vec::new();
        for (position, block) in op.blocks().into_iter().enumerate() {
            let mut inside = match op {
                Op::If(branch) if position == 0 && !is_uniform => {
                    self.under(runners, branch.condition)
                }
                _ => Runners {
                    certain: runners.certain && (is_uniform || known.is_some()),
                    ..runners.clone()
                },
            };
            if let Some(known) = known.as_ref() {
                inside
                    .items
                    .iter_mut()
                    .zip(&**known)
                    .for_each(|(runs, holds)| *runs &= holds.as_bool() == (position == 0));
            }
            let mut after = stored.clone();
            let mark = self.facts.mark();
            self.facts.enter(self.function, op, position);
            let hidden = self.hides_fill(&block.stmts, buffer, &mut after, &inside);
            self.facts.rewind(mark);
            if !hidden {
                return false;
            }
            outcomes.push(after);
        }
        if let (Op::If(_), [then, otherwise]) = (op, &outcomes[..]) {
            // The items all take one side of a uniform branch, and share out those of any other.
            *stored = then
                .iter()
                .zip(otherwise)
                .map(|(&a, &b)| if is_uniform { a && b } else { a || b })
                .collect();
        }
        true
    }
}

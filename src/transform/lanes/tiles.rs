//! Keeps a local array in registers, where straight-line code reaches it at known cells.

use indexmap::IndexMap;

use super::Lanes;
use super::permute::complete;
use super::route::{Place, Request};
use crate::ir::*;

/// The most registers that a tile may take. Some will be spilled, which is no worse than a tile.
const MOST_REGISTERS: u64 = 72;

/// Promotes what pays. `body` is in worker form, for a team that can exchange values. Returns the
/// arrays that are gone.
pub fn promote_tiles(
    function: &mut Function,
    body: &mut Block,
    lanes: u32,
    lockstep: bool,
) -> Vec<Buffer> {
    let mut promoted = Vec::new();
    let mut lanes = Lanes::new(function, body, lanes, lockstep);
    within(&mut lanes, body, &mut promoted);
    promoted
}

fn within(lanes: &mut Lanes, block: &mut Block, promoted: &mut Vec<Buffer>) {
    let declared = block.stmts.iter().filter_map(|stmt| match stmt.op {
        Op::Declare { buffer, .. } if lanes.function[buffer].space == Space::Local => Some(buffer),
        _ => None,
    });
    for buffer in declared.collect::<Vec<_>>() {
        let cells = lanes.function.cell_count(buffer).unwrap_or(u64::MAX);
        if cells <= MOST_REGISTERS * lanes.count() as u64 {
            let tile = Tile {
                lanes,
                buffer,
                cells: vec![None; cells as usize],
                renamed: Copier::default(),
            };
            if let Some(without) = tile.promote(block) {
                *block = without;
                promoted.push(buffer);
            }
        }
    }
    for stmt in &mut block.stmts {
        stmt.op.blocks_mut().into_iter().for_each(|inner| within(lanes, inner, promoted));
    }
}

struct Tile<'a, 'b> {
    lanes: &'a mut Lanes<'b>,
    buffer: Buffer,
    /// Where the contents of each cell are.
    cells: Vec<Option<Place>>,
    renamed: Copier,
}

/// The cell that each lane may reach, and the conditions under which it does.
struct Reach {
    cells: Vec<Option<usize>>,
    conditions: Vec<Value>,
}

impl Tile<'_, '_> {
    fn promote(mut self, block: &Block) -> Option<Block> {
        let buffer = self.buffer;
        let mut reaches = Vec::new();
        for stmt in &block.stmts {
            reaches.push(match &stmt.op {
                Op::Load(access) | Op::Store(access, _) if access.buffer == buffer => {
                    Some(self.reach(access)?)
                }
                _ if stmt.touches(buffer) => return None,
                _ => None,
            });
        }
        let (accesses, moves_before) = (reaches.iter().flatten().count(), self.lanes.moves);
        // A shuffle costs a GPU as much as an access; on a CPU a gather would cost far more.
        let most_moves = if self.lanes.lockstep { 3 * accesses } else { accesses * 2 / 3 };
        let mut out = Block::default();
        let (mut loads_done, mut broadcasts) = (0, 0);
        for (position, stmt) in block.stmts.iter().enumerate() {
            self.lanes.function.site = stmt.site;
            match (&stmt.op, &reaches[position]) {
                (&Op::Store(_, value), Some(reach)) => self.store(reach, value)?,
                (_, Some(_)) if position < loads_done => {}
                (_, Some(_)) => {
                    let rest = block.stmts.iter().zip(&reaches).skip(position);
                    let until_store: Vec<_> = rest
                        .take_while(|(stmt, _)| stmt.op.written_buffer() != Some(buffer))
                        .collect();
                    loads_done = position + until_store.len();
                    let loads = until_store
                        .into_iter()
                        .filter_map(|(stmt, reach)| Some((stmt.results.first()?, reach.as_ref()?)));
                    broadcasts += self.load(loads);
                }
                (&Op::Declare { buffer: declared, .. }, _) if declared == buffer => {}
                _ => out.stmts.push(stmt.clone()),
            }
            // Memory broadcasts for free.
            if self.lanes.moves - moves_before > most_moves || broadcasts > self.lanes.count() {
                return None;
            }
        }
        out.yields = block.yields.clone();
        self.renamed.substitute(self.lanes.function, &mut out);
        Some(out)
    }

    fn reach(&mut self, access: &Access) -> Option<Reach> {
        let Lanes { function, samples, .. } = self.lanes;
        let (admitted, conditions) = samples.split_mask(function, access.mask);
        let cells = samples.ints(function, access.index)?.into_iter().zip(admitted);
        // A cell outside the array is behind a mask or a check.
        let inside = |(cell, on): (i64, bool)| {
            usize::try_from(cell).ok().filter(|&cell| on && cell < self.cells.len())
        };
        Some(Reach { cells: cells.map(inside).collect(), conditions })
    }

    fn request(&self, reach: &Reach) -> Request {
        reach.cells.iter().map(|&cell| self.cells[cell?]).collect()
    }

    /// Returns how many were of one cell.
    fn load<'r>(&mut self, loads: impl Iterator<Item = (&'r Value, &'r Reach)>) -> usize {
        let ty = self.lanes.function.cell_type(self.buffer);
        let (spread, single): (Vec<_>, Vec<_>) = loads.partition(|load| self.lanes.varies(*load.0));
        let requests: Vec<_> = spread.iter().map(|load| self.request(load.1)).collect();
        for (load, value) in spread.into_iter().zip(self.lanes.gather(&requests, ty)) {
            self.renamed.replace(*load.0, value);
        }
        for &(&result, reach) in &single {
            let value = match self.request(reach).into_iter().flatten().next() {
                Some((value, lane)) => self.lanes.read(value, lane),
                None => self.lanes.function.zero(ty),
            };
            self.renamed.replace(result, value);
        }
        single.len()
    }

    fn store(&mut self, reach: &Reach, value: Value) -> Option<()> {
        let value = self.renamed.value(self.lanes.function, value);
        let targets: Vec<(u8, usize)> =
            (0..).zip(&reach.cells).filter_map(|(lane, &cell)| Some((lane, cell?))).collect();
        if reach.conditions.is_empty() {
            targets.into_iter().for_each(|(lane, cell)| self.cells[cell] = Some((value, lane)));
            return Some(());
        }
        if (1..targets.len())
            .any(|at| targets[..at].iter().any(|earlier| earlier.1 == targets[at].1))
        {
            return None;
        }
        let conditions = self.renamed.values(self.lanes.function, &reach.conditions);
        let happens = self.lanes.function.all(conditions);
        let mut by_register = IndexMap::<Option<Value>, Vec<_>>::new();
        for (lane, cell) in targets {
            by_register
                .entry(self.cells[cell].map(|place| place.0))
                .or_default()
                .push((lane, cell));
        }
        for (register, targets) in by_register {
            if register.is_none_or(|register| {
                self.update_in_place(register, &targets, value, happens).is_none()
            }) {
                let mut old = vec![None; self.lanes.count()];
                targets.iter().for_each(|&(lane, cell)| old[usize::from(lane)] = self.cells[cell]);
                let old = self.lanes.gather(&[old], self.lanes.function.ty(value))[0];
                let new = self.lanes.function.select(happens, value, old);
                targets.into_iter().for_each(|(lane, cell)| self.cells[cell] = Some((new, lane)));
            }
        }
        Some(())
    }

    /// Sends what is stored to the lanes where the cells are, so that the register stays whole.
    fn update_in_place(
        &mut self,
        register: Value,
        targets: &[(u8, usize)],
        value: Value,
        happens: Value,
    ) -> Option<()> {
        let mut senders = vec![None; self.lanes.count()];
        for &(lane, cell) in targets {
            if senders[usize::from(self.cells[cell]?.1)].replace(lane).is_some() {
                return None;
            }
        }
        let pattern = complete(&senders, 1);
        let [value, happens] = [value, happens].map(|sent| self.lanes.permute(sent, &pattern));
        let receives = self.lanes.mask(&senders.iter().map(Option::is_some).collect::<Vec<_>>());
        let happens = self.lanes.function.and(receives, happens);
        let new = self.lanes.update(happens, value, register);
        for (cell, place) in self.cells.iter_mut().enumerate() {
            if let Some((holder, lane)) = place
                && *holder == register
                && (senders[usize::from(*lane)].is_none()
                    || targets.iter().any(|target| target.1 == cell))
            {
                *holder = new;
            }
        }
        Some(())
    }
}

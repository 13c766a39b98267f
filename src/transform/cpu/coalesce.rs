//! Turns gathers and scatters into accesses of consecutive cells, with permutations if need be.

use std::collections::BTreeMap;

use crate::analysis::linear::Linear;
use crate::ir::*;
use crate::transform::lanes::Lanes;
use crate::transform::lanes::batches::{batches, families};
use crate::transform::lanes::route::Request;

pub fn coalesce(function: &mut Function, body: &mut Block, lanes: u32, vector_bytes: u32) {
    let mut coalescer = Coalescer {
        lanes: Lanes::new(function, body, lanes, true),
        vector_bytes: vector_bytes.into(),
        owners: None,
        renamed: Copier::default(),
    };
    body.each_block(&mut |block| {
        for batch in batches(coalescer.lanes.function, std::mem::take(&mut block.stmts)) {
            coalescer.batch(batch, &mut block.stmts);
        }
    });
    coalescer.renamed.substitute(function, body);
}

struct Coalescer<'a> {
    lanes: Lanes<'a>,
    vector_bytes: i64,
    /// For the family at hand, if its mask differs between lanes: whose each cell is.
    owners: Option<BTreeMap<i64, u8>>,
    renamed: Copier,
}

/// What accesses must have in common to be served by the same vectors.
#[derive(PartialEq)]
struct Family {
    buffer: Buffer,
    ty: Type,
    /// The part of the index that is the same in all lanes.
    base: Linear,
    /// The part of the mask that is.
    mask: Value,
    /// The part that is not, and that is not known either.
    own_mask: Value,
}

struct Member {
    stmt: Stmt,
    /// From the base, for each lane that is on.
    offsets: Vec<Option<i64>>,
}

impl Coalescer<'_> {
    fn batch(&mut self, batch: Vec<Stmt>, out: &mut Vec<Stmt>) {
        let is_stores = matches!(batch[0].op, Op::Store(..));
        let members: Vec<_> = batch.into_iter().map(|stmt| self.classify(stmt)).collect();
        for (family, members) in families(is_stores, members) {
            self.lanes.function.site = members[0].stmt.site;
            let is_routed =
                family.as_ref().is_some_and(|of| !self.lanes.function.is_true(of.own_mask));
            self.owners = if is_routed { owners(&members) } else { None };
            let is_possible =
                |family: &&Family| !is_routed || (self.owners.is_some() && family.ty.bytes() >= 4);
            // A vector whose mask must be routed costs as much as half a gather.
            let pays = |starts: &Vec<i64>| !is_routed || starts.len() <= 2 * members.len();
            let starts =
                family.as_ref().filter(is_possible).and_then(|_| self.cover(&members)).filter(pays);
            match (family, starts) {
                (Some(family), Some(starts)) if is_stores => {
                    self.store(&family, &members, &starts, out)
                }
                (Some(family), Some(_)) if self.load_words(&family, &members, out).is_some() => {}
                (Some(family), Some(starts)) => self.load(&family, &members, starts, out),
                _ => out.extend(members.into_iter().map(|member| member.stmt)),
            }
        }
    }

    /// Makes the access consecutive if it is. Returns its family if it is neither that nor hopeless.
    fn classify(&mut self, mut stmt: Stmt) -> (Option<Family>, Member) {
        let mut offsets = Vec::new();
        let family = match &mut stmt.op {
            Op::Load(access) | Op::Store(access, _) if self.lanes.varies(access.index) => {
                self.family(access, &mut offsets)
            }
            _ => None,
        };
        (family, Member { stmt, offsets })
    }

    fn family(&mut self, access: &mut Access, offsets: &mut Vec<Option<i64>>) -> Option<Family> {
        let (known, base) = self.lanes.samples.split_index(self.lanes.function, access.index);
        if base.atoms().any(|atom| self.lanes.varies(atom))
            || known.iter().any(|offset| offset.unsigned_abs() > 1 << 40)
        {
            return None;
        }
        let (admitted, conditions) =
            self.lanes.samples.split_mask(self.lanes.function, access.mask);
        *offsets =
            known.into_iter().zip(admitted).map(|(offset, on)| on.then_some(offset)).collect();
        let mut starts = (0..).zip(&*offsets).filter_map(|(lane, offset)| Some((*offset)? - lane));
        let start = starts.next()?;
        if starts.all(|other| other == start) {
            access.index = base.offset(start.into()).build(self.lanes.function, Type::I64);
            access.consecutive = true;
            return None;
        }
        let (own, common): (Vec<_>, Vec<_>) =
            conditions.into_iter().partition(|&of| self.lanes.varies(of));
        let [own_mask, mask] = [own, common].map(|conditions| self.lanes.function.all(conditions));
        Some(Family { buffer: access.buffer, ty: access.ty, base, mask, own_mask })
    }

    /// Which of the cells from `start` on are accessed, where the mask differs between lanes.
    fn routed_mask(&mut self, family: &Family, start: i64) -> Option<Value> {
        let owners = self.owners.as_ref()?;
        let cells = start..start + self.lanes.count() as i64;
        let request: Request =
            cells.map(|cell| Some((family.own_mask, *owners.get(&cell)?))).collect();
        let wanted = self.lanes.mask(&Vec::from_iter(request.iter().map(Option::is_some)));
        let routed = self.lanes.gather(&[request], Type::Bool)[0];
        Some(self.lanes.function.and(wanted, routed))
    }

    /// Where the vectors start that hold all the members' cells, if they are few enough to pay.
    fn cover(&self, members: &[Member]) -> Option<Vec<i64>> {
        let mut cells: Vec<_> =
            members.iter().flat_map(|member| member.offsets.iter().flatten().copied()).collect();
        cells.sort_unstable();
        let most = cells.len().div_ceil(2);
        cells.dedup_by(|cell, start| *cell - *start < self.lanes.count() as i64);
        (cells.len() <= most).then_some(cells)
    }

    fn vector(&mut self, family: &Family, start: i64, on: &[bool]) -> Access {
        let index = family.base.clone().offset(start.into()).build(self.lanes.function, Type::I64);
        let mask = self.routed_mask(family, start).unwrap_or_else(|| self.lanes.mask(on));
        Access {
            buffer: family.buffer,
            ty: family.ty,
            index,
            mask: self.lanes.function.and(family.mask, mask),
            consecutive: true,
        }
    }

    /// The cells between two that are loaded are in bounds too, so only the ends need care.
    fn load(
        &mut self,
        family: &Family,
        members: &[Member],
        mut starts: Vec<i64>,
        out: &mut Vec<Stmt>,
    ) {
        let count = self.lanes.count() as i64;
        let last = members
            .iter()
            .flat_map(|member| member.offsets.iter().flatten().copied())
            .max()
            .unwrap_or(0);
        let latest_start = starts[0].max(last + 1 - count);
        starts.iter_mut().for_each(|start| *start = latest_start.min(*start));
        let mut vectors = Vec::new();
        for &start in &starts {
            let access = self.vector(
                family,
                start,
                &(start..start + count).map(|cell| cell <= last).collect::<Vec<_>>(),
            );
            let loaded = self.lanes.function.emit(out, Op::Load(access), family.ty);
            self.lanes.note_varying(loaded);
            vectors.push(loaded);
        }
        let place = |cell: i64| {
            let at = starts.partition_point(|&start| start + count <= cell);
            (vectors[at], (cell - starts[at]) as u8)
        };
        let requests: Vec<Request> = members
            .iter()
            .map(|member| member.offsets.iter().map(|cell| cell.map(place)).collect())
            .collect();
        for (member, value) in members.iter().zip(self.lanes.gather(&requests, family.ty)) {
            self.renamed.replace(member.stmt.results[0], value);
        }
    }

    /// Short cells in wide lanes: loads words, moves each to the lane that wants a cell of it, and
    /// shifts that cell down. None unless one vector of words holds all of each member's cells.
    fn load_words(
        &mut self,
        family: &Family,
        members: &[Member],
        out: &mut Vec<Stmt>,
    ) -> Option<()> {
        let (count, per_word) = (self.lanes.count() as i64, 4 / family.ty.bytes() as i64);
        let ends = |member: &Member| {
            let cells = || member.offsets.iter().flatten().copied();
            cells().min().zip(cells().max())
        };
        let spans: Vec<_> = members.iter().map(ends).collect::<Option<_>>()?;
        let (first, last) =
            (spans.iter().map(|of| of.0).min()?, spans.iter().map(|of| of.1).max()?);
        let words = ((last + 1 - first) / per_word.max(1)).min(count);
        let length = words * per_word;
        if per_word < 2
            || count * 4 > self.vector_bytes
            || spans.iter().any(|of| of.1 - of.0 >= length)
        {
            return None;
        }
        let mut vectors = Vec::<(i64, Value)>::new();
        for (member, (least, most)) in members.iter().zip(spans) {
            if !vectors.iter().any(|of| of.0 <= least && most < of.0 + length) {
                let start = least.min(last + 1 - length);
                let access = self.vector(
                    family,
                    start,
                    &Vec::from_iter((0..count).map(|lane| lane < words)),
                );
                let loaded = self.lanes.function.emit(out, Op::Load(access), Type::U32);
                self.lanes.note_varying(loaded);
                vectors.push((start, loaded));
            }
            let &(start, vector) =
                vectors.iter().find(|of| of.0 <= least && most < of.0 + length)?;
            let cells = || member.offsets.iter().map(|cell| cell.unwrap_or(least) - start);
            let moved = self
                .lanes
                .permute(vector, &Vec::from_iter(cells().map(|cell| (cell / per_word) as u8)));
            let places = cells().rev().fold(0, |later, cell| later << 2 | (cell % per_word));
            let cell = cell_of_word(self.lanes.function, moved, places, family.ty);
            self.renamed.replace(member.stmt.results[0], cell);
        }
        Some(())
    }

    fn store(&mut self, family: &Family, members: &[Member], starts: &[i64], out: &mut Vec<Stmt>) {
        let mut contents = BTreeMap::new();
        for Member { stmt, offsets } in members {
            let Op::Store(_, value) = stmt.op else {
                unreachable!("a batch has one kind of access")
            };
            contents.extend(
                (0..).zip(offsets).filter_map(|(lane, cell)| Some(((*cell)?, (value, lane)))),
            );
        }
        let count = self.lanes.count() as i64;
        let requests: Vec<Request> = starts
            .iter()
            .map(|&start| (start..start + count).map(|cell| contents.get(&cell).copied()).collect())
            .collect();
        for ((&start, request), value) in
            starts.iter().zip(&requests).zip(self.lanes.gather(&requests, family.ty))
        {
            let access = self.vector(
                family,
                start,
                &request.iter().map(Option::is_some).collect::<Vec<_>>(),
            );
            out.push(self.lanes.function.stmt(Op::Store(access, value), &[]));
        }
    }
}

/// The lane that reaches each cell, if no two reach the same.
fn owners(members: &[Member]) -> Option<BTreeMap<i64, u8>> {
    let mut owners = BTreeMap::new();
    let mut reached = members.iter().flat_map(|member| (0..).zip(&member.offsets));
    reached
        .all(|(lane, cell)| cell.is_none_or(|cell| *owners.entry(cell).or_insert(lane) == lane))
        .then_some(owners)
}

/// `places` has two bits for each lane, which say which cell of its word it wants.
fn cell_of_word(function: &mut Function, word: Value, places: i64, ty: Type) -> Value {
    let (lane, places) = (function.leaf(Leaf::Lane), function.int(places));
    let own = function.binary_int(BinaryOp::Mul, lane, 2);
    let place = function.binary(BinaryOp::Shr, places, own);
    let place = function.binary_int(BinaryOp::And, place, 3);
    let shift = function.binary_int(BinaryOp::Mul, place, ty.bits().into());
    let shift = function.convert(shift, Type::U32);
    let shifted = function.binary(BinaryOp::Shr, word, shift);
    function.low_cell(shifted, ty)
}

//! Launches that are being fused into one, and the proof that one more may join.

use indexmap::IndexMap;

use super::frame::{self, Frame, Union};
use super::proof::{Columns, Facts, Owner, Touch, touches};
use super::report::Obstacle;
use super::traits::Traits;
use crate::ir::*;

/// One launch of a cluster.
#[derive(Clone)]
pub struct Part {
    pub name: String,
    pub site: Site,
    /// Its own items, at the origin of the cluster's.
    pub frame: Frame,
    pub traits: Traits,
    pub body: Block,
    follows_barrier: bool,
}

#[derive(Clone)]
pub struct Cluster {
    pub frame: Frame,
    pub traits: Traits,
    pub parts: Vec<Part>,
    footprint: Option<Footprint>,
}

/// The accesses of a cluster's parts.
#[derive(Clone)]
struct Footprint {
    /// Polynomials of indices depend on the group shape and on the generation of the facts.
    basis: (Option<Vec<u32>>, usize),
    /// With the position of the last part that makes such an access.
    touches: IndexMap<Buffer, Vec<(usize, Touch)>>,
}

impl Part {
    pub fn new(function: &Function, launch: Launch, site: Site) -> Part {
        let (frame, traits) = (Frame::of(&launch), Traits::of(function, &launch.body));
        Part { name: launch.name, site, frame, traits, body: launch.body, follows_barrier: false }
    }

    /// Whether a larger launch can run it in just its own items.
    fn can_be_confined(&self) -> bool {
        !self.traits.cooperates || self.frame.whole_groups
    }

    fn touches(&self, function: &mut Function, facts: &Facts, group: Option<&[u32]>) -> Vec<Touch> {
        let facts = facts.in_kernel(function, &self.frame.range, group, &self.body);
        touches(function, facts, &self.body)
    }

    /// The body for all the items of `range`.
    fn confined(self, function: &mut Function, range: &[Value]) -> Block {
        function.site = self.site;
        let is_inside = frame::is_inside(function, &self.frame, range);
        frame::only_if(function, is_inside, self.body)
    }

    /// The part as a guest of `union`, when it was at the origin of `range`.
    fn dealt_out(
        &self,
        function: &mut Function,
        range: &[Value],
        union: &Union,
        side: usize,
    ) -> Part {
        let body = self.clone().confined(function, range);
        let body =
            frame::deal_out(function, &body, range, &union.frame, union.has_spare_items[side]);
        Part { name: self.name.clone(), frame: union.frame.clone(), body, ..*self }
    }
}

impl Cluster {
    pub fn new(part: Part) -> Cluster {
        Cluster {
            frame: part.frame.clone(),
            traits: part.traits,
            parts: vec![part],
            footprint: None,
        }
    }

    /// Adds `next` in the frame of `union`, or changes nothing.
    pub fn join(
        &mut self,
        function: &mut Function,
        facts: &Facts,
        next: &Part,
        union: Union,
    ) -> Result<(), Obstacle> {
        let [own_spare, next_spare] = union.has_spare_items;
        let confined = self.parts.iter().filter(|_| own_spare).chain(next_spare.then_some(next));
        if let Some(part) = confined.into_iter().find(|part| !part.can_be_confined()) {
            return Err(Obstacle::PartialGroups { kernel: part.name.clone() });
        }
        let mut next = match union.guest {
            Some(1) => next.dealt_out(function, &next.frame.range, &union, 1),
            _ => next.clone(),
        };
        if !next_spare {
            next.frame.range.clone_from(&union.frame.range);
        }
        if union.guest != Some(0) {
            return self.admit(function, facts, next, union.frame);
        }
        let parts =
            self.parts.iter().map(|part| part.dealt_out(function, &self.frame.range, &union, 0));
        let mut moved = Cluster {
            frame: union.frame.clone(),
            traits: self.traits,
            parts: parts.collect(),
            footprint: None,
        };
        moved.admit(function, facts, next, union.frame)?;
        *self = moved;
        Ok(())
    }

    fn admit(
        &mut self,
        function: &mut Function,
        facts: &Facts,
        mut next: Part,
        frame: Frame,
    ) -> Result<(), Obstacle> {
        let (parts, group) = (&self.parts, frame.group.as_deref());
        let basis = (frame.group.clone(), facts.generation());
        self.footprint.take_if(|footprint| footprint.basis != basis);
        let footprint = self.footprint.get_or_insert_with(|| {
            let mut footprint = Footprint { basis, touches: IndexMap::new() };
            for (position, part) in parts.iter().enumerate() {
                footprint.extend(position, part.touches(function, facts, group));
            }
            footprint
        });
        let touches = next.touches(function, facts, group);
        let unordered = parts.iter().rposition(|part| part.follows_barrier).unwrap_or(0);
        // Items that take turns could otherwise wait here for what the others do before.
        next.follows_barrier = group.is_some() && (self.traits.spins || next.traits.spins);
        for later in &touches {
            for (position, earlier) in
                footprint.touches.get(&later.access.buffer).into_iter().flatten()
            {
                let is_ordered =
                    *position < unordered || earlier.precedes_barrier || later.follows_barrier;
                next.follows_barrier |=
                    needs_order(earlier, later, group.is_some())? && !is_ordered;
            }
        }
        footprint.extend(parts.len(), touches);
        self.traits = self.traits.join(next.traits);
        self.parts.push(next);
        self.frame = frame;
        Ok(())
    }

    pub fn into_stmt(self, function: &mut Function) -> Stmt {
        let (site, name) = match &self.parts[..] {
            [first, .., last] => (first.site, fused_name(&first.name, &last.name)),
            parts => (parts[0].site, parts[0].name.clone()),
        };
        let mut stmts = Vec::new();
        for part in self.parts {
            function.site = part.site;
            if part.follows_barrier {
                stmts.push(function.stmt(Op::Barrier(Level::Group), &[]));
            }
            stmts.extend(part.confined(function, &self.frame.range).stmts);
        }
        Stmt {
            op: Op::Launch(self.frame.launch(name, Block::of(stmts))),
            results: Vec::new(),
            site,
        }
    }
}

impl Footprint {
    fn extend(&mut self, position: usize, touches: Vec<Touch>) {
        for touch in touches {
            let known = self.touches.entry(touch.access.buffer).or_default();
            known.retain(|(_, other)| !other.is_like(&touch));
            known.push((position, touch));
        }
    }
}

/// Whether a barrier must lie between two accesses of one buffer; an error if none would do.
fn needs_order(earlier: &Touch, later: &Touch, has_groups: bool) -> Result<bool, Obstacle> {
    if earlier.mode.commutes_with(later.mode) || earlier.access.ty != later.access.ty {
        return Ok(false);
    }
    let pair = [earlier, later];
    let columns = Columns::of(&pair);
    match columns.owner() {
        Some(Owner::Item) => Ok(false),
        _ if columns.are_disjoint() || columns.meet_within_item() => Ok(false),
        Some(Owner::Group) => Ok(true),
        None => Err(Obstacle::Dependence {
            buffer: later.access.buffer,
            accesses: pair.map(|touch| (touch.site, touch.mode)),
            has_groups,
        }),
    }
}

/// Names the first and the last kernel, however often launches are fused again.
pub fn fused_name(first: &str, last: &str) -> String {
    const LINK: &str = "_thru_";
    let first = first.split_once(LINK).map_or(first, |(first, _)| first);
    let last = last.rsplit_once(LINK).map_or(last, |(_, last)| last);
    format!("{first}{LINK}{last}")
}

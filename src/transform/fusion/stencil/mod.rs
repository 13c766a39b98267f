//! Has a launch compute the cells of a temporary that it reads, in place of the launch before it:
//! again for each read, or once for each group in a tile with a halo.

mod producer;
mod taps;
mod tile;

use indexmap::IndexMap;

use super::cluster::fused_name;
use super::host::{self, Usage};
use super::proof::Facts;
use super::report::{Fate, Report};
use super::traits::Traits;
use super::{Motive, Policy};
use crate::ir::*;
use producer::Producer;
use taps::Tap;
use tile::Tile;

/// How many repeated operations an item may do to save the round trip of a cell to memory. The
/// optimiser shares most of them between neighbouring items.
const RECOMPUTATION_BUDGET: u64 = 160;

/// How large `@fuse` may make a kernel, in statements, by copying producers into it.
const MOST_COPIED_STATEMENTS: usize = 20_000;

/// Returns whether anything changed.
pub fn inline_producers(function: &mut Function, policy: Policy, report: &mut Report) -> bool {
    let temporaries = host::temporaries(function);
    let mut changed = false;
    host::each_block(function, |function, stmts, mut facts| {
        let mut previous: Option<usize> = None;
        for stmt in std::mem::take(stmts) {
            facts.pass(function, &stmt);
            let is_launch = matches!(stmt.op, Op::Launch(_));
            stmts.push(stmt);
            if !is_launch {
                continue;
            }
            if let Some(start) = previous {
                let mut pair =
                    Pair { function, facts: &mut facts, temporaries: &temporaries, policy, report };
                changed |= pair.fuse(stmts, start);
            }
            previous = Some(stmts.len() - 1);
        }
    });
    changed
}

/// What it takes to fuse a producer into its consumer.
struct Pair<'a> {
    function: &'a mut Function,
    /// At the consumer.
    facts: &'a mut Facts,
    temporaries: &'a IndexMap<Buffer, Usage>,
    policy: Policy,
    report: &'a mut Report,
}

impl Pair<'_> {
    /// The producer is at `start`, and the consumer is the last statement.
    fn fuse(&mut self, stmts: &mut Vec<Stmt>, start: usize) -> bool {
        let [first, rest @ ..] = &stmts[start..] else { return false };
        let Some(second) = rest.last() else { return false };
        let (Op::Launch(earlier), Op::Launch(later)) = (&first.op, &second.op) else {
            return false;
        };
        let (written, mut outputs) =
            (earlier.body.written_buffers(), host::touched_buffers(second));
        outputs.retain(|buffer| written.contains(buffer) && self.temporaries.contains_key(buffer));
        let shapes_agree = earlier.group.is_none()
            || earlier.group == later.group
            || later.group.is_none() && earlier.range.len() == later.range.len();
        if outputs.is_empty()
            || !shapes_agree
            || !self.policy.considers(self.function, first.site, second.site)
        {
            return false;
        }
        let outputs =
            outputs.into_iter().map(|buffer| (buffer, self.temporaries[&buffer])).collect();
        let fused = Producer::analyse(self.function, self.facts, first, rest, outputs)
            .and_then(|producer| Ok((self.consume(&producer, earlier, later)?, producer)));
        let ((mut fused, fate), producer) = match fused {
            Ok(fused) => fused,
            Err(why) => {
                self.report.not_recomputed(second.site, why);
                return false;
            }
        };
        producer.outputs.keys().for_each(|&buffer| self.report.placed(buffer, fate));
        let mut site = second.site;
        // A tile covers the producer's whole range, and so runs all its checks.
        if producer.has_other_outputs || producer.may_fail && !matches!(fate, Fate::Tiled) {
            stmts[start].op = Op::Launch(producer.remainder);
        } else {
            self.report.fused(first.site, &earlier.name, second.site, &later.name);
            fused.name = fused_name(&earlier.name, &later.name);
            site = stmts.remove(start).site;
        }
        stmts.pop();
        stmts.push(Stmt { op: Op::Launch(fused), results: Vec::new(), site });
        true
    }

    /// The consumer, with no more need for the producer's outputs.
    fn consume(
        &mut self,
        producer: &Producer,
        earlier: &Launch,
        later: &Launch,
    ) -> Result<(Launch, Fate), &'static str> {
        let (function, policy) = (&mut *self.function, self.policy);
        let taps = taps::find(function, self.facts, later, producer);
        let fused = if policy.motive == Motive::Demand {
            if taps.len() * Traits::of(function, &earlier.body).statements > MOST_COPIED_STATEMENTS
            {
                return Err("the kernel would become too large");
            }
            (recompute(function, producer, later, &taps), Fate::Recomputed)
        } else if recomputing_pays(function, self.facts, producer, later, &taps) {
            (recompute(function, producer, later, &taps), Fate::Recomputed)
        } else {
            let tile = Tile::plan(function, self.facts, producer, later, &taps);
            let tiled = tile.map(|tile| tile.build(function, producer, later, &taps));
            let tiled = tiled.filter(|tiled| policy.has_room(function, &tiled.body, &Space::Local));
            (tiled.ok_or("that would cost more than it saves")?, Fate::Tiled)
        };
        let fits = policy.has_room(function, &fused.0.body, &Space::Private);
        fits.then_some(fused).ok_or("an item would hold too much private memory")
    }
}

fn recomputing_pays(
    function: &mut Function,
    facts: &mut Facts,
    producer: &Producer,
    consumer: &Launch,
    taps: &[Tap],
) -> bool {
    // Nothing bounds how often a cell is read by a range of another rank.
    let is_alike = producer.remainder.range.len() == consumer.range.len();
    let is_equal = facts.all_equal(function, &producer.remainder.range, &consumer.range);
    let saved = u64::from(is_equal && !producer.has_other_outputs);
    let cost = taps::evaluations(taps).saturating_sub(saved).saturating_mul(producer.cost);
    let budget = if is_alike { RECOMPUTATION_BUDGET } else { RECOMPUTATION_BUDGET / 8 };
    cost <= budget && taps.iter().all(|tap| !tap.divides)
}

fn recompute(
    function: &mut Function,
    producer: &Producer,
    consumer: &Launch,
    taps: &[Tap],
) -> Launch {
    let mut fused = consumer.clone();
    if fused.group.is_none() {
        fused.group.clone_from(&producer.remainder.group);
        fused.whole_groups = false;
    }
    taps::replace(
        function,
        &mut fused.body,
        &mut taps.iter(),
        producer,
        &mut |function, tap, stmts| {
            let cells = producer.instantiate(function, &tap.item, stmts);
            (cells[&tap.buffer], tap.cell)
        },
    );
    fused
}

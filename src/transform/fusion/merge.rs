//! Joins each launch to those before it, where that is legal and wanted.

use std::mem;

use rustc_hash::FxHashMap;

use super::cluster::{Cluster, Part};
use super::frame::{self, Union};
use super::proof::Facts;
use super::report::{Obstacle, Report};
use super::{Motive, Policy, host};
use crate::ir::*;

/// Larger kernels are slow to compile, and spill registers.
const MOST_STATEMENTS: usize = 4096;

/// Shorter rows waste the lanes of a kernel that did not ask for them.
const SHORTEST_ROW: i128 = 16;

pub fn merge_launches(function: &mut Function, policy: Policy, report: &mut Report) {
    host::each_block(function, |function, stmts, mut facts| {
        let mut open: Option<Run> = None;
        for stmt in mem::take(stmts) {
            facts.pass(function, &stmt);
            let Op::Launch(launch) = stmt.op else {
                if host::has_launch(&stmt) {
                    open.take().into_iter().for_each(|run| run.close(function, stmts));
                }
                open.as_mut().map_or(&mut *stmts, |run| &mut run.after).push(stmt);
                continue;
            };
            let next = Part::new(function, launch, stmt.site);
            if let Some(run) =
                open.as_mut().filter(|run| policy.considers(function, run.site(), next.site))
            {
                match run.join(function, &mut facts, policy.motive, &next) {
                    Ok(()) => {
                        stmts.append(&mut run.after);
                        report.fused(run.site(), &run.cluster.parts[0].name, next.site, &next.name);
                        continue;
                    }
                    Err(obstacle) => report.refused(run.site(), next.site, obstacle),
                }
            }
            open.replace(Run::new(next)).into_iter().for_each(|run| run.close(function, stmts));
        }
        open.into_iter().for_each(|run| run.close(function, stmts));
    });
}

/// A cluster that may still grow.
struct Run {
    cluster: Cluster,
    /// The buffers that it uses, each with whether it writes.
    buffers: FxHashMap<Buffer, bool>,
    /// The host code since its last launch. That moves before the cluster when another joins.
    after: Vec<Stmt>,
}

impl Run {
    fn new(part: Part) -> Run {
        let mut buffers = FxHashMap::default();
        note_buffers(&part.body, &mut buffers);
        Run { cluster: Cluster::new(part), buffers, after: Vec::new() }
    }

    fn site(&self) -> Site {
        self.cluster.parts[0].site
    }

    fn close(self, function: &mut Function, stmts: &mut Vec<Stmt>) {
        stmts.push(self.cluster.into_stmt(function));
        stmts.extend(self.after);
    }

    fn join(
        &mut self,
        function: &mut Function,
        facts: &mut Facts,
        motive: Motive,
        next: &Part,
    ) -> Result<(), Obstacle> {
        if let (Some(first), Some(second)) = (&self.cluster.frame.group, &next.frame.group)
            && first != second
        {
            return Err(Obstacle::GroupShapes([first.clone(), second.clone()]));
        }
        self.host_code_can_go_first(motive)?;
        if motive == Motive::Gain {
            self.is_worthwhile(next).map_err(Obstacle::NoGain)?;
        }
        let mut first_obstacle = None;
        for unite in [frame::align, frame::flatten] {
            let Some(union) = unite(function, facts, [&self.cluster.frame, &next.frame]) else {
                continue;
            };
            let attempt = match self.suits(function, next, &union) {
                Err(why) if motive == Motive::Gain => Err(Obstacle::NoGain(why)),
                _ => self.cluster.join(function, facts, next, union),
            };
            let Err(obstacle) = attempt else {
                note_buffers(&next.body, &mut self.buffers);
                return Ok(());
            };
            first_obstacle.get_or_insert(obstacle);
        }
        Err(first_obstacle.unwrap_or(Obstacle::Ranges))
    }

    fn host_code_can_go_first(&self, motive: Motive) -> Result<(), Obstacle> {
        let mut obstacle = None;
        let mut inspect = |stmt: &Stmt| {
            let clashes = |(buffer, writes): &(Buffer, bool)| {
                self.buffers.get(buffer).is_some_and(|&written| written || *writes)
            };
            let why = match stmt.op {
                Op::Call { .. } => "calls a recursive pipeline",
                Op::Print { .. } if motive == Motive::Gain || self.cluster.traits.prints => {
                    "prints"
                }
                _ if host::buffers_of(&stmt.op).iter().any(clashes) => {
                    "shares an array with the earlier launch, and one of them writes it"
                }
                _ => return,
            };
            obstacle.get_or_insert(Obstacle::HostCode { site: stmt.site, why });
        };
        self.after.iter().for_each(|stmt| stmt.walk(&mut inspect));
        obstacle.map_or(Ok(()), Err)
    }

    fn is_worthwhile(&self, next: &Part) -> Result<(), &'static str> {
        let both = self.cluster.traits.join(next.traits);
        let is_shared =
            |op: &Op| op.access().is_some_and(|access| self.buffers.contains_key(&access.buffer));
        if both.prints {
            Err("printed lines would come in another order")
        } else if self.cluster.traits.asserts && next.traits.trusts_data {
            Err("the later one may rely on the assertions of the earlier, in place of index checks")
        } else if both.statements > MOST_STATEMENTS {
            Err("the fused kernel would be too large")
        } else if both.loops && !next.body.any(&is_shared) {
            Err("they share no array, and a kernel with loops is better tuned alone")
        } else {
            Ok(())
        }
    }

    /// Whether each kernel would run as well in the frame of `union` as in its own.
    fn suits(&self, function: &Function, next: &Part, union: &Union) -> Result<(), &'static str> {
        let traits = [self.cluster.traits, next.traits];
        if traits
            .iter()
            .zip(union.has_spare_items)
            .any(|(traits, spare)| traits.cooperates && spare)
        {
            return Err("the groups of one would idle through the rest of the other's range");
        }
        let Some(guest) = union.guest else { return Ok(()) };
        let frames = [&self.cluster.frame, &next.frame];
        let row = frames[1 - guest].range.last().and_then(|&size| function.as_int(size));
        if frames[guest].range.len() > 1 {
            Err("each item would have to divide to find its indices")
        } else if row.is_some_and(|row| row < SHORTEST_ROW) {
            Err("a flat range would be cut into short rows")
        } else {
            Ok(())
        }
    }
}

fn note_buffers(body: &Block, buffers: &mut FxHashMap<Buffer, bool>) {
    body.walk(&mut |stmt| {
        for (buffer, writes) in host::buffers_of(&stmt.op) {
            *buffers.entry(buffer).or_default() |= writes;
        }
    });
}

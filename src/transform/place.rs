//! Decides where, and in what order, pure values are computed.
//!
//! A value goes in the innermost block around all of its uses. There, independent chains are
//! interleaved, and loads move down to their users, so that few values are live at a time. What
//! depends only on indices is left to be computed where it is used.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::uniformity::Uniformity;
use crate::ir::*;

/// How many neighbouring statements have their operands computed together.
const TOGETHER: usize = 8;
/// How many results may be put off in search of one that is independent.
const LOOKAHEAD: usize = 16;
/// For constants, and for what lives through the code.
const SPARE_REGISTERS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// Global loads stay early, since nothing else hides their latency, and values cross lanes only
    /// where all threads are. The driver's assembler does the interleaving.
    Threads,
    Vectors {
        registers: usize,
    },
}

pub fn place(function: &mut Function, body: &mut Block, manner: Manner) {
    let uniformity = (manner == Manner::Threads).then(|| Uniformity::of(function, body));
    let mut homes = Homes {
        function,
        uniformity,
        blocks: Vec::new(),
        of: FxHashMap::default(),
        data: FxHashSet::default(),
    };
    homes.block(body, None, true);
    let mut values = homes.values_by_block(body);
    if manner != Manner::Threads {
        values[0].splice(..0, host_quotients(function, body));
    }
    let mut values = values.into_iter();
    schedule(function, body, &mut values, manner);
}

/// The quotients that follow from the host's values alone. LLVM leaves them in their loops.
fn host_quotients(function: &Function, body: &Block) -> Vec<Value> {
    let host = body.captures(function);
    let is_wanted = |&value: &Value| {
        matches!(function.node(value), Node::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor)
            if function.ty(value).is_integer() && function.as_const(divisor).is_none())
            && host.determine(function, value)
    };
    let mut quotients =
        Vec::from_iter(function.reachable(body.uses()).into_iter().filter(is_wanted));
    quotients.sort_unstable();
    quotients
}

struct Scope {
    parent: Option<usize>,
    is_converged: bool,
}

struct Homes<'a> {
    function: &'a Function,
    uniformity: Option<Uniformity>,
    /// In the order of a walk, so a block's number is above its parent's.
    blocks: Vec<Scope>,
    of: FxHashMap<Value, usize>,
    /// The values that depend on more than indices and arguments.
    data: FxHashSet<Value>,
}

impl Homes<'_> {
    fn block(&mut self, block: &Block, parent: Option<usize>, is_converged: bool) -> usize {
        let this = self.blocks.len();
        self.blocks.push(Scope { parent, is_converged });
        for stmt in &block.stmts {
            stmt.op.operands().into_iter().for_each(|&operand| self.note_use(operand, this));
            let counters = usize::from(matches!(stmt.op, Op::For(_)));
            self.data.extend(stmt.op.locals().into_iter().skip(counters).chain(&stmt.results));
            let is_uniform = self
                .uniformity
                .as_ref()
                .is_none_or(|of| of.control(self.function, &stmt.op).level == Level::Group);
            let mut parent = this;
            for inner in stmt.op.blocks() {
                let inner = self.block(inner, Some(parent), is_converged && is_uniform);
                if matches!(stmt.op, Op::While(_)) {
                    parent = inner;
                }
            }
        }
        block.yields.iter().for_each(|&value| self.note_use(value, this));
        this
    }

    fn note_use(&mut self, value: Value, mut block: usize) {
        let home = self.of.entry(value).or_insert(block);
        while *home != block {
            let deeper = if *home > block { &mut *home } else { &mut block };
            *deeper = self.blocks[*deeper].parent.unwrap_or(0);
        }
    }

    /// For each block, the values to compute there, operands first.
    fn values_by_block(mut self, body: &Block) -> Vec<Vec<Value>> {
        let mut values = Vec::from_iter(self.function.reachable(body.uses()));
        values.sort_unstable();
        values.retain(|&value| {
            let node = self.function.node(value);
            (node.crosses_lanes() || node.operands().any(|operand| self.data.contains(&operand)))
                && self.data.insert(value)
        });
        let mut by_block = vec![Vec::new(); self.blocks.len()];
        for value in values.into_iter().rev() {
            let (node, mut home) = (self.function.node(value), self.of[&value]);
            while node.crosses_lanes() && !self.blocks[home].is_converged {
                home = self.blocks[home].parent.unwrap_or(0);
            }
            by_block[home].push(value);
            node.operands().for_each(|operand| self.note_use(operand, home));
        }
        by_block.iter_mut().for_each(|values| values.reverse());
        by_block
    }
}

fn schedule(
    function: &mut Function,
    block: &mut Block,
    values: &mut impl Iterator<Item = Vec<Value>>,
    manner: Manner,
) {
    let own = values.next().unwrap_or_default();
    for stmt in &mut block.stmts {
        stmt.op
            .blocks_mut()
            .into_iter()
            .for_each(|inner| schedule(function, inner, values, manner));
    }
    // The position of the first statement that could use each value.
    let mut ready = FxHashMap::default();
    for (position, stmt) in block.stmts.iter().enumerate() {
        ready.extend(stmt.results.iter().map(|&result| (result, position + 1)));
    }
    for &value in &own {
        let operands =
            function.node(value).operands().filter_map(|operand| ready.get(&operand).copied());
        ready.insert(value, operands.max().unwrap_or(0));
    }
    let mut by_readiness = own.clone();
    by_readiness.sort_by_key(|value| ready[value]);
    let mut upcoming = &by_readiness[..];

    let stmts = std::mem::take(&mut block.stmts);
    let waiting = own.into_iter().map(|value| (value, Step::Compute(value))).collect();
    let mut scheduler = Scheduler { function, waiting, manner, out: Vec::new() };
    let (mut loaded, mut sunk) = (FxHashSet::default(), Vec::new());
    let mut settle = |scheduler: &mut Scheduler, sunk: &mut Vec<Value>, position| {
        let count = upcoming.partition_point(|value| ready[value] <= position);
        sunk.extend(upcoming.split_off(..count).unwrap_or_default());
        scheduler.emit(&stmts, std::mem::take(sunk));
    };
    for (position, stmt) in stmts.iter().enumerate() {
        // Local buffers may share bytes, so they count as one.
        let memory =
            |buffer: Buffer| (scheduler.function[buffer].space != Space::Local).then_some(buffer);
        let is_boundary = match &stmt.op {
            Op::Load(access) | Op::LoadRun(access)
                if manner != Manner::Threads || memory(access.buffer).is_none() =>
            {
                loaded.insert(memory(access.buffer));
                scheduler
                    .waiting
                    .extend(stmt.results.iter().map(|&result| (result, Step::Load(position))));
                sunk.extend(&stmt.results);
                continue;
            }
            Op::Barrier(_) | Op::Fence(_) | Op::Atomic { .. } => true,
            op => {
                !op.blocks().is_empty()
                    || op.written_buffer().is_some_and(|buffer| loaded.contains(&memory(buffer)))
            }
        };
        if is_boundary {
            settle(&mut scheduler, &mut sunk, position);
            loaded.clear();
        } else if stmt
            .op
            .operands()
            .into_iter()
            .any(|operand| scheduler.waiting.contains_key(operand))
        {
            let is_prefetch = |of: &Stmt| matches!(of.op, Op::Prefetch { .. });
            let alike = stmts[position..]
                .iter()
                .filter(|next| is_prefetch(stmt) || !is_prefetch(next))
                .take(TOGETHER)
                .take_while(|next| {
                    std::mem::discriminant(&next.op) == std::mem::discriminant(&stmt.op)
                });
            let operands = alike
                .flat_map(|next| next.op.operands())
                .filter(|&operand| ready.get(operand).is_some_and(|&at| at <= position));
            scheduler.emit(&stmts, operands.copied().collect());
        }
        scheduler.out.push(stmt.clone());
    }
    settle(&mut scheduler, &mut sunk, stmts.len());
    block.stmts = scheduler.out;
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Compute(Value),
    /// The statement at this position.
    Load(usize),
}

struct Scheduler<'a> {
    function: &'a mut Function,
    waiting: FxHashMap<Value, Step>,
    manner: Manner,
    out: Vec<Stmt>,
}

impl Scheduler<'_> {
    fn inputs(&self, stmts: &[Stmt], step: Step) -> Vec<Step> {
        let waits = |operand: Value| self.waiting.get(&operand).copied();
        match step {
            Step::Compute(value) => {
                self.function.node(value).operands().filter_map(waits).collect()
            }
            Step::Load(position) => {
                stmts[position].op.operands().into_iter().copied().filter_map(waits).collect()
            }
        }
    }

    /// All that `roots` still wait for: each root's depth first, so that few values are live, and
    /// `most` roots in turn, so that the latencies of their chains overlap.
    fn order(&self, stmts: &[Stmt], roots: &[Step], most: usize) -> Vec<Step> {
        let (mut fresh, mut blocked) = (VecDeque::from(roots.to_vec()), Vec::new());
        let (mut order, mut done) = (Vec::new(), FxHashSet::default());
        let (mut chains, mut begun) = (VecDeque::<Vec<Step>>::new(), FxHashSet::default());
        loop {
            let next = fresh.pop_front_if(|_| chains.len() < most && blocked.len() < LOOKAHEAD);
            let Some(mut chain) = next.map(|root| vec![root]).or_else(|| chains.pop_front()) else {
                return order;
            };
            let is_finished = loop {
                let step = chain[chain.len() - 1];
                let inputs = self.inputs(stmts, step);
                match inputs.into_iter().find(|input| !done.contains(input)) {
                    Some(missing) if begun.insert(missing) => chain.push(missing),
                    // Another chain is at work on it, so this root adds no parallelism yet.
                    Some(_) => {
                        chain.iter().for_each(|step| _ = begun.remove(step));
                        blocked.push(chain[0]);
                        break false;
                    }
                    None => {
                        order.extend(chain.pop().filter(|&step| done.insert(step)));
                        let is_finished = chain.is_empty();
                        chains.extend(Some(chain).filter(|_| !is_finished));
                        break is_finished;
                    }
                }
            };
            if is_finished || chains.is_empty() {
                blocked.drain(..).rev().for_each(|root| fresh.push_front(root));
            }
        }
    }

    /// Summed over the steps, how many live values have no register.
    fn overflow(&self, stmts: &[Stmt], order: &[Step], registers: usize) -> usize {
        let mut last_uses = FxHashMap::default();
        for (time, &step) in order.iter().enumerate() {
            last_uses.extend(self.inputs(stmts, step).into_iter().map(|input| (input, time)));
        }
        let mut deaths = vec![0; order.len()];
        last_uses.into_values().for_each(|time| deaths[time] += 1);
        let live = deaths.into_iter().scan(0, |live, deaths| {
            *live = *live + 1 - deaths;
            Some(*live)
        });
        live.map(|live: usize| live.saturating_sub(registers)).sum()
    }

    /// With as many chains as fit in the registers.
    fn best_order(&self, stmts: &[Stmt], roots: &[Step]) -> Vec<Step> {
        let Manner::Vectors { registers } = self.manner else { return self.order(stmts, roots, 1) };
        let mut best = (usize::MAX, Vec::<Step>::new());
        let is_float = |step: &Step| matches!(*step, Step::Compute(value) if self.function.ty(value).is_float());
        for chains in [8, 4, 2, 1] {
            // A processor hides the short latencies of integers by itself.
            if chains == 1 && best.1.iter().any(is_float) {
                break;
            }
            let order = self.order(stmts, roots, chains);
            let overflow = self.overflow(stmts, &order, registers - SPARE_REGISTERS);
            if overflow < best.0 {
                best = (overflow, order);
            }
            if overflow == 0 || roots.len() == 1 {
                break;
            }
        }
        best.1
    }

    fn emit(&mut self, stmts: &[Stmt], wanted: Vec<Value>) {
        let mut roots =
            Vec::from_iter(wanted.iter().filter_map(|of| self.waiting.get(of).copied()));
        let inner: FxHashSet<_> = roots.iter().flat_map(|&step| self.inputs(stmts, step)).collect();
        roots.retain(|root| !inner.contains(root));
        for step in self.best_order(stmts, &roots) {
            match step {
                Step::Load(position) => {
                    self.out.push(stmts[position].clone());
                    stmts[position]
                        .results
                        .iter()
                        .for_each(|result| _ = self.waiting.remove(result));
                }
                Step::Compute(value) => {
                    self.waiting.remove(&value);
                    match self.out.last_mut() {
                        Some(Stmt { op: Op::Compute(values), .. }) => values.push(value),
                        _ => self.out.push(self.function.stmt(Op::Compute(vec![value]), &[])),
                    }
                }
            }
        }
    }
}

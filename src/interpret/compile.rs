//! From structured IR to register code. A pure value is computed at its first use, and reused to
//! the end of that block.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::code::*;
use super::race;
use crate::ir::*;

pub fn host(function: &Function, find_races: bool) -> Routine<'_> {
    let mut compiler = Compiler::new(function, find_races);
    for &scalar in &function.scalars {
        compiler.value(scalar);
    }
    compiler.slots.extend(&function.arrays);
    compiler.finish(&function.body)
}

struct Compiler<'a> {
    function: &'a Function,
    routine: Routine<'a>,
    site: Site,
    slots: IndexSet<Buffer, FxBuildHasher>,
    /// Constants and leaves, which are ready before the routine starts.
    preset: FxHashMap<Value, Register>,
    /// The pure values computed on every path to here.
    computed: IndexMap<Value, Register, FxBuildHasher>,
    find_races: bool,
    watched: FxHashSet<Buffer>,
    deciding_loads: FxHashSet<Value>,
}

impl<'a> Compiler<'a> {
    fn new(function: &'a Function, find_races: bool) -> Self {
        let routine = Routine {
            function,
            instructions: Vec::new(),
            sites: Vec::new(),
            registers: Vec::new(),
            bound: FxHashMap::default(),
            inputs: Vec::new(),
            leaves: Vec::new(),
            buffers: Vec::new(),
            yields: Vec::new(),
        };
        Compiler {
            function,
            routine,
            site: function.site,
            slots: IndexSet::default(),
            preset: FxHashMap::default(),
            computed: IndexMap::default(),
            find_races,
            watched: FxHashSet::default(),
            deciding_loads: FxHashSet::default(),
        }
    }

    fn finish(mut self, body: &'a Block) -> Routine<'a> {
        self.routine.yields = self.open_block(body);
        self.emit(Instruction::End);
        self.routine.buffers = self.slots.into_iter().collect();
        self.routine
    }

    fn emit(&mut self, instruction: Instruction<'a>) -> usize {
        self.routine.instructions.push(instruction);
        self.routine.sites.push(self.site);
        self.here() - 1
    }

    fn here(&self) -> usize {
        self.routine.instructions.len()
    }

    /// Points the jump at `from` to the next instruction.
    fn land(&mut self, from: usize) {
        let here = self.here();
        match &mut self.routine.instructions[from] {
            Instruction::Jump(target)
            | Instruction::JumpIf(_, _, target)
            | Instruction::LeaveLoop { exit: target, .. } => *target = here,
            _ => unreachable!("only jumps have targets"),
        }
    }

    fn register(&mut self, initial: Const) -> Register {
        self.routine.registers.push(initial);
        self.routine.registers.len() - 1
    }

    fn scratch(&mut self) -> Register {
        self.register(Const::bool(false))
    }

    fn bind(&mut self, value: Value) -> Register {
        let register = self.register(Const::zero(self.function.ty(value)));
        self.routine.bound.insert(value, register);
        register
    }

    fn bind_all(&mut self, values: &[Value]) -> Vec<Register> {
        values.iter().map(|&value| self.bind(value)).collect()
    }

    fn known(&self, value: Value) -> Option<Register> {
        let found = self.computed.get(&value).or_else(|| self.preset.get(&value));
        found.or_else(|| self.routine.bound.get(&value)).copied()
    }

    /// Keeps its own stack, since an unrolled computation is a very deep expression.
    fn value(&mut self, root: Value) -> Register {
        let mut pending = vec![root];
        while let Some(&value) = pending.last() {
            let mut operands = self.function.node(value).operands();
            if self.known(value).is_some() {
                pending.pop();
            } else if let Some(missing) = operands.find(|&operand| self.known(operand).is_none()) {
                pending.push(missing);
            } else {
                self.compute(value);
            }
        }
        self.known(root).expect("it was just computed")
    }

    fn values(&mut self, values: &[Value]) -> Vec<Register> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn compute(&mut self, value: Value) {
        let (node, ty) = (self.function.node(value), self.function.ty(value));
        let result = self.register(self.function.as_const(value).unwrap_or(Const::zero(ty)));
        let of = |operand| self.known(operand).expect("operands come first");
        let instruction = match node {
            Node::Bound => {
                self.routine.inputs.push(value);
                self.routine.bound.insert(value, result);
                return;
            }
            Node::Const(_) | Node::Leaf(_) => {
                if let Node::Leaf(leaf) = node {
                    self.routine.leaves.push((leaf, result));
                }
                self.preset.insert(value, result);
                return;
            }
            Node::Unary(op, a) => Instruction::Unary(result, op, of(a)),
            Node::Binary(op, a, b) => Instruction::Binary(result, op, of(a), of(b)),
            Node::Compare(op, a, b) => Instruction::Compare(result, op, of(a), of(b)),
            Node::Fma(a, b, c) => Instruction::Fma(result, [a, b, c].map(of)),
            Node::Select(c, a, b) => Instruction::Select(result, [c, a, b].map(of)),
            Node::Convert(a) => Instruction::Convert(result, ty, of(a)),
            Node::Bitcast(a) => Instruction::Bitcast(result, ty, of(a)),
            Node::AnyLane(_) | Node::ReadLane(..) | Node::LaneBits(_) | Node::Permute(..) => {
                unreachable!("{node:?} is not item form")
            }
        };
        self.emit(instruction);
        self.computed.insert(value, result);
    }

    /// Assigns all at once, so a target may also be a source.
    fn assign(&mut self, targets: &[Register], sources: &[Register]) {
        let overwritten: FxHashSet<_> = targets.iter().collect();
        let mut moves = Vec::new();
        for (&target, &source) in targets.iter().zip(sources).filter(|(to, from)| to != from) {
            if overwritten.contains(&source) {
                let saved = self.scratch();
                self.emit(Instruction::Move(saved, source));
                moves.push(Instruction::Move(target, saved));
            } else {
                moves.push(Instruction::Move(target, source));
            }
        }
        for instruction in moves {
            self.emit(instruction);
        }
    }

    /// Forgets afterwards what `compile` computed.
    fn scoped(&mut self, compile: impl FnOnce(&mut Self)) {
        let (scope, site) = (self.computed.len(), self.site);
        compile(self);
        self.computed.truncate(scope);
        self.site = site;
    }

    /// Compiles code that runs only if `condition` is `truth`.
    fn when(&mut self, condition: Value, truth: bool, compile: impl FnOnce(&mut Self)) {
        if self.function.as_const(condition) == Some(Const::bool(truth)) {
            return compile(self);
        }
        let condition = self.value(condition);
        let skip = self.emit(Instruction::JumpIf(condition, !truth, 0));
        self.scoped(compile);
        self.land(skip);
    }

    fn open_block(&mut self, block: &'a Block) -> Vec<Register> {
        block.stmts.iter().for_each(|stmt| self.stmt(stmt));
        self.values(&block.yields)
    }

    fn block(&mut self, block: &'a Block, targets: &[Register]) {
        self.scoped(|this| {
            let yields = this.open_block(block);
            this.assign(targets, &yields);
        });
    }

    fn slot(&mut self, buffer: Buffer) -> Slot {
        self.slots.insert_full(buffer).0
    }

    fn cell(&mut self, access: &Access, stmt: &Stmt) -> Cell {
        let watch = if !self.watched.contains(&access.buffer) {
            Watch::Nobody
        } else if stmt.results.iter().any(|result| self.deciding_loads.contains(result)) {
            Watch::WholeGroup
        } else {
            Watch::Item
        };
        let (slot, index) = (self.slot(access.buffer), self.value(access.index));
        Cell { slot, ty: access.ty, index, watch }
    }

    fn pieces(&mut self, message: &'a Message) -> Vec<Piece<'a>> {
        let piece = |part: &'a Part| match part {
            Part::Text(text) => Piece::Text(text),
            Part::Value(value) => Piece::Value(self.value(*value)),
        };
        message.iter().map(piece).collect()
    }

    fn stmt(&mut self, stmt: &'a Stmt) {
        self.site = stmt.site;
        let results = self.bind_all(&stmt.results);
        let effect = |this: &mut Self| {
            let instruction = this.effect(stmt, &results);
            this.emit(instruction);
        };
        match &stmt.op {
            Op::Require { .. } | Op::Compute(_) => {}
            Op::If(branch) => self.branch(branch, &results),
            Op::For(range) => self.for_loop(range, &results),
            Op::While(repeat) => self.while_loop(repeat, &results),
            Op::Check { ok, mask, .. } => {
                self.when(*mask, true, |this| this.when(*ok, false, effect));
            }
            Op::Print { mask, .. } => self.when(*mask, true, effect),
            op => match op.access() {
                Some(access) => self.when(access.mask, true, effect),
                None => effect(self),
            },
        }
    }

    fn effect(&mut self, stmt: &'a Stmt, results: &[Register]) -> Instruction<'a> {
        match &stmt.op {
            Op::Declare { buffer, fill } => {
                let (slot, data) = (self.slot(*buffer), &self.function[*buffer]);
                let fill = match fill {
                    Some(fill) => self.value(*fill),
                    None => self.scratch(),
                };
                match data.space {
                    Space::Local => Instruction::Meet(Meeting::Declare { slot, fill }),
                    _ => Instruction::Declare { slot, shape: self.values(&data.shape), fill },
                }
            }
            Op::Load(access) => Instruction::Load(results[0], self.cell(access, stmt)),
            Op::Store(access, value) => {
                Instruction::Store(self.cell(access, stmt), self.value(*value))
            }
            Op::Atomic { op, access, operands } => {
                let result = results.first().copied().unwrap_or_else(|| self.scratch());
                let mut given = self.values(operands);
                given.resize(2, result);
                Instruction::Atomic(result, *op, self.cell(access, stmt), [given[0], given[1]])
            }
            Op::Check { failure, .. } => {
                Instruction::Fail(failure.status, self.pieces(&failure.message))
            }
            Op::Print { message, .. } => Instruction::Print(self.pieces(message)),
            Op::Fence(scope) => Instruction::Fence(*scope),
            Op::Barrier(level) => Instruction::Meet(Meeting::Barrier(*level)),
            Op::Shuffle { value, lane } => {
                let (value, lane) = (self.value(*value), self.value(*lane));
                Instruction::Meet(Meeting::Shuffle { result: results[0], value, lane })
            }
            Op::Ballot(vote) => {
                Instruction::Meet(Meeting::Ballot { result: results[0], vote: self.value(*vote) })
            }
            Op::SubgroupFirst(value) => {
                Instruction::Meet(Meeting::First { result: results[0], value: self.value(*value) })
            }
            Op::Launch(launch) => Instruction::Launch(Box::new(self.kernel(launch))),
            Op::Call { callee, scalars, arrays } => Instruction::Call {
                callee: *callee,
                scalars: self.values(scalars),
                arrays: (arrays.iter())
                    .map(|array| (self.slot(array.buffer), self.value(array.byte_offset)))
                    .collect(),
            },
            op => unreachable!("{op:?} is not an effect of item form"),
        }
    }

    fn branch(&mut self, branch: &'a If, results: &[Register]) {
        let condition = self.value(branch.condition);
        let to_otherwise = self.emit(Instruction::JumpIf(condition, false, 0));
        self.block(&branch.then, results);
        let to_end = self.emit(Instruction::Jump(0));
        self.land(to_otherwise);
        self.block(&branch.otherwise, results);
        self.land(to_end);
    }

    fn start_loop(&mut self, params: &[Value], inits: &[Value]) -> Vec<Register> {
        let (inits, params) = (self.values(inits), self.bind_all(params));
        self.assign(&params, &inits);
        params
    }

    fn for_loop(&mut self, range: &'a For, results: &[Register]) {
        let [lo, hi, step] = [range.lo, range.hi, range.step].map(|bound| self.value(bound));
        let params = self.start_loop(&range.params, &range.inits);
        let index = self.bind(range.index);
        self.emit(Instruction::Move(index, lo));
        let top = self.emit(Instruction::LeaveLoop { index, hi, step, exit: 0 });
        let guard = range.guard.map(|at| self.emit(Instruction::JumpIf(params[at], false, 0)));
        self.block(&range.body, &params);
        self.emit(Instruction::Step { index, step });
        self.emit(Instruction::Jump(top));
        guard.into_iter().chain([top]).for_each(|exit| self.land(exit));
        self.assign(results, &params);
    }

    fn while_loop(&mut self, repeat: &'a While, results: &[Register]) {
        let params = self.start_loop(&repeat.params, &repeat.inits);
        self.scoped(|this| {
            let top = this.here();
            let head = this.open_block(&repeat.head);
            let exit = this.emit(Instruction::JumpIf(head[0], false, 0));
            this.block(&repeat.body, &params);
            this.emit(Instruction::Jump(top));
            this.land(exit);
            this.assign(results, &head[1..]);
        });
    }

    fn kernel(&mut self, launch: &'a Launch) -> Kernel<'a> {
        let function = self.function;
        let mut inner = Compiler::new(function, self.find_races);
        inner.site = self.site;
        if self.find_races {
            inner.watched = launch.body.written_buffers();
            inner.watched.retain(|&buffer| function[buffer].space != Space::Private);
            if launch.group.is_some() && !launch.whole_groups {
                inner.deciding_loads = race::deciding_loads(function, &launch.body);
            }
        }
        let routine = inner.finish(&launch.body);
        let outside = launch.body.captures(function).buffers;
        Kernel {
            launch,
            range: self.values(&launch.range),
            inputs: self.values(&routine.inputs),
            host_slots: (routine.buffers.iter())
                .map(|&buffer| outside.contains(&buffer).then(|| self.slot(buffer)))
                .collect(),
            has_fences: launch.body.any(&|op| matches!(op, Op::Fence(_))),
            routine,
        }
    }
}

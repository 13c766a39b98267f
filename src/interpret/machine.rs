//! Runs the instructions of one frame: host code, or one item.

use std::io::Write;

use super::code::*;
use super::memory::{Memory, View};
use super::race::{AccessKind, Conflict, Detector};
use super::{Cause, Stop, printed};
use crate::ir::*;

/// How many atomics an item may do before the others get a turn, in case it waits for them.
const ATOMICS_PER_TURN: u32 = 16;

/// How many bytes of a fresh array cost as much fuel as one instruction.
const BYTES_PER_FUEL: u64 = 8;

pub struct Machine<'a> {
    routines: &'a [Routine<'a>],
    pub memory: Memory,
    pub detector: Detector,
    pub fuel: u64,
    depth: u32,
    output: &'a mut dyn Write,
}

pub struct Frame<'a> {
    pub routine: &'a Routine<'a>,
    /// The instruction that runs next.
    pub next: usize,
    pub registers: Vec<Const>,
    pub views: Vec<View>,
    /// An item's local linear index.
    pub local: usize,
}

/// Why a frame is not running.
#[derive(Clone, Copy)]
pub enum Pause {
    /// It can go on.
    Ready,
    Waiting(Meeting),
    Ended,
}

/// Why a frame cannot go on. Only the launch knows enough to describe a conflict.
pub enum Fault {
    Stop(Stop),
    Conflict(Slot, Conflict),
}

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Fault {
        Fault::Stop(stop)
    }
}

impl<'a> Frame<'a> {
    pub fn new(routine: &'a Routine<'a>, views: Vec<View>) -> Self {
        Frame { routine, next: 0, registers: routine.registers.clone(), views, local: 0 }
    }

    pub fn set_inputs(&mut self, inputs: &[Const]) {
        for (value, &given) in self.routine.inputs.iter().zip(inputs) {
            self.registers[self.routine.bound[value]] = given;
        }
    }

    pub fn read(&self, registers: &[Register]) -> Vec<Const> {
        registers.iter().map(|&register| self.registers[register]).collect()
    }

    /// The site of the instruction that started last.
    pub fn site(&self) -> Site {
        self.routine.sites[self.next - 1]
    }

    pub fn failure(&self, status: Status, message: String) -> Stop {
        Stop::failure(self.routine.function, self.site(), status, message)
    }

    pub fn buffer(&self, slot: Slot) -> &'a BufferData {
        &self.routine.function[self.routine.buffers[slot]]
    }

    /// The present value of an expression that has no register.
    pub fn evaluate(&self, value: Value) -> Option<Const> {
        let bound = |value| Some(self.registers[*self.routine.bound.get(&value)?]);
        eval::expression(self.routine.function, value, &bound)
    }

    fn text(&self, pieces: &[Piece]) -> String {
        let text = |piece: &Piece| match *piece {
            Piece::Text(text) => text.to_owned(),
            Piece::Value(register) => printed(self.registers[register]),
        };
        pieces.iter().map(text).collect()
    }
}

impl<'a> Machine<'a> {
    pub fn new(routines: &'a [Routine<'a>], fuel: u64, output: &'a mut dyn Write) -> Self {
        let (memory, detector) = Default::default();
        Machine { routines, memory, detector, fuel, depth: 1, output }
    }

    pub fn host_frame(&mut self, routine: &'a Routine<'a>, arrays: &[View]) -> Frame<'a> {
        let mut views = arrays.to_vec();
        for &buffer in &routine.buffers[arrays.len()..] {
            views.push(self.memory.add(match &routine.function[buffer].space {
                Space::Table(contents) => contents.to_vec(),
                _ => Vec::new(),
            }));
        }
        Frame::new(routine, views)
    }

    pub fn run_host(
        &mut self,
        frame: &mut Frame<'a>,
        scalars: &[Const],
    ) -> Result<Vec<Const>, Stop> {
        frame.set_inputs(scalars);
        frame.next = 0;
        loop {
            match self.resume(frame) {
                Ok(Pause::Ended) => return Ok(frame.read(&frame.routine.yields)),
                Ok(Pause::Ready) => {}
                Ok(Pause::Waiting(_)) => {
                    let message = "only the items of a kernel can wait for each other";
                    return Err(frame.failure(Status::Assertion, message.to_owned()));
                }
                Err(Fault::Stop(stop)) => return Err(stop),
                Err(Fault::Conflict(..)) => unreachable!("host accesses are not watched"),
            }
        }
    }

    pub fn resume(&mut self, frame: &mut Frame<'a>) -> Result<Pause, Fault> {
        let instructions = frame.routine.instructions.as_slice();
        let mut atomics = 0;
        loop {
            frame.next += 1;
            self.burn(frame, 1)?;
            let at = frame.registers.as_mut_slice();
            match instructions[frame.next - 1] {
                Instruction::Move(to, a) => at[to] = at[a],
                Instruction::Unary(to, op, a) => at[to] = eval::unary(op, at[a]),
                Instruction::Binary(to, op, a, b) => at[to] = eval::binary(op, at[a], at[b]),
                Instruction::Compare(to, op, a, b) => {
                    at[to] = Const::bool(eval::compare(op, at[a], at[b]));
                }
                Instruction::Fma(to, [a, b, c]) => at[to] = eval::fma(at[a], at[b], at[c]),
                Instruction::Select(to, [c, a, b]) => {
                    at[to] = at[if at[c].as_bool() { a } else { b }]
                }
                Instruction::Convert(to, ty, a) => at[to] = eval::convert(at[a], ty),
                Instruction::Bitcast(to, ty, a) => at[to] = Const::from_bits(ty, at[a].bits()),
                Instruction::Jump(target) => frame.next = target,
                Instruction::JumpIf(condition, truth, target) => {
                    if at[condition].as_bool() == truth {
                        frame.next = target;
                    }
                }
                Instruction::LeaveLoop { index, hi, step, exit } => {
                    if (at[hi].as_int() - at[index].as_int()) * at[step].as_int().signum() <= 0 {
                        frame.next = exit;
                    }
                }
                Instruction::Step { index, step } => {
                    let (ty, next) = (at[index].ty(), at[index].as_int() + at[step].as_int());
                    at[index] = Const::int(ty, next.clamp(ty.limits().0, ty.limits().1));
                }
                Instruction::Declare { slot, ref shape, fill } => {
                    self.declare(frame, slot, &frame.read(shape), fill)?;
                }
                Instruction::Load(to, cell) => {
                    let place = self.locate(frame, cell)?;
                    self.watch(frame, cell, place, AccessKind::Load, false)?;
                    frame.registers[to] = self.memory.load(place, cell.ty);
                }
                Instruction::Store(cell, value) => {
                    let (place, value) = (self.locate(frame, cell)?, frame.registers[value]);
                    if cell.watch != Watch::Nobody {
                        let changes = self.memory.load(place, cell.ty) != value;
                        self.watch(frame, cell, place, AccessKind::Store, changes)?;
                    }
                    self.memory.store(place, value);
                }
                Instruction::Atomic(to, op, cell, [a, b]) => {
                    let operands = [at[a], at[b]];
                    frame.registers[to] = self.atomic(frame, op, cell, operands)?;
                    atomics += 1;
                    if atomics == ATOMICS_PER_TURN {
                        return Ok(Pause::Ready);
                    }
                }
                Instruction::Fence(scope) => self.detector.fence(frame.local, scope),
                Instruction::Fail(status, ref message) => {
                    return Err(frame.failure(status, frame.text(message)).into());
                }
                Instruction::Print(ref message) => {
                    // Like compiled code, a run goes on when nobody reads its output.
                    let _ = writeln!(self.output, "{}", frame.text(message));
                }
                Instruction::Meet(meeting) => return Ok(Pause::Waiting(meeting)),
                Instruction::Launch(ref kernel) => self.launch(kernel, frame)?,
                Instruction::Call { callee, ref scalars, ref arrays } => {
                    self.call(frame, callee, scalars, arrays)?;
                }
                Instruction::End => return Ok(Pause::Ended),
            }
        }
    }

    fn burn(&mut self, frame: &Frame, fuel: u64) -> Result<(), Stop> {
        if fuel > self.fuel {
            return Err(Stop::new(frame.routine.function, frame.site(), Cause::OutOfFuel));
        }
        self.fuel -= fuel;
        Ok(())
    }

    pub fn declare(
        &mut self,
        frame: &Frame,
        slot: Slot,
        shape: &[Const],
        fill: Register,
    ) -> Result<(), Stop> {
        let data = frame.buffer(slot);
        let sizes = shape.iter().map(|size| size.bits());
        let bytes = sizes.fold(data.element.bytes(), u64::saturating_mul);
        self.burn(frame, bytes / BYTES_PER_FUEL)?;
        self.memory.renew(frame.views[slot], bytes, frame.registers[fill]).ok_or_else(|| {
            let message = format!("there is no memory for the {bytes} bytes of `{}`", data.name);
            frame.failure(Status::NoMemory, message)
        })
    }

    fn locate(&self, frame: &Frame, cell: Cell) -> Result<View, Stop> {
        let found = self.memory.cell(frame.views[cell.slot], cell.ty, frame.registers[cell.index]);
        found.ok_or_else(|| {
            let name = &frame.buffer(cell.slot).name;
            let message = format!("an access under @inbounds is out of bounds for `{name}`");
            frame.failure(Status::OutOfBounds, message)
        })
    }

    /// `changes` says whether a store gives the cell other bits.
    fn watch(
        &mut self,
        frame: &Frame,
        cell: Cell,
        place: View,
        kind: AccessKind,
        changes: bool,
    ) -> Result<(), Fault> {
        if cell.watch == Watch::Nobody {
            return Ok(());
        }
        let absent =
            (cell.watch == Watch::WholeGroup).then(|| self.detector.absent_items(frame.local));
        let history = &mut self.memory[place].history;
        for local in [frame.local].into_iter().chain(absent.into_iter().flatten()) {
            let event = self.detector.event(local, frame.site());
            (history.record(&self.detector, place.start, event, kind, changes))
                .map_err(|conflict| Fault::Conflict(cell.slot, conflict))?;
        }
        Ok(())
    }

    fn atomic(
        &mut self,
        frame: &Frame,
        op: AtomicOp,
        cell: Cell,
        operands: [Const; 2],
    ) -> Result<Const, Fault> {
        let place = self.locate(frame, cell)?;
        let old = self.memory.load(place, cell.ty);
        let writes = match op {
            AtomicOp::Load => false,
            AtomicOp::CompareExchange => old == operands[0],
            _ => true,
        };
        let kind = if writes { AccessKind::AtomicWrite } else { AccessKind::AtomicRead };
        self.watch(frame, cell, place, kind, false)?;
        if cell.watch != Watch::Nobody && self.detector.has_fences {
            let channel = self.memory[place].history.channel(place.start);
            self.detector.atomic(frame.local, channel, op != AtomicOp::Store, writes);
        }
        self.memory.store(place, eval::atomic(op, old, &operands));
        Ok(old)
    }

    fn call(
        &mut self,
        caller: &Frame,
        callee: FunctionId,
        scalars: &[Register],
        arrays: &[(Slot, Register)],
    ) -> Result<(), Stop> {
        if self.depth == CALL_DEPTH_LIMIT {
            let message = format!("pipelines call each other more than {CALL_DEPTH_LIMIT} deep");
            return Err(caller.failure(Status::NoMemory, message));
        }
        let views: Vec<_> = (arrays.iter())
            .map(|&(slot, offset)| {
                caller.views[slot].skip(caller.registers[offset].bits() as usize)
            })
            .collect();
        let height = self.memory.height();
        let mut frame = self.host_frame(&self.routines[callee.0], &views);
        self.depth += 1;
        self.run_host(&mut frame, &caller.read(scalars))?;
        self.depth -= 1;
        self.memory.drop_to(height);
        Ok(())
    }
}

//! The linear register code that the interpreter runs.

use rustc_hash::FxHashMap;

use crate::ir::*;

/// A position in a frame's registers.
pub type Register = usize;

/// A position in a frame's arrays.
pub type Slot = usize;

/// The host code of a function, or the body of a kernel.
pub struct Routine<'a> {
    pub function: &'a Function,
    pub instructions: Vec<Instruction<'a>>,
    /// Where each instruction comes from.
    pub sites: Vec<Site>,
    /// What the registers start as. Those of constants never change.
    pub registers: Vec<Const>,
    /// The register of each bound value.
    pub bound: FxHashMap<Value, Register>,
    /// Bound values that the caller or the host gives.
    pub inputs: Vec<Value>,
    pub leaves: Vec<(Leaf, Register)>,
    /// The buffer of each slot.
    pub buffers: Vec<Buffer>,
    pub yields: Vec<Register>,
}

pub struct Kernel<'a> {
    pub launch: &'a Launch,
    pub routine: Routine<'a>,
    /// The host's registers for the range, and for the routine's inputs.
    pub range: Vec<Register>,
    pub inputs: Vec<Register>,
    /// For each slot, the host's slot, unless the kernel declares the array.
    pub host_slots: Vec<Option<Slot>>,
    pub has_fences: bool,
}

/// The first register of an instruction that computes something takes the result.
pub enum Instruction<'a> {
    Move(Register, Register),
    Unary(Register, UnaryOp, Register),
    Binary(Register, BinaryOp, Register, Register),
    Compare(Register, CompareOp, Register, Register),
    Fma(Register, [Register; 3]),
    Select(Register, [Register; 3]),
    Convert(Register, Type, Register),
    Bitcast(Register, Type, Register),
    Jump(usize),
    /// Jumps if the register holds this truth value.
    JumpIf(Register, bool, usize),
    /// Jumps to `exit` once `index` has reached `hi`.
    LeaveLoop {
        index: Register,
        hi: Register,
        step: Register,
        exit: usize,
    },
    /// Adds `step` to `index`, without wrapping.
    Step {
        index: Register,
        step: Register,
    },
    /// Renews a private array or a temporary.
    Declare {
        slot: Slot,
        shape: Vec<Register>,
        fill: Register,
    },
    Load(Register, Cell),
    Store(Cell, Register),
    Atomic(Register, AtomicOp, Cell, [Register; 2]),
    Fence(Scope),
    Fail(Status, Vec<Piece<'a>>),
    Print(Vec<Piece<'a>>),
    Meet(Meeting),
    Launch(Box<Kernel<'a>>),
    Call {
        callee: FunctionId,
        scalars: Vec<Register>,
        arrays: Vec<(Slot, Register)>,
    },
    End,
}

/// What several items do together, once all have arrived.
#[derive(Clone, Copy)]
pub enum Meeting {
    Barrier(Level),
    /// Renews a local array. Unlike a barrier, it orders no accesses.
    Declare {
        slot: Slot,
        fill: Register,
    },
    Shuffle {
        result: Register,
        value: Register,
        lane: Register,
    },
    Ballot {
        result: Register,
        vote: Register,
    },
    First {
        result: Register,
        value: Register,
    },
}

impl Meeting {
    pub fn level(self) -> Level {
        match self {
            Meeting::Barrier(level) => level,
            Meeting::Declare { .. } => Level::Group,
            _ => Level::Subgroup,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub slot: Slot,
    pub ty: Type,
    pub index: Register,
    pub watch: Watch,
}

/// Whom the race detector charges with an access.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watch {
    /// No other item can write the cell.
    Nobody,
    Item,
    /// The items outside the range too: the load decides uniform control flow.
    WholeGroup,
}

pub enum Piece<'a> {
    Text(&'a str),
    Value(Register),
}

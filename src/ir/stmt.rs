//! Statements: effects and control flow.

use super::{Buffer, Dispatch, FunctionId, Site, Type, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub stmts: Vec<Stmt>,
    /// What the block hands to the statement that holds it.
    pub yields: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub op: Op,
    /// Bound values, visible in the rest of the block.
    pub results: Vec<Value>,
    pub site: Site,
}

/// A statement with a `mask` does nothing where that `Bool` is false, and its result there is
/// unspecified. The front end's masks are all true.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// Makes a fresh local, private or temporary array, which lives to the end of the block at
    /// most. Without `fill`, nobody sees its first contents. Worker form has none.
    Declare {
        buffer: Buffer,
        fill: Option<Value>,
    },
    /// One result. If the access is consecutive that may be a `U32`, which holds several cells.
    Load(Access),
    Store(Access, Value),
    /// Relaxed. One result, the old value, except for [`AtomicOp::Store`].
    Atomic {
        op: AtomicOp,
        access: Access,
        operands: Vec<Value>,
    },
    /// Ends the launch and the call if `ok` is false.
    Check {
        ok: Value,
        mask: Value,
        failure: Failure,
    },
    /// One line on standard output.
    Print {
        message: Message,
        mask: Value,
    },
    /// In worker form `Group` is the whole GPU block and `Subgroup` the warp; a CPU needs neither.
    Barrier(Level),
    Fence(Scope),
    /// The result is `value` of the subgroup's item `lane`, an `I64`; one's own if there is no
    /// such item or it is out of range. In worker form, on a GPU only, `lane` is in `0..32`.
    Shuffle {
        value: Value,
        lane: Value,
    },
    /// The result, a `U32`, has a bit for each item of the subgroup that is in range and votes
    /// true. In worker form, on a GPU only.
    Ballot(Value),
    /// Item form. The result is the value of the subgroup's first item in range.
    SubgroupFirst(Value),
    /// Asks the uniformity check that control flow here, or else `value`, be uniform at `level`.
    /// `what` names the construct that needs it. Does nothing when run.
    Require {
        level: Level,
        value: Option<Value>,
        what: String,
    },
    /// The results are what the side taken yields.
    If(If),
    For(For),
    While(While),
    /// Host code only.
    Launch(Launch),
    /// Host code only, and only for recursion: other calls of pipelines are inlined. More than
    /// [`CALL_DEPTH_LIMIT`] deep is a [`Status::NoMemory`].
    Call {
        callee: FunctionId,
        scalars: Vec<Value>,
        arrays: Vec<ArrayArgument>,
    },
    /// Host code only: a launch in worker form.
    Dispatch(Dispatch),
    /// Worker form, GPU: loads the adjacent cells that start at the access, which is aligned to
    /// their total size. The results have one type; a wide one holds several cells, the first lowest.
    LoadRun(Access),
    /// The matching store.
    StoreRun(Access, Vec<Value>),
    /// Worker form, x86: a consecutive store of all lanes, which goes past the cache if the uniform
    /// `when` holds. Its address is then a multiple of [`STREAM_ALIGNMENT`], and no fence orders it.
    Stream {
        access: Access,
        value: Value,
        when: Value,
    },
    /// Worker form, CPU: a hint that the cell will soon be used. It may be outside the buffer.
    Prefetch {
        access: Access,
        write: bool,
    },
    /// Computes pure values here rather than at their first use.
    Compute(Vec<Value>),
}

pub const STREAM_ALIGNMENT: u64 = 16;

/// How deep calls of recursive pipelines may nest, the outermost included.
pub const CALL_DEPTH_LIMIT: u32 = 64;

/// The cell of type `ty` at `index * ty.bytes()` bytes into `buffer`. The fields of a struct are
/// aligned to their size, so each has such an index. A cell is always accessed with one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub buffer: Buffer,
    pub ty: Type,
    /// An `I64`; in worker form it may also be an `I32` or a `U32`.
    pub index: Value,
    pub mask: Value,
    /// Worker form, CPU: `index` is the same in all lanes, and lane `k` accesses cell `index + k`.
    pub consecutive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    /// No operands.
    Load,
    Store,
    Add,
    Sub,
    Min,
    Max,
    And,
    Or,
    Xor,
    Exchange,
    /// The operands are the expected value, compared by its bits, and the new one.
    CompareExchange,
}

/// A set of items. As a uniformity, a value is the same for all of them; a greater level says less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Level {
    Group,
    Subgroup,
    Item,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Group,
    Device,
}

/// What a C function returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    Ok = 0,
    BadArgument = 1,
    Overlap = 2,
    OutOfBounds = 3,
    Arithmetic = 4,
    Assertion = 5,
    NoMemory = 6,
    Device = 7,
}

/// Reported as `file.k:line:column: message`, at the user's span of the statement's site.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub status: Status,
    pub message: Message,
}

pub type Message = Vec<Part>;

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    /// Integers in decimal, `true` or `false`, `F64` as C's `%.17g`, other floats as `%.9g`, and
    /// every NaN as `nan`.
    Value(Value),
}

#[derive(Clone, Debug, PartialEq)]
pub struct If {
    pub condition: Value,
    pub then: Block,
    pub otherwise: Block,
    /// Set by versioning: `otherwise` is the general path of `then`, and is seldom taken.
    pub versioned: bool,
}

/// Runs `body` for `index = lo, lo + step, ...` while `index < hi`, or `index > hi` for a negative
/// step, which is never zero. The index does not wrap. `params` start as `inits` and then take
/// what `body` yields; the results are their last values.
#[derive(Clone, Debug, PartialEq)]
pub struct For {
    /// An `I64`, as are the bounds; in worker form they may all be `I32`.
    pub index: Value,
    pub lo: Value,
    pub hi: Value,
    pub step: Value,
    pub params: Vec<Value>,
    pub inits: Vec<Value>,
    /// The position in `params` of a `Bool` that must also be true for a round to start.
    pub guard: Option<usize>,
    pub body: Block,
}

impl For {
    /// A loop that carries nothing.
    pub fn counting(index: Value, [lo, hi, step]: [Value; 3], body: Block) -> For {
        For { index, lo, hi, step, params: Vec::new(), inits: Vec::new(), guard: None, body }
    }
}

/// Each round runs `head`, which yields a condition and then the results. If the condition is
/// true, `body` runs, sees the values of `head`, and yields the next `params`.
#[derive(Clone, Debug, PartialEq)]
pub struct While {
    pub params: Vec<Value>,
    pub inits: Vec<Value>,
    pub head: Block,
    pub body: Block,
}

impl While {
    pub fn condition(&self) -> Value {
        self.head.yields[0]
    }

    pub fn exits(&self) -> &[Value] {
        &self.head.yields[1..]
    }
}

/// Runs `body` once for each item of `range`.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub name: String,
    /// In items. Earlier checks keep each dimension, and their product, in `0..=RANGE_LIMIT`.
    pub range: Vec<Value>,
    /// The stated group shape.
    pub group: Option<Vec<u32>>,
    /// Whether every dimension of the range is known to be a multiple of the group's.
    pub whole_groups: bool,
    pub body: Block,
}

/// The most items in a launch, and the most bytes in an array.
pub const RANGE_LIMIT: i64 = 1 << 62;

/// The part of `buffer` from `byte_offset` on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ArrayArgument {
    pub buffer: Buffer,
    pub byte_offset: Value,
}

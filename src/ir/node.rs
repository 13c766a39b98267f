//! Pure values. [`super::eval`] defines what each operation computes.

use super::{Buffer, Const};

/// A handle to a node of a [`super::Function`]. Operands are always older than their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub(super) u32);

impl Value {
    /// For dense tables: below [`super::Function::value_count`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Const(Const),
    /// Defined by a statement, by a loop, or as a parameter of the function. Never interned.
    Bound,
    Leaf(Leaf),
    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    Compare(CompareOp, Value, Value),
    /// `a * b + c`, rounded once.
    Fma(Value, Value, Value),
    /// The condition, the value if true, the value if false.
    Select(Value, Value, Value),
    /// The language's `T(x)`, to the node's type, which is not `Bool`.
    Convert(Value),
    /// Between types of one width.
    Bitcast(Value),
    /// Worker form: whether the `Bool` is true in any lane of a team in lockstep.
    AnyLane(Value),
    /// Worker form: a `U32` with bit `k` set if the `Bool` is true in lane `k`.
    LaneBits(Value),
    /// Worker form: what the given lane holds.
    ReadLane(Value, u8),
    /// Worker form: lane `k` takes lane `pattern[k]` of the first operand or, counting on from the
    /// number of lanes, of the second. On a GPU both operands are the same value.
    Permute(Value, Value, Pattern),
}

/// A handle to a list of lane numbers: see [`super::Function::pattern`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pattern(pub(super) u32);

/// What the enclosing launch or dispatch provides. All are `I64`, unless said otherwise.
/// Dimensions count from the slowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Leaf {
    GlobalIndex(u8),
    LocalIndex(u8),
    GroupIndex(u8),
    /// The local linear index divided by 32.
    SubgroupIndex,
    /// How many of the group's items are in range.
    PresentCount,
    /// How many of those come before this one in local order.
    PresentRank,
    /// A `Bool`: whether kernels run on a GPU. It guards the GPU's approximations, and picks among
    /// the library's schedules.
    OnGpu,
    /// A `Bool`, between the two forms: false for the items that only pad a group to a whole
    /// number of workers.
    InGroup,
    /// Between the two forms: which of its worker's items this is.
    Slot,
    /// Worker form: the thread or vector lane within its team.
    Lane,
    /// Worker form, GPU: the team within its block.
    Team,
    /// Worker form: the GPU block, or the first of the tasks that a CPU thread was handed.
    Task,
    /// Worker form, CPU: one past the last of those tasks.
    TaskEnd,
    /// Worker form, CPU: the bytes of the largest cache, or at most zero if that is not known.
    CacheBytes,
    /// Worker form, in kernels and host code: the address of a global buffer modulo 16.
    Misalignment(Buffer),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
    /// Logical on `Bool`, bitwise on integers.
    Not,
    Abs,
    Popcount,
    Clz,
    Ctz,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// Ties to even.
    Round,
    /// `F32`, within 2 ulp, by each target's hardware.
    Rsqrt,
    /// The same bits, for an operand that is NaN or at least the smallest normal number.
    RsqrtOfNormal,
    /// `F32`, and only where [`Leaf::OnGpu`] holds.
    Approximate(Approximation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Approximation {
    Exp2,
    Log2,
    Sin,
    Cos,
    Tanh,
    Sqrt,
    Rsqrt,
    Reciprocal,
}

/// Both operands and the result have one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// An integer divisor of zero counts as one; a separate check reports it.
    Div,
    /// Integers only, with the same rule. The standard library has the one for floats.
    Rem,
    And,
    Or,
    Xor,
    /// The count is taken modulo the width.
    Shl,
    Shr,
    Min,
    Max,
    MulHi,
    CopySign,
}

impl BinaryOp {
    pub fn commutes(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | And | Or | Xor | Min | Max | MulHi)
    }
}

/// Only `Ne` is true of a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompareOp {
    Eq,
    Ne,
    Lt,
    Le,
    /// `Lt` on the bits of integers, as if unsigned: `0 <= a < b` for a size `b`.
    Below,
}

impl Node {
    pub fn operands(self) -> impl Iterator<Item = Value> {
        let mut operands = [None; 3];
        let mut slots = operands.iter_mut();
        self.map(|operand| *slots.next().expect("at most three operands").insert(operand));
        operands.into_iter().flatten()
    }

    /// The same operation on other operands.
    pub fn map(self, mut new: impl FnMut(Value) -> Value) -> Node {
        match self {
            Node::Const(_) | Node::Bound | Node::Leaf(_) => self,
            Node::Unary(op, a) => Node::Unary(op, new(a)),
            Node::Binary(op, a, b) => Node::Binary(op, new(a), new(b)),
            Node::Compare(op, a, b) => Node::Compare(op, new(a), new(b)),
            Node::Fma(a, b, c) => Node::Fma(new(a), new(b), new(c)),
            Node::Select(c, a, b) => Node::Select(new(c), new(a), new(b)),
            Node::Convert(a) => Node::Convert(new(a)),
            Node::Bitcast(a) => Node::Bitcast(new(a)),
            Node::AnyLane(a) => Node::AnyLane(new(a)),
            Node::LaneBits(a) => Node::LaneBits(new(a)),
            Node::ReadLane(a, lane) => Node::ReadLane(new(a), lane),
            Node::Permute(a, b, pattern) => Node::Permute(new(a), new(b), pattern),
        }
    }

    /// Whether the node reads other lanes, so that all of them must compute it together.
    pub fn crosses_lanes(self) -> bool {
        matches!(
            self,
            Node::AnyLane(_) | Node::LaneBits(_) | Node::ReadLane(..) | Node::Permute(..)
        )
    }
}

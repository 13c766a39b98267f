//! The one intermediate representation: structured statements over a graph of pure scalar values.
//!
//! - A [`Value`] is a node in its [`Function`]'s arena. Pure nodes are interned, never fail and
//!   belong to no block: they may be computed anywhere below the definitions of the bound values
//!   that they use. So equal expressions are one value, and unused ones cost nothing.
//! - A [`Stmt`] is an effect or a piece of control flow. There are no jumps: `break`, `continue`
//!   and `return` arrive as flags and `if`s.
//! - Structs, tuples, views, lambdas and calls of `fn`s are gone. Memory is [`Buffer`]s of cells.
//! - A function is host code. A kernel is the body of a [`Launch`] in it, and uses the host's
//!   values and buffers directly.
//!
//! The front end writes kernels in *item form*: the body of one item. The transformations end by
//! replacing each launch with a [`Dispatch`] in *worker form*, which says what one GPU thread or
//! one vector lane does.

mod ceil_div;
mod copy;
mod dispatch;
pub mod eval;
mod function;
mod node;
mod print;
mod program;
mod stmt;
mod types;
mod verify;
mod visit;

pub use copy::Copier;
pub use dispatch::*;
pub use function::*;
pub use node::*;
pub use program::*;
pub use stmt::*;
pub use types::*;
pub use verify::verify;
pub use visit::Captures;

/// The number of items in a subgroup, on every target.
pub const SUBGROUP_SIZE: u32 = 32;

//! Reasoning about indices. Sizes multiply indices here, so the forms are polynomials.

mod agreement;
mod bounds;
mod columns;
mod facts;
mod footprint;
mod polynomial;
#[cfg(test)]
mod tests;

pub use columns::{Columns, Owner};
pub use facts::Facts;
pub use footprint::{Mode, Touch, touches};
pub use polynomial::Polynomial;

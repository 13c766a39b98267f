//! Questions about the IR. Nothing here changes a statement.

pub mod facts;
pub mod floats;
pub mod interval;
pub mod layout;
pub mod linear;
pub mod liveness;
pub mod pressure;
mod prove;
pub mod samples;
pub mod sharing;
pub mod size;
pub mod strides;
pub mod uniformity;
pub mod work;

//! Kernel fusion: neighbouring launches become one where that is proved to change no result.
//!
//! It works on item form as the front end wrote it, in three passes:
//!
//! - [`merge`] joins launches that share no written cell between items, or between groups;
//! - [`placement`] moves temporaries into the items or groups that own their cells;
//! - [`stencil`] has a launch compute the cells that it reads, in place of the launch before.
//!
//! What `@fuse` demands is done first, so that no fusion chosen for gain gets in its way.

mod cluster;
mod demands;
mod fills;
mod frame;
mod host;
mod merge;
mod placement;
mod proof;
mod report;
mod stencil;
mod traits;

pub use demands::check_demands;
pub use fills::drop_unseen_temporary_fills;

use crate::analysis::layout;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::target::{PRIVATE_BYTES_LIMIT, Target};
use report::Report;

/// Beyond this, a GPU runs too few groups at once and a CPU misses its first cache.
const THRIFTY_LOCAL_BYTES: u64 = 32 << 10;

/// No later stage aligns arrays more strictly.
const WIDEST_ALIGNMENT: u64 = 128;

/// Fuses the launches of a function in item form, and says in `remarks` what it did.
pub fn fuse(function: &mut Function, target: &Target, remarks: &mut Vec<Diagnostic>) {
    let local_bytes = target.local_bytes_limit();
    let mut report = Report::default();
    drop_unseen_temporary_fills(function);
    if !function.fuse_demands.is_empty() {
        run(function, Policy::DEMAND, &mut report);
        placement::place_temporaries(
            function,
            Policy { local_bytes, ..Policy::DEMAND },
            &mut report,
        );
    }
    let local_bytes = local_bytes.min(THRIFTY_LOCAL_BYTES);
    run(function, Policy { motive: Motive::Gain, local_bytes }, &mut report);
    drop_unseen_temporary_fills(function);
    remarks.extend(report.into_remarks(function));
}

fn run(function: &mut Function, policy: Policy, report: &mut Report) {
    loop {
        merge::merge_launches(function, policy, report);
        placement::place_temporaries(function, policy, report);
        if !stencil::inline_producers(function, policy, report) {
            break;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Motive {
    /// Only launches of one `@fuse` pipeline fuse, whatever it costs.
    Demand,
    Gain,
}

#[derive(Clone, Copy)]
struct Policy {
    motive: Motive,
    /// Fusion adds no local memory to a group that would then hold more.
    local_bytes: u64,
}

impl Policy {
    /// With no local memory to spend, the launches that result are the same for every target.
    const DEMAND: Policy = Policy { motive: Motive::Demand, local_bytes: 0 };

    fn considers(self, function: &Function, first: Site, second: Site) -> bool {
        let holds_both =
            |demand| [first, second].iter().all(|&site| demands::holds(function, demand, site));
        self.motive == Motive::Gain || function.fuse_demands.iter().any(holds_both)
    }

    /// Whether a kernel's arrays in `space` fit.
    fn has_room(self, function: &Function, body: &Block, space: &Space) -> bool {
        let limit = if *space == Space::Local { self.local_bytes } else { PRIVATE_BYTES_LIMIT };
        layout::pack(function, body, space, WIDEST_ALIGNMENT).bytes <= limit
    }
}

//! How much local memory a group may hold, and how much private memory an item.

use std::cmp::Reverse;

use super::with_calls;
use crate::analysis::layout::{self, buffer_bytes};
use crate::diagnostic::{Code, Diagnostic, codes};
use crate::ir::{Function, Launch, Space};
use crate::target::{PRIVATE_BYTES_LIMIT, Target};

struct Limit {
    space: Space,
    bytes: u64,
    code: Code,
    memory: &'static str,
    holder: String,
}

pub fn check(function: &Function, launch: &Launch, target: &Target) -> Vec<Diagnostic> {
    let local = Limit {
        space: Space::Local,
        bytes: target.local_bytes_limit(),
        code: codes::TOO_MUCH_LOCAL_MEMORY,
        memory: "local",
        holder: match target {
            Target::Cpu(_) => "a group on a CPU".to_owned(),
            Target::Cuda { sm } => format!("a group on sm_{sm}"),
        },
    };
    let private = Limit {
        space: Space::Private,
        bytes: PRIVATE_BYTES_LIMIT,
        code: codes::TOO_MUCH_PRIVATE_MEMORY,
        memory: "private",
        holder: "an item".to_owned(),
    };
    [local, private].iter().filter_map(|limit| limit.check(function, launch)).collect()
}

impl Limit {
    fn check(&self, function: &Function, launch: &Launch) -> Option<Diagnostic> {
        /// How many arrays the error shows.
        const SHOWN: usize = 8;
        let layout = layout::pack(function, &launch.body, &self.space, 1);
        if layout.bytes <= self.bytes {
            return None;
        }
        let mut arrays: Vec<_> = layout.offsets.iter().map(|&(buffer, _)| buffer).collect();
        arrays.sort_by_key(|&buffer| Reverse(buffer_bytes(function, buffer)));
        let title = format!(
            "`{}` needs {} bytes of {} memory, but {} may hold {} ({} KiB)",
            launch.name,
            layout.bytes,
            self.memory,
            self.holder,
            self.bytes,
            self.bytes >> 10,
        );
        let mut error = Diagnostic::error(self.code, title);
        for &buffer in arrays.iter().take(SHOWN) {
            let (data, bytes) = (&function[buffer], buffer_bytes(function, buffer));
            let text = if function[data.site].library {
                format!("this uses {bytes} bytes")
            } else {
                format!("`{}` takes {bytes} bytes", data.name)
            };
            error = error.label(function.user_span(data.site), text);
        }
        if arrays.len() > SHOWN {
            error = error.note(format!("{} smaller arrays are not shown", arrays.len() - SHOWN));
        }
        if arrays.len() > 1 {
            error = error.note("arrays whose lives do not overlap already share their space");
        }
        let error = with_calls(error, function, function[arrays[0]].site);
        Some(error.help("make the arrays smaller, or keep the data in an array parameter"))
    }
}

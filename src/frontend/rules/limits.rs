//! How much local memory a group may hold, how much private memory an item, and how many
//! values a GPU may print at once.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::with_calls;
use crate::analysis::layout::{self, buffer_bytes};
use crate::diagnostic::{Code, Diagnostic, codes};
use crate::ir::{Function, Launch, Op, Part, Site, Space};
use crate::target::{GPU_PRINTED_VALUES_LIMIT, PRIVATE_BYTES_LIMIT, Target};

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
    let mut errors =
        Vec::from_iter([local, private].iter().filter_map(|limit| limit.check(function, launch)));
    if let Target::Cuda { .. } = target {
        launch.body.walk(&mut |stmt| errors.extend(long_print(function, &stmt.op, stmt.site)));
    }
    errors
}

fn long_print(function: &Function, op: &Op, site: Site) -> Option<Diagnostic> {
    let Op::Print { message, .. } = op else { return None };
    let count = message.iter().filter(|part| matches!(part, Part::Value(_))).count();
    (count > GPU_PRINTED_VALUES_LIMIT).then(|| {
        let title = format!("a GPU prints at most {GPU_PRINTED_VALUES_LIMIT} values in a line");
        Diagnostic::error(codes::TOO_MANY_PRINTED, title)
            .label(function.user_span(site), format!("this has {count}"))
            .help("share them among several `@print`s")
    })
}

impl Limit {
    fn check(&self, function: &Function, launch: &Launch) -> Option<Diagnostic> {
        /// How many arrays the error shows.
        const SHOWN: usize = 8;
        let layout = layout::pack(function, &launch.body, &self.space, 1);
        if layout.bytes <= self.bytes {
            return None;
        }
        // An array of structs has a buffer for each of their scalars.
        let mut arrays = IndexMap::<_, u64>::new();
        for &(buffer, _) in &layout.offsets {
            let data = &function[buffer];
            *arrays.entry((data.site, &data.name)).or_default() += buffer_bytes(function, buffer);
        }
        let mut arrays = Vec::from_iter(arrays);
        arrays.sort_by_key(|&(_, bytes)| Reverse(bytes));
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
        for &((site, name), bytes) in arrays.iter().take(SHOWN) {
            let text = if function[site].library {
                format!("this uses {bytes} bytes")
            } else {
                format!("`{name}` takes {bytes} bytes")
            };
            error = error.label(function.user_span(site), text);
        }
        if arrays.len() > SHOWN {
            error = error.note(format!("{} smaller arrays are not shown", arrays.len() - SHOWN));
        }
        if arrays.len() > 1 {
            error = error.note("arrays whose lives do not overlap already share their space");
        }
        let error = with_calls(error, function, arrays[0].0.0);
        Some(error.help("make the arrays smaller, or keep the data in an array parameter"))
    }
}

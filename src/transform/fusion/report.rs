//! What fusion did and why it did no more, for `--remarks` and for the error of `@fuse`.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::host;
use super::proof::Mode;
use crate::diagnostic::Diagnostic;
use crate::ir::*;

/// Why a launch does not fuse with those before it.
pub enum Obstacle {
    Dependence { buffer: Buffer, accesses: [(Site, Mode); 2], has_groups: bool },
    GroupShapes([Vec<u32>; 2]),
    Ranges,
    PartialGroups { kernel: String },
    HostCode { site: Site, why: &'static str },
    NoGain(&'static str),
}

pub struct Refusal {
    pub earlier: Site,
    pub obstacle: Obstacle,
    /// Why the later launch does not compute the cells itself, where that was considered.
    pub not_recomputed: Option<&'static str>,
}

/// What became of a temporary that left memory.
#[derive(Clone, Copy)]
pub enum Fate {
    Unread,
    Private,
    Local,
    Recomputed,
    Tiled,
}

/// A launch is known by its site. A fused one has that of its first part.
#[derive(Default)]
pub struct Report {
    parts: FxHashMap<Site, Vec<(String, Site)>>,
    /// By the later launch.
    pub refusals: FxHashMap<Site, Refusal>,
    fates: IndexMap<Buffer, Fate>,
}

impl Report {
    pub fn fused(&mut self, first: Site, first_name: &str, second: Site, second_name: &str) {
        let added =
            self.parts.remove(&second).unwrap_or_else(|| vec![(second_name.into(), second)]);
        self.parts.entry(first).or_insert_with(|| vec![(first_name.into(), first)]).extend(added);
        self.refusals.remove(&second);
    }

    pub fn refused(&mut self, earlier: Site, later: Site, obstacle: Obstacle) {
        self.refusals.insert(later, Refusal { earlier, obstacle, not_recomputed: None });
    }

    pub fn not_recomputed(&mut self, later: Site, why: &'static str) {
        self.refusals.entry(later).and_modify(|refusal| refusal.not_recomputed = Some(why));
    }

    pub fn placed(&mut self, temporary: Buffer, fate: Fate) {
        self.fates.entry(temporary).or_insert(fate);
    }

    pub fn into_remarks(self, function: &Function) -> Vec<Diagnostic> {
        let mut remarks = Vec::new();
        function.body.walk(&mut |stmt| {
            if matches!(stmt.op, Op::Launch(_)) {
                remarks.extend(self.refusals.get(&stmt.site).map(|refusal| {
                    let title = "this launch is not fused with the one before";
                    refusal
                        .explain(function, Diagnostic::remark(function.user_span(stmt.site), title))
                }));
                remarks
                    .extend(self.parts.get(&stmt.site).map(|parts| fusion_remark(function, parts)));
            }
        });
        let in_memory = host::temporaries(function);
        let gone = self.fates.iter().filter(|(buffer, _)| !in_memory.contains_key(*buffer));
        let gone = gone.map(|(buffer, fate)| (buffer, fate.describe()));
        for (&buffer, fate) in
            gone.chain(in_memory.iter().map(|(buffer, usage)| (buffer, why_in_memory(usage))))
        {
            let BufferData { name, site, .. } = &function[buffer];
            remarks.push(Diagnostic::remark(
                function.user_span(*site),
                format!("the temporary `{name}` {fate}"),
            ));
        }
        remarks
    }
}

fn fusion_remark(function: &Function, parts: &[(String, Site)]) -> Diagnostic {
    let names: Vec<_> = parts.iter().map(|(name, _)| format!("`{name}`")).collect();
    let title = format!("fused {} launches into one: {}", parts.len(), names.join(", "));
    Diagnostic::remark(function.user_span(parts[0].1), title)
}

fn why_in_memory(usage: &host::Usage) -> &'static str {
    if usage.by_host {
        "stays in memory: host code uses it"
    } else if usage.launches > 1 {
        "stays in memory: more than one launch uses it"
    } else if usage.outlives_loop && usage.is_input {
        "stays in memory: it may carry values from one round of a loop to the next"
    } else {
        "stays in memory: its indices do not give each item or group a few cells of its own"
    }
}

impl Fate {
    fn describe(self) -> &'static str {
        match self {
            Fate::Unread => "is dropped: nothing reads it",
            Fate::Private => "moved to registers",
            Fate::Local => "moved to local memory",
            Fate::Recomputed => "is recomputed where it is read",
            Fate::Tiled => "moved to a tile with a halo in local memory",
        }
    }
}

impl Refusal {
    /// Adds the places and the reason.
    pub fn explain(&self, function: &Function, diagnostic: Diagnostic) -> Diagnostic {
        let at = |site| function.user_span(site);
        let explained = match &self.obstacle {
            Obstacle::Dependence { buffer, accesses: [first, second], has_groups } => {
                let name = &function[*buffer].name;
                let other = if *has_groups { "group" } else { "item" };
                diagnostic
                    .label(at(first.0), format!("the earlier launch {} `{name}` here", verb(first.1)))
                    .label(at(second.0), format!("the later launch {} it here", verb(second.1)))
                    .note(format!("the indices do not show that the same {other} makes both accesses of a cell"))
            }
            Obstacle::GroupShapes(shapes) => {
                let [first, second] = shapes.each_ref().map(|shape| {
                    shape.iter().map(u32::to_string).collect::<Vec<_>>().join(", ")
                });
                diagnostic
                    .label(at(self.earlier), "the earlier launch")
                    .note(format!("the group shapes differ: `@workgroup({first})` and `@workgroup({second})`"))
            }
            Obstacle::Ranges => diagnostic
                .label(at(self.earlier), "the earlier launch")
                .note("both have groups, and their ranges may differ in more than one dimension"),
            Obstacle::PartialGroups { kernel } => diagnostic.label(at(self.earlier), "the earlier launch").note(format!(
                "the ranges may differ, and a larger one would add items to the last groups of `{kernel}`, whose items work together"
            )),
            Obstacle::HostCode { site, why } => {
                diagnostic.label(at(*site), "this must run between them").note(format!("the host code between them {why}"))
            }
            Obstacle::NoGain(why) => diagnostic.note(*why),
        };
        match self.not_recomputed {
            Some(why) => {
                explained.note(format!("the cells are not recomputed where they are read: {why}"))
            }
            None => explained,
        }
    }
}

fn verb(mode: Mode) -> &'static str {
    match mode {
        Mode::Read => "reads",
        Mode::Write => "writes",
        Mode::Accumulate(_) => "updates",
    }
}

//! The steps on a launch that both targets take.

use super::accumulators::keep_accumulators_private;
use super::barriers::remove_idle_barriers;
use super::counters::{count_while_loops, derive_counters};
use super::fills::{Fillers, drop_unseen_fills, expand_fills, renew_tiles_each_round};
use super::groups::{Grid, mask_absent_items};
use super::hoist::{hoist_checks, hoist_loads};
use super::item_checks::remove_checks_that_all_pass;
use super::registers::promote_private_arrays;
use super::remarks::remark_on_checks;
use super::simplify::{simplify, simplify_lanes, simplify_value};
use super::strided::split_strided_loops;
use super::unroll::{Unrolling, unroll};
use super::version::{Versions, version};
use super::windows::count_windows_from_zero;
use crate::analysis::facts::Facts;
use crate::analysis::interval::Interval;
use crate::analysis::layout::pack;
use crate::analysis::sharing::shared_loads;
use crate::analysis::work::Work;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::target::{BackendOptions, Target};

/// A launch on its way to becoming a dispatch.
pub struct Kernel<'a> {
    pub function: &'a mut Function,
    pub facts: &'a mut Facts,
    pub options: &'a BackendOptions,
    pub remarks: &'a mut Vec<Diagnostic>,
    /// With a simplified range and body.
    pub launch: Launch,
    pub site: Site,
    pub work: Work,
    /// An item's private arrays as they were written, whether or not they are now in registers.
    pub private_bytes: u64,
    /// See [`shared_loads`]. All zero if the group is stated.
    pub sharing: Vec<f64>,
}

/// How a target wants a kernel prepared.
#[derive(Clone, Copy)]
pub struct Preparation {
    /// Whether some workers have items that only pad the group.
    pub padded: bool,
    pub separate_threads: bool,
    /// Whether a worker has more than one item.
    pub has_several_items: bool,
    pub unrolling: Unrolling,
}

impl<'a> Kernel<'a> {
    pub fn new(
        function: &'a mut Function,
        facts: &'a mut Facts,
        launch: &Launch,
        site: Site,
        options: &'a BackendOptions,
        remarks: &'a mut Vec<Diagnostic>,
    ) -> Kernel<'a> {
        let mut kernel = Kernel {
            private_bytes: pack(function, &launch.body, &Space::Private, 1).bytes,
            function,
            facts,
            options,
            remarks,
            launch: launch.clone(),
            site,
            work: Work::default(),
            sharing: vec![0.0; launch.range.len() - 1],
        };
        if options.optimize {
            kernel.assume_range();
            let body = std::mem::take(&mut kernel.launch.body);
            kernel.launch.body = simplify(kernel.function, kernel.facts, body);
            kernel.improve_loops();
            if launch.group.is_none() && launch.range.len() > 1 {
                kernel.sharing = shared_loads(kernel.function, &kernel.launch);
            }
        }
        kernel.work = Work::of(kernel.function, &kernel.launch.body);
        kernel
    }

    /// Whether a team's workers are the lanes of a vector, which never take different paths.
    fn is_in_lockstep(&self) -> bool {
        matches!(self.options.target, Target::Cpu(_))
    }

    fn improve_loops(&mut self) {
        let lockstep = self.is_in_lockstep();
        self.on_loops(count_while_loops);
        self.on_loops(|function, _, body| derive_counters(function, body, lockstep));
        let body = std::mem::take(&mut self.launch.body);
        self.launch.body =
            self.improve(body, Unrolling { across_barriers: false, plain_rounds: 8 });
        self.on_loops(|function, _, body| hoist_checks(function, body));
        self.on_loops(|function, _, body| {
            let changed = keep_accumulators_private(function, body);
            if changed {
                promote_private_arrays(function, body);
            }
            changed
        });
        self.on_loops(|function, _, body| hoist_loads(function, body));
    }

    /// Runs `pass` if the body has a loop, and simplifies the body if the pass says that it changed.
    fn on_loops(&mut self, pass: impl FnOnce(&mut Function, &mut Facts, &mut Block) -> bool) {
        let Kernel { function, facts, launch: Launch { body, .. }, .. } = self;
        if body.any(&Op::is_loop) && pass(function, facts, body) {
            *body = simplify(function, facts, std::mem::take(body));
        }
    }

    fn assume_range(&mut self) {
        let Kernel { function, facts, launch, .. } = self;
        for (axis, items) in (0..).zip(&mut launch.range) {
            facts.bound(function, *items, Interval::new(0, RANGE_LIMIT.into()));
            *items = simplify_value(function, facts, *items);
            facts.bound(function, *items, Interval::new(0, RANGE_LIMIT.into()));
            let index = function.leaf(Leaf::GlobalIndex(axis));
            facts.assume_order(function, index, *items, 1);
            if let Some(group) = &launch.group {
                let local = function.leaf(Leaf::LocalIndex(axis));
                facts.bound(
                    function,
                    local,
                    Interval::new(0, i128::from(group[usize::from(axis)]) - 1),
                );
            }
        }
    }

    /// Unrolls, and keeps in registers the private arrays that unrolling leaves constant indices to.
    fn improve(&mut self, body: Block, unrolling: Unrolling) -> Block {
        let mut body = unroll(self.function, self.facts, body, unrolling);
        if promote_private_arrays(self.function, &mut body) {
            body = simplify(self.function, self.facts, body);
        }
        body
    }

    pub fn grid(&self, group: &[u32]) -> Grid {
        let whole_groups = self.launch.whole_groups && self.launch.group.is_some();
        Grid { range: self.launch.range.clone(), group: group.to_vec(), whole_groups }
    }

    /// Runs `inside` with the knowledge that `condition` is as given, and then forgets all it learnt.
    pub fn assuming<T>(
        &mut self,
        condition: Value,
        truth: bool,
        inside: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mark = self.facts.mark();
        // That a test failed says nothing of use.
        if truth {
            self.facts.assume(self.function, condition, true);
        }
        let result = inside(self);
        self.facts.rewind(mark);
        result
    }

    /// The body for all items of `grid`'s groups, with its fills explicit. The facts must include
    /// the grid's.
    pub fn versions(&mut self, grid: &Grid, how: Preparation) -> Versions {
        let body = self.for_whole_groups(grid, how);
        let versions = match self.options.optimize {
            true => {
                let mut body = simplify(self.function, self.facts, body);
                renew_tiles_each_round(self.function, self.facts, &mut body, grid);
                let mut versions = version(self.function, self.facts, body, grid, how.unrolling);
                for body in [&mut versions.fast, &mut versions.general] {
                    remove_checks_that_all_pass(self.function, body, &grid.group);
                }
                versions
            }
            false => Versions::single(self.function, body),
        };
        remark_on_checks(self.function, &versions.fast, self.remarks);
        self.map_versions(versions, |kernel, body, is_fast| {
            let mut body = kernel.with_fills(body, grid, how);
            if kernel.options.optimize
                && count_windows_from_zero(kernel.function, kernel.facts, &mut body)
            {
                body = simplify(kernel.function, kernel.facts, body);
            }
            if is_fast
                && kernel.options.optimize
                && (how.has_several_items || !how.separate_threads)
                && split_strided_loops(kernel.function, kernel.facts, &mut body)
            {
                body = simplify(kernel.function, kernel.facts, body);
                body = kernel.improve(body, how.unrolling);
            }
            body
        })
    }

    /// Applies `step` to each version, and tells it whether that is the fast one.
    pub fn map_versions(
        &mut self,
        versions: Versions,
        mut step: impl FnMut(&mut Self, Block, bool) -> Block,
    ) -> Versions {
        let Versions { test, fast, general } = versions;
        let fast = self.assuming(test, true, |kernel| step(kernel, fast, true));
        // A version that never runs skips the steps, so none of it may be left to mistake for code.
        let general = match self.function.is_true(test) {
            true => Block::default(),
            false => self.assuming(test, false, |kernel| step(kernel, general, false)),
        };
        Versions { test, fast, general }
    }

    fn for_whole_groups(&mut self, grid: &Grid, how: Preparation) -> Block {
        let function = &mut *self.function;
        let mut body = self.launch.body.clone();
        if !grid.whole_groups || how.padded {
            // An absent item may not have made the loads that such a value comes from.
            let [first, step] =
                [Leaf::PresentRank, Leaf::PresentCount].map(|leaf| function.leaf(leaf));
            let fillers = Fillers { first, step, mask: function.bool(true) };
            let is_loaded = |function: &Function, fill: Option<Value>| {
                fill.is_some_and(|fill| function.anchor(fill).is_some())
            };
            expand_fills(function, &mut body, fillers, &is_loaded);
        }
        let (mut body, in_range) = grid.expand_indices(function, &body);
        let in_group = if how.padded { function.leaf(Leaf::InGroup) } else { function.bool(true) };
        let present = function.and(in_group, in_range);
        if self.work.has_barriers || body.any(&|op| super::groups::gathers_the_group(function, op))
        {
            mask_absent_items(function, &mut body, present, how.separate_threads);
            return body;
        }
        function.site = self.site;
        Block::of(vec![function.when(present, body)])
    }

    fn with_fills(&mut self, mut body: Block, grid: &Grid, how: Preparation) -> Block {
        if !body.any(&|op| matches!(op, Op::Declare { .. })) {
            return body;
        }
        let function = &mut *self.function;
        if self.options.optimize {
            drop_unseen_fills(function, self.facts, &mut body, grid);
        }
        let mask = if how.padded { function.leaf(Leaf::InGroup) } else { function.bool(true) };
        let fillers = Fillers {
            first: grid.local_linear(function),
            step: function.int(grid.items().into()),
            mask,
        };
        expand_fills(function, &mut body, fillers, &|_, _| true);
        if !self.options.optimize {
            return Copier::default().block(function, &body);
        }
        let body = simplify(function, self.facts, body);
        self.improve(body, how.unrolling)
    }

    /// For code whose local arrays have not been given places yet.
    pub fn remove_idle_barriers(&mut self, body: &mut Block) {
        if self.options.optimize {
            remove_idle_barriers(self.function, body, &|_, _| false);
        }
    }

    /// Simplifies worker form, and learns the range of the lane.
    pub fn simplify_lanes(&mut self, body: Block, lanes: u32) -> Block {
        if !self.options.optimize {
            return body;
        }
        self.assume_lanes(lanes);
        simplify_lanes(self.function, self.facts, body, lanes, self.is_in_lockstep())
    }

    pub fn assume_lanes(&mut self, lanes: u32) {
        let lane = self.function.leaf(Leaf::Lane);
        self.facts.bound(self.function, lane, Interval::new(0, i128::from(lanes) - 1));
    }

    pub fn remark_on_tile(&mut self, tile: Buffer) {
        let BufferData { name, site, .. } = &self.function[tile];
        self.remark(*site, format!("`{name}` is kept in registers"));
    }

    pub fn remark(&mut self, site: Site, text: String) {
        self.remarks.push(Diagnostic::remark(self.function.user_span(site), text));
    }
}

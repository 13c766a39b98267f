//! A kernel's range, its group shape, and the sizes that it is called with.

use kcc::ir::Type;

use super::{Axis, Program, Spread, Writer};

/// About the most items in a call, which the interpreter has to run one by one.
const MOST_ITEMS: i64 = 2600;

const GROUP_SHAPES: [&[&[u32]]; 3] = [
    &[
        &[1],
        &[5],
        &[8],
        &[16],
        &[32],
        &[32],
        &[33],
        &[48],
        &[64],
        &[64],
        &[100],
        &[128],
        &[256],
        &[256],
        &[1024],
    ],
    &[
        &[4, 4],
        &[8, 8],
        &[8, 8],
        &[16, 16],
        &[3, 5],
        &[2, 32],
        &[4, 16],
        &[7, 9],
        &[32, 2],
        &[1, 64],
        &[8, 32],
        &[6, 1],
    ],
    &[&[2, 2, 2], &[4, 4, 4], &[2, 3, 5], &[1, 2, 16], &[2, 4, 8], &[2, 1, 32]],
];

#[derive(Clone, Copy, PartialEq)]
enum Range {
    /// No `@workgroup`.
    Plain,
    Items,
    /// `over groups`, and the extents count groups.
    Groups,
    /// `over groups` that cover the extents, with guards around the accesses.
    Cover,
}

impl Writer {
    pub(super) fn kernel(&mut self, name: String) -> Program {
        let rank = self.pick(&[1, 1, 1, 2, 2, 3]);
        let range = self.pick(&[
            Range::Plain,
            Range::Plain,
            Range::Items,
            Range::Items,
            Range::Groups,
            Range::Cover,
        ]);
        if range != Range::Plain {
            self.group = self.pick(GROUP_SHAPES[rank - 1]).to_vec();
        }
        self.whole_groups = matches!(range, Range::Groups | Range::Cover);
        self.wants_fault = self.chance(10);
        self.choose_palette();
        self.scope.depth = 1;
        self.scope.repeats = 1;
        let over = self.indices(range, rank);
        self.scalars();
        self.kernel_body();

        let shape: Vec<_> = self.group.iter().map(u32::to_string).collect();
        let attribute = if shape.is_empty() {
            String::new()
        } else {
            format!("@workgroup({})\n", shape.join(", "))
        };
        let params: String = self.params.iter().map(|param| format!("    {param},\n")).collect();
        let source =
            format!("{attribute}kernel {name}(\n{params}) over {over} {{\n{}}}\n", self.text);
        let sizes = [0, 1, 2].map(|call| self.sizes(range, rank, call));
        Program { name, source, calls: self.calls(sizes) }
    }

    /// Declares the indices and the array for `digest`, and returns what follows `over`.
    fn indices(&mut self, range: Range, rank: usize) -> String {
        let each = |text: &dyn Fn(usize) -> String| (0..rank).map(text).collect::<Vec<_>>();
        let group = self.group.clone();
        let mut extents = each(&|at| format!("n{at}"));
        // A short row of constant width gets a group shape of its own.
        if range == Range::Plain && rank > 1 && self.chance(35) {
            extents[rank - 1] = self.pick(&[1, 2, 3, 4, 5, 8, 16, 20, 32]).to_string();
        }
        let (sizes, groups) = match range {
            Range::Plain => (extents.clone(), Vec::new()),
            Range::Groups => (each(&|at| format!("(n{at} * {})", group[at])), extents.clone()),
            _ => (extents.clone(), each(&|at| format!("ceil_div(n{at}, {})", group[at]))),
        };
        self.params.push(format!("digests: u32[{}]", sizes.join(", ")));
        if range == Range::Groups {
            self.params.extend(each(&|at| format!("n{at}: i64")));
        }
        let declare = |this: &mut Self, stem: &str, kind: &str| {
            let names = each(&|at| format!("{stem}{at}"));
            let pattern =
                if rank == 1 { names[0].clone() } else { format!("({})", names.join(", ")) };
            this.line(format!("let {pattern} = @index({kind});"));
            names
        };
        for (index, size) in declare(self, "i", "global").into_iter().zip(sizes) {
            self.know(&index, Type::I64, Spread::Varying, false);
            self.inside.extend((range == Range::Cover).then(|| format!("{index} < {size}")));
            self.range.push(Axis { index, size, spread: Spread::Varying });
        }
        if range != Range::Plain {
            for (index, size) in declare(self, "g", "group").iter().zip(&groups) {
                self.know_axis(index, size, Spread::Uniform);
            }
            for (index, size) in declare(self, "l", "local").iter().zip(&group) {
                self.know_axis(index, size, Spread::Varying);
            }
            self.line("let l = @index(local, linear);");
            self.know_axis("l", self.group_size(), Spread::Varying);
            self.know("@index(lane)", Type::I64, Spread::Varying, false);
        }
        self.know("@index(global, linear)", Type::I64, Spread::Varying, false);
        for extent in extents.iter().filter(|extent| extent.starts_with('n')) {
            self.know(extent, Type::I64, Spread::Uniform, false);
        }
        if self.whole_groups {
            format!("groups({})", groups.join(", "))
        } else {
            format!("({})", extents.join(", "))
        }
    }

    fn scalars(&mut self) {
        self.params.push("pair: Pair".to_owned());
        self.know("pair.a", Type::I32, Spread::Uniform, false);
        for (name, ty) in [("k", Type::I64), ("s", self.any_type()), ("t", self.number_type())] {
            self.params.push(format!("{name}: {ty}"));
            self.know(name, ty, Spread::Uniform, false);
        }
    }

    fn kernel_body(&mut self) {
        self.line("var digest = u32(0);");
        let length = self.pick(&[1, 2, 3, 4, 7, 10]);
        self.statements(length);
        // Only a segment that is much of what follows it gets a version of its own.
        if length < 4 && self.can_meet() && self.chance(40) {
            self.segment();
        }
        // From here on items may leave, so they can no longer meet.
        self.scope.control = Spread::Varying;
        self.scope.may_return = true;
        // Only light kernels get many items for each worker.
        self.statements(if length < 4 { 0 } else { 3 });
        self.write_output();
        self.line(self.digest_store());
    }

    pub(super) fn digest_store(&self) -> String {
        let indices: Vec<_> = self.range.iter().map(|axis| &*axis.index).collect();
        let store = format!("digests[{}] = digest;", indices.join(", "));
        if self.inside.is_empty() {
            store
        } else {
            format!("if {} {{ {store} }}", self.inside.join(" && "))
        }
    }

    /// The first call has interior groups, the second is tiny, and the third fits its groups.
    fn sizes(&mut self, range: Range, rank: usize, call: usize) -> Vec<(String, i64)> {
        let chosen: [&[u32]; 3] = [&[1024], &[8, 64], &[2, 4, 32]];
        let group = if range == Range::Plain { chosen[rank - 1] } else { &self.group };
        let group: Vec<i64> = group.iter().map(|&size| size.into()).collect();
        let mut groups: Vec<_> =
            group.iter().map(|_| self.random.i64(if call == 0 { 3..6 } else { 1..3 })).collect();
        while groups.iter().chain(&group).product::<i64>() > MOST_ITEMS {
            *groups.iter_mut().max().expect("the rank is at least 1") -= 1;
        }
        let mut sizes = vec![("k".to_owned(), self.random.i64(0..6))];
        for (at, (count, size)) in groups.into_iter().zip(group).enumerate() {
            let extent = match call {
                1 if range == Range::Groups => self.pick(&[0, 1, 1, 1, 1]),
                _ if range == Range::Groups => count,
                0 => count * size - self.random.i64(0..size),
                1 => self.pick(&[0, 1, 1, 2, 3, 5, 7, 9]),
                _ if range == Range::Plain => size.min(self.pick(&[8, 16, 64, 256])),
                _ => count * size + self.pick(&[0, 0, 0, 1]),
            };
            sizes.push((format!("n{at}"), extent));
        }
        sizes
    }
}

//! What a whole group does together: barriers, collectives, and the classic loops over a tile.

use kcc::ir::Type;

use super::tiles::{Phase, Tile};
use super::{Spread, Writer, tidied};

const MOST_TILES: usize = 3;

impl Writer {
    pub(super) fn group_statement(&mut self) {
        let light = self.scope.repeats <= 3;
        match self.random.u32(..24) {
            0..4 if self.tiles.len() < MOST_TILES => self.declare_tile(),
            ..14 if self.tiles.is_empty() => self.declare_tile(),
            ..9 => self.exchange(),
            9..12 if light => self.with_tile(Self::network),
            9..14 => self.with_tile(Self::fill_by_forall),
            14 | 15 if light => self.group_collective(),
            16 => self.write_for_group(),
            17 => self.exchange_in_subgroup(),
            18 | 19 if light => self.rounds_over_tile(),
            22 | 23 => self.segment(),
            _ => self.subgroup_collective(),
        }
    }

    fn exchange(&mut self) {
        self.write_tile();
        self.barrier();
        if let Some(tile) = self.pick_if(&self.tiles.clone(), |tile| tile.phase == Phase::Read) {
            let load = self.read_from(&tile, tile.ty, Spread::Varying);
            self.bind(tile.ty, Spread::Varying, load);
        }
    }

    /// Lets `write` use a tile as it likes, between two barriers, through a flat view.
    fn with_tile(&mut self, write: fn(&mut Self, &str, &Tile)) {
        self.barrier();
        let at = self.random.usize(..self.tiles.len());
        self.tiles[at].phase = Phase::Busy;
        let tile = self.tiles[at].clone();
        let view = if tile.dimensions.len() == 1 {
            tile.name.clone()
        } else {
            format!("flat({})", tile.name)
        };
        write(self, &view, &tile);
        self.tiles[at].phase = Phase::Read;
        let cell = self.pick(&["l", "l", "0"]);
        self.bind(tile.ty, Spread::Varying, format!("{view}[{cell}]"));
    }

    /// A loop with a tile of its own. Some rounds may see what earlier ones left there.
    fn rounds_over_tile(&mut self) {
        let ([t, j, sum], ty) = (["tile", "j", "sum"].map(|of| self.name(of)), self.number_type());
        let (size, value) = (self.group_size(), self.value(ty));
        let guard =
            self.pick(&["true", "true", "true", "l > 0", "J != 1", "l != J"]).replace('J', &j);
        let other = self.pick(&["0", "(l + 1)", "(l ^ 1)", "(l / 2)"]);
        let (last, step) = (self.range[self.range.len() - 1].size.clone(), self.pick(&[1, 3]));
        self.line(format!("@localmem {t}: {ty}[{size}] = {ty}(2); var {sum} = {value};"));
        self.block(format!("for {j} in 0..min({last}, 5) step {step}"), |this| {
            let stored = format!("if {j} + l < {last} {{ {sum} }} else {{ {ty}({j}) }}");
            this.line(format!("if {guard} {{ {t}[l] = {stored}; }} @synchronize;"));
            this.line(format!("{sum} += {t}[{other} % {size}]; @synchronize;"));
        });
        self.know(&sum, ty, Spread::Varying, true);
    }

    /// Each item reads a run of cells, from a place that the group loads.
    pub(super) fn segment(&mut self) {
        let [starts, x, start, j, sum] = ["x", "x", "start", "j", "sum"].map(|of| self.name(of));
        let (ty, run) = (self.number_type(), self.pick(&[1, 4, 8]));
        let (groups, start_type) = (self.scope.axes[0].clone(), self.pick(&["i8", "u8"]));
        // Only a size that is not constant makes the optimiser expect the run to fit.
        let size = format!("({} + {})", self.range[0].size, self.group_size() * run + 60);
        self.params.push(format!("@const {starts}: {start_type}[{}]", groups.size));
        self.params.push(format!("@const {x}: {ty}[{size}]"));
        self.line(format!("let {start} = i64({starts}[{}]); var {sum} = {ty}(1);", groups.index));
        let at = format!("{start} + l * {run} + {j}");
        let upper = if self.fault() { "true".to_owned() } else { format!("{at} < {size}") };
        self.block(format!("for {j} in 0..{run}"), |this| {
            this.line(format!("if {at} >= 0 && {upper} {{ {sum} = {sum} * 3 + {x}[{at}]; }}"));
        });
        let value = tidied(ty, &sum);
        let (shape, own) = self.sizes_and_indices();
        let (out, inside) = (self.name("out"), [&self.inside[..], &["true".into()]].concat());
        self.params.push(format!("{out}: {ty}[{}]", shape.join(", ")));
        self.line(format!("if {} {{ {out}[{}] = {value}; }}", inside.join(" && "), own.join(", ")));
        self.know(&sum, ty, Spread::Varying, true);
    }

    fn fill_by_forall(&mut self, view: &str, tile: &Tile) {
        let (j, cells) = (self.name("j"), tile.cells());
        let (lo, hi) = self.pick(&[("0", ""), ("0", ""), ("1", ""), ("0", " - k"), ("k", " / 2")]);
        self.block(format!("forall {j} in {lo}..{cells}{hi}"), |this| {
            this.scope.control = Spread::Varying;
            this.know_axis(&j, cells, Spread::Varying);
            let value = this.value(tile.ty);
            this.line(format!("{view}[{j}] = {value};"));
        });
        self.line("@synchronize;");
    }

    /// A tree, a scan or a sorting network: a loop over strides with barriers in it.
    fn network(&mut self, t: &str, tile: &Tile) {
        let (s, size) = (self.name("stride"), self.group_size());
        let form = self.pick(&["A + B", "min(A, B)", "max(A, B)", "A - B"]);
        let combine = |a: &str, b: &str| form.replace('A', a).replace('B', b);
        let below = |index: &str| {
            if size.is_power_of_two() { String::new() } else { format!(" && {index} < {size}") }
        };
        let (own, above, partner) =
            (format!("{t}[l]"), format!("{t}[l + {s}]"), format!("{t}[l ^ {s}]"));
        let zero = format!("{}(0)", tile.ty);
        let (up, down) = ("*= 2", "/= 2");
        let (step, round) = match self.random.u32(..5) {
            0 => (
                down,
                format!(
                    "if l < {s}{} {{ {own} = {}; }}",
                    below(&format!("l + {s}")),
                    combine(&own, &above)
                ),
            ),
            1 => (
                up,
                format!(
                    "if l % (2 * {s}) == 0{} {{ {own} = {}; }}",
                    below(&format!("l + {s}")),
                    combine(&own, &above)
                ),
            ),
            2 => {
                let update = format!("if l >= {s} {{ {own} = {}; }}", combine("left", &own));
                (
                    up,
                    format!(
                        "let left = if l >= {s} {{ {t}[l - {s}] }} else {{ {zero} }}; @synchronize; {update}"
                    ),
                )
            }
            3 => {
                let swap = format!(
                    "let (a, b) = ({own}, {partner}); if (a > b) == ((l & (2 * {s})) == 0) {{ {own} = b; {partner} = a; }}"
                );
                (down, format!("if (l ^ {s}) > l{} {{ {swap} }}", below(&format!("(l ^ {s})"))))
            }
            _ => {
                let read = format!(
                    "let other = if true{} {{ {partner} }} else {{ {zero} }};",
                    below(&format!("(l ^ {s})"))
                );
                (
                    self.pick(&[up, down]),
                    format!("{read} @synchronize; {own} = {};", combine(&own, "other")),
                )
            }
        };
        let limit = if self.chance(25) { " && STRIDE != k" } else { "" }.replace("STRIDE", &s);
        let (first, test) = if step == up {
            (1, format!("< {size}"))
        } else {
            (size.next_power_of_two() / 2, "> 0".to_owned())
        };
        self.line(format!("@uniform {s} = {first};"));
        self.block(format!("while {s} {test}{limit}"), |this| {
            this.line(round);
            this.line(format!("@synchronize; {s} {step};"));
        });
    }

    fn exchange_in_subgroup(&mut self) {
        let (name, ty, mask) = (self.name("lanes"), self.number_type(), self.random.u32(1..32));
        let (size, fill, value) =
            (self.group_size().next_multiple_of(32), self.literal(ty), self.value(ty));
        self.line(format!("@localmem {name}: {ty}[{size}] = {fill};"));
        self.line(format!("{name}[l] = {value};"));
        self.line("@synchronize(subgroup);");
        self.bind(ty, Spread::Varying, format!("{name}[l ^ {mask}]"));
    }

    fn write_for_group(&mut self) {
        let (name, ty) = (self.name("per_group"), self.number_type());
        let groups = &self.scope.axes[..self.group.len()];
        let (indices, shape): (Vec<_>, Vec<_>) =
            groups.iter().map(|axis| (axis.index.clone(), axis.size.clone())).unzip();
        self.params.push(format!("{name}: {ty}[{}]", shape.join(", ")));
        let (leader, value) =
            (self.pick(&[0, 0, self.group_size() - 1]), tidied(ty, &self.value(ty)));
        self.line(format!("if l == {leader} {{ {name}[{}] = {value}; }}", indices.join(", ")));
    }

    /// A reduction or a vote of the `group` or the `subgroup`, and its type.
    fn reduction(&mut self, level: &str) -> (Type, String) {
        let ty = self.any_type();
        let name = self.pick(if ty == Type::Bool {
            &["any", "all"]
        } else {
            &["sum", "sum", "min", "max"][..]
        });
        (ty, format!("{level}_{name}({})", self.value(ty)))
    }

    fn group_collective(&mut self) {
        let ty = self.number_type();
        let value = self.value(ty);
        // The second is associative, but does not commute.
        let op = self.pick(&["|a, b| a + b", "|a, b| if b != 0 { b } else { a }"]);
        let (ty, spread, call) = match self.random.u32(..6) {
            0 => (ty, Spread::Uniform, format!("group_reduce({value}, {ty}(0), {op})")),
            1 => (ty, Spread::Varying, format!("group_scan({value}, {ty}(0), {op})")),
            2 => (ty, Spread::Varying, format!("group_scan_exclusive({value}, {ty}(0), {op})")),
            3 => {
                let from = self.random.u32(..if self.whole_groups { self.group_size() } else { 1 });
                (ty, Spread::Uniform, format!("group_broadcast({value}, {from})"))
            }
            _ => {
                let (ty, call) = self.reduction("group");
                (ty, Spread::Uniform, call)
            }
        };
        self.bind(ty, spread, call);
    }

    fn subgroup_collective(&mut self) {
        let ty = self.any_type();
        let (value, shuffle) =
            (self.value(ty), self.pick(&["shuffle", "shuffle_xor", "shuffle_up", "shuffle_down"]));
        let lane = if self.chance(60) {
            self.random.u32(..34).to_string()
        } else {
            self.index_below(40, Spread::Varying)
        };
        let (ty, call) = match self.random.u32(..8) {
            0 => (Type::U32, format!("ballot({})", self.condition(Spread::Varying, 1))),
            1 | 2 => self.reduction("subgroup"),
            3 => (
                Type::F32,
                format!("{shuffle}(Pair(i32({value}), {}), {lane}).b", self.value(Type::F32)),
            ),
            _ => (ty, format!("{shuffle}({value}, {lane})")),
        };
        if self.chance(25) {
            let (name, parity) = (self.name("v"), self.random.u32(..2));
            self.line(format!(
                "var {name}: {ty}; if @index(subgroup) % 2 == {parity} {{ {name} = {call}; }}"
            ));
            return self.know(&name, ty, Spread::Varying, true);
        }
        self.bind(ty, Spread::Varying, call);
    }
}

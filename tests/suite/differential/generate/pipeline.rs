//! Chains of launches, some of which may fuse and some of which must not.

use kcc::ir::Type;

use super::arrays::guarded_load;
use super::{Axis, Program, Spread, Writer, tidied};

/// An array of the pipeline's whole shape.
#[derive(Clone)]
struct Array {
    name: String,
    ty: Type,
    writable: bool,
}

struct Chain {
    name: String,
    /// `n`, or `rows` and `cols`.
    extents: Vec<&'static str>,
    arrays: Vec<Array>,
    /// What the last launch wrote.
    latest: Array,
    group: u32,
    kernels: String,
}

impl Chain {
    fn shape(&self) -> String {
        self.extents.join(", ")
    }

    fn cells(&self) -> String {
        self.extents.join(" * ")
    }

    fn flat(&self, array: &Array) -> String {
        if self.extents.len() == 1 { array.name.clone() } else { format!("flat({})", array.name) }
    }
}

impl Writer {
    pub(super) fn pipeline(&mut self, name: String) -> Program {
        self.choose_palette();
        let extents = if self.chance(60) { vec!["n"] } else { vec!["rows", "cols"] };
        let arrays: Vec<_> = [("x", false), ("y", false), ("out", true), ("also", true)]
            .map(|(name, writable)| Array {
                name: name.to_owned(),
                ty: self.number_type(),
                writable,
            })
            .into();
        let (latest, group) = (arrays[0].clone(), self.pick(&[8, 32, 48, 64, 256]));
        let mut chain =
            Chain { name: name.clone(), extents, arrays, latest, group, kernels: String::new() };
        let params: Vec<_> = (chain.arrays.iter())
            .map(|it| {
                format!(
                    "{}{}: {}[{}]",
                    if it.writable { "" } else { "@const " },
                    it.name,
                    it.ty,
                    chain.shape()
                )
            })
            .collect();
        self.block(format!("pipeline {name}({}, k: i64)", params.join(", ")), |this| {
            for _ in 0..this.random.u32(1..5) {
                let target = this.target(&mut chain);
                this.step(&mut chain, target);
            }
            let out = chain.arrays[2].clone();
            this.step(&mut chain, out);
        });

        let group = i64::from(group);
        let sizes = if chain.extents.len() == 1 {
            [self.random.i64(1100..2600), self.random.i64(0..6), 2 * group].map(|n| vec![n])
        } else {
            let (large, tiny) = (
                [self.random.i64(17..28), self.random.i64(60..140)],
                [self.random.i64(0..4), self.random.i64(1..4)],
            );
            [large, tiny, [8, 32]].map(Vec::from)
        };
        let sizes = sizes.map(|sizes| {
            let names = chain.extents.iter().chain(&["k"]).map(|name| name.to_string());
            names.zip(sizes.into_iter().chain([self.random.i64(0..4)])).collect()
        });
        Program { name, source: chain.kernels + &self.text, calls: self.calls(sizes) }
    }

    /// Mostly a new temporary; else an array that an earlier launch may have read or written.
    fn target(&mut self, chain: &mut Chain) -> Array {
        if self.chance(30) {
            return self.pick_if(&chain.arrays, |it| it.writable).expect("`out` is writable");
        }
        let array = Array { name: self.name("t"), ty: self.number_type(), writable: true };
        self.line(format!("var {}: {}[{}];", array.name, array.ty, chain.shape()));
        chain.arrays.push(array.clone());
        array
    }

    fn step(&mut self, chain: &mut Chain, target: Array) {
        let other = |this: &mut Self| {
            this.pick_if(&chain.arrays, |it| it.name != target.name).expect("`x` is never a target")
        };
        let follows = chain.latest.name != target.name && self.chance(85);
        let (a, b) = (if follows { chain.latest.clone() } else { other(self) }, other(self));
        match self.random.u32(..24) {
            0..2 => self.within_groups(chain, &target, &a),
            2 | 3 => self.through_groups(chain, &target, &a),
            4 => self.through_half(chain, &target, &a),
            5 => self.through_total(chain, &target, &a),
            6..9 => self.on_views(chain, &target, &a),
            9 => {
                let head = self.pick(&["for _ in 0..2", "for _ in 0..k", "if k > 1"]);
                self.block(head, |this| this.map(chain, &target, [&a, &b], false));
            }
            10 => {
                let (to, from, ty) = (chain.flat(&target), chain.flat(&a), target.ty);
                self.map(chain, &target, [&a, &b], false);
                let value = tidied(ty, &format!("{ty}({from}[0])"));
                self.line(format!("if k < {} {{ {to}[k] = {value}; }}", chain.cells()));
            }
            11..16 => self.map(chain, &target, [&a, &b], true),
            _ => self.map(chain, &target, [&a, &b], false),
        }
        chain.latest = target;
    }

    /// Writes a kernel whose last parameter is `k`, and launches it.
    fn launch(
        &mut self,
        chain: &mut Chain,
        group: Option<String>,
        signature: [&str; 2],
        arguments: String,
        body: impl FnOnce(&mut Self),
    ) {
        let (name, [params, over]) = (self.name(&chain.name), signature);
        let (pipeline, scope) = (std::mem::take(&mut self.text), std::mem::take(&mut self.scope));
        let attribute = group.map_or_else(String::new, |shape| format!("@workgroup({shape}) "));
        // A generic kernel is not exported, which halves the time to compile.
        self.block(format!("{attribute}kernel {name}<K>({params}, k: K) over ({over})"), |this| {
            this.know("k", Type::I64, Spread::Uniform, false);
            body(this);
        });
        chain.kernels += &std::mem::replace(&mut self.text, pipeline);
        self.scope = scope;
        let k = self.pick(&["k", "k", "i64(2)"]);
        self.line(format!("{name}({arguments}, {k});"));
    }

    /// Stores to `cell` something made from all of `loads`; sometimes only for some items, or on
    /// top of what is there.
    fn store(&mut self, cell: &str, ty: Type, loads: &[String]) {
        let mut terms: Vec<_> = loads
            .iter()
            .map(|load| self.bind(ty, Spread::Varying, format!("{ty}({load})")))
            .collect();
        terms.push(self.value(ty));
        terms.extend(self.chance(20).then(|| cell.to_owned()));
        let guards = Vec::from_iter(self.chance(15).then(|| self.condition(Spread::Varying, 0)));
        self.guarded_line(&guards, format!("{cell} = {};", tidied(ty, &terms.join(" + "))));
    }

    fn axes(&mut self, sizes: &[&str]) -> Vec<Axis> {
        self.line(format!(
            "let {} = @index(global);",
            if sizes.len() == 1 { "i" } else { "(i, j)" }
        ));
        ["i", "j"]
            .iter()
            .zip(sizes)
            .for_each(|(index, size)| self.know_axis(index, size, Spread::Varying));
        self.scope.axes.clone()
    }

    fn neighbour(&mut self, array: &str, ty: Type, axes: &[Axis]) -> String {
        let subscripts: Vec<_> = axes.iter().map(|axis| self.nearby_subscript(axis)).collect();
        let guards: Vec<_> = subscripts.iter().filter_map(|it| it.guard.clone()).collect();
        let indices: Vec<_> = subscripts.into_iter().map(|it| it.index).collect();
        guarded_load(&guards, format!("{array}[{}]", indices.join(", ")), self.literal(ty))
    }

    /// Element by element, or as a stencil.
    fn map(&mut self, chain: &mut Chain, target: &Array, [a, b]: [&Array; 2], stencil: bool) {
        let flat = self.chance(20);
        let sizes = if flat { vec!["n"] } else { chain.extents.clone() };
        let arguments =
            [target, a, b].map(|it| if flat { chain.flat(it) } else { it.name.clone() });
        let (shape, own) = (sizes.join(", "), ["i", "j"][..sizes.len()].join(", "));
        let params = format!(
            "to: {}[{shape}], @const a: {}[{shape}], @const b: {}[{shape}]",
            target.ty, a.ty, b.ty
        );
        let stated = if sizes.len() == 1 {
            chain.group.to_string()
        } else {
            self.pick(&["8, 8", "4, 32"]).to_owned()
        };
        let group = self.chance(15).then_some(stated);
        self.launch(chain, group, [&params, &shape], arguments.join(", "), |this| {
            let axes = this.axes(&sizes);
            let mut loads = vec![format!("a[{own}]")];
            loads.extend(this.chance(50).then(|| format!("b[{own}]")));
            for _ in 0..if stencil { this.random.u32(1..4) } else { 0 } {
                loads.push(this.neighbour("a", a.ty, &axes));
            }
            this.store(&format!("to[{own}]"), target.ty, &loads);
        });
    }

    /// Launches a kernel of one dimension, `n`, from `a` to `to`. Each side is an argument, its
    /// type and its size.
    fn pass(
        &mut self,
        chain: &mut Chain,
        grouped: bool,
        sides: [(&str, Type, &str); 2],
        body: impl FnOnce(&mut Self),
    ) {
        let [(to, to_ty, to_size), (from, from_ty, from_size)] = sides;
        let params = format!("to: {to_ty}[{to_size}], @const a: {from_ty}[{from_size}]");
        let group = grouped.then(|| chain.group.to_string());
        self.launch(chain, group, [&params, "n"], format!("{to}, {from}"), |this| {
            this.axes(&["n"]);
            body(this);
        });
    }

    fn within_groups(&mut self, chain: &mut Chain, target: &Array, a: &Array) {
        let (to, from, size, ty) = (chain.flat(target), chain.flat(a), chain.group, a.ty);
        self.pass(chain, true, [(&to, target.ty, "n"), (&from, ty, "n")], |this| {
            this.line(format!("let (l, base) = (@index(local), @index(group) * {size});"));
            let load = match this.random.u32(..4) {
                0 => format!("a[min(base + {} - l, n - 1)]", size - 1),
                1 => "a[base]".to_owned(),
                2 => format!("group_scan(a[i], {ty}(0), |p, q| p + q)"),
                _ => {
                    this.line(format!(
                        "@localmem tile: {ty}[{size}] = 1; tile[l] = a[i]; @synchronize;"
                    ));
                    format!("tile[(l + 1) % {size}]")
                }
            };
            this.store("to[i]", target.ty, &[load]);
        });
    }

    /// A temporary of this size, as an expression of the number of cells `n`.
    fn summary(&mut self, chain: &Chain, ty: Type, size: &str) -> String {
        let name = self.name("t");
        self.line(format!(
            "var {name}: {ty}[{}];",
            size.replace("(n", &format!("({}", chain.cells()))
        ));
        name
    }

    /// Spreads a summary over the target.
    fn spread(
        &mut self,
        chain: &mut Chain,
        target: &Array,
        summary: (&str, Type, &str),
        index: &str,
    ) {
        let (to, grouped) = (chain.flat(target), index.contains("group") || self.chance(20));
        self.pass(chain, grouped, [(&to, target.ty, "n"), summary], |this| {
            this.store("to[i]", target.ty, &[format!("a[{index}]")]);
        });
    }

    fn through_groups(&mut self, chain: &mut Chain, target: &Array, a: &Array) {
        let size = format!("ceil_div(n, {})", chain.group);
        let (sums, from) = (self.summary(chain, a.ty, &size), chain.flat(a));
        self.pass(chain, true, [(&sums, a.ty, &size), (&from, a.ty, "n")], |this| {
            this.line("let sum = group_sum(a[i]);");
            this.line("if @index(local) == 0 { to[@index(group)] = sum; }");
        });
        let index = self
            .pick(&["@index(group)", "max(@index(group) - 1, 0)", &format!("i / {}", chain.group)])
            .to_owned();
        self.spread(chain, target, (&sums, a.ty, &size), &index);
    }

    fn through_half(&mut self, chain: &mut Chain, target: &Array, a: &Array) {
        let size = "ceil_div(n, 2)";
        let (half, from, ty) = (self.summary(chain, a.ty, size), chain.flat(a), a.ty);
        let params = format!("to: {ty}[{size}], @const a: {ty}[n]");
        self.launch(chain, None, [&params, size], format!("{half}, {from}"), |this| {
            this.axes(&[size]);
            let load = this.pick(&["a[i]", "a[2 * i]", "a[min(2 * i + 1, n - 1)]"]);
            this.store("to[i]", ty, &[load.to_owned()]);
        });
        let index = self.pick(&["i / 2", "min(i, ceil_div(n, 2) - 1)"]);
        self.spread(chain, target, (&half, ty, size), index);
    }

    fn through_total(&mut self, chain: &mut Chain, target: &Array, a: &Array) {
        let (totals, from) = (self.summary(chain, Type::U32, "4"), chain.flat(a));
        self.pass(chain, false, [(&totals, Type::U32, "4"), (&from, a.ty, "n")], |this| {
            this.line("atomic_add(to[i % 4], u32(a[i]));");
        });
        self.spread(chain, target, (&totals, Type::U32, "4"), "k % 4");
    }

    /// Shifted views, or the two halves of the target.
    fn on_views(&mut self, chain: &mut Chain, target: &Array, a: &Array) {
        let (to, n) = (chain.flat(target), chain.cells());
        let (head, tail) = (format!("0..max({n} - 1, 0)"), format!("min(1, {n})..{n}"));
        let (low, high) = (format!("0..{n} / 2"), format!("{n} - {n} / 2..{n}"));
        let (from, to_part, from_part) = self.pick(&[
            (a, &head, &tail),
            (a, &tail, &head),
            (a, &tail, &tail),
            (a, &low, &low),
            (target, &high, &low),
        ]);
        let views = [format!("{to}[{to_part}]"), format!("{}[{from_part}]", chain.flat(from))];
        self.pass(chain, false, [(&views[0], target.ty, "n"), (&views[1], from.ty, "n")], |this| {
            this.store("to[i]", target.ty, &["a[i]".to_owned()]);
        });
    }
}

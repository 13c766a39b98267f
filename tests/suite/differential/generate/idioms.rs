//! Ways of walking through arrays that the optimiser has special means for.

use kcc::ir::Type;

use super::{Spread, Writer, tidied};

impl Writer {
    pub(super) fn idiom(&mut self) {
        let (sum, ty) = (self.name("sum"), self.number_type());
        let mut guards = self.inside.clone();
        guards.push(if self.chance(25) {
            self.condition(Spread::Varying, 1)
        } else {
            "true".into()
        });
        let write = self.pick(&[
            Self::channels,
            Self::flat_index,
            Self::strides,
            Self::window,
            Self::stepped_index,
            Self::stepped_index,
            Self::stencil,
        ]);
        self.line(format!("var {sum} = {ty}(1);"));
        self.block(format!("if {}", guards.join(" && ")), |this| {
            this.scope.control = Spread::Varying;
            write(this, &sum, ty);
        });
        self.know(&sum, ty, Spread::Varying, true);
    }

    /// The range's sizes and the item's indices.
    pub(super) fn sizes_and_indices(&self) -> (Vec<String>, Vec<String>) {
        self.range.iter().map(|axis| (axis.size.clone(), axis.index.clone())).unzip()
    }

    fn new_input(&mut self, ty: Type, shape: &str) -> String {
        let name = self.name("x");
        self.params.push(format!("@const {name}: {ty}[{shape}]"));
        name
    }

    /// Some of the channels of interleaved pixels, read and perhaps updated.
    fn channels(&mut self, sum: &str, ty: Type) {
        let ((sizes, own), count) = (self.sizes_and_indices(), self.random.u32(2..=5));
        let (shape, own) = (format!("{}, {count}", sizes.join(", ")), own.join(", "));
        let cell = self.pick(&[Type::U8, Type::U8, Type::I8, Type::U16, Type::F16, ty]);
        let (input, out, is_updated) =
            (self.new_input(cell, &shape), self.name("out"), self.chance(50));
        self.params.push(format!("{out}: {ty}[{shape}]"));
        for channel in
            (0..count).rev().skip(self.random.usize(..2)).step_by(self.random.usize(1..3))
        {
            self.line(format!("{sum} = {sum} * 3 + {ty}(f32({input}[{own}, {channel}]));"));
            if is_updated {
                let from = self.random.u32(..count);
                let value = tidied(ty, &format!("{sum} + {out}[{own}, {from}]"));
                self.line(format!("{out}[{own}, {channel}] = {value};"));
            }
        }
    }

    /// The last index, taken apart into a row and a column.
    fn flat_index(&mut self, sum: &str, ty: Type) {
        let last = self.range[self.range.len() - 1].clone();
        let (i, input) = (&last.index, self.new_input(ty, &format!("{} + 1", last.size)));
        let width = self.pick(&["(k + 1)", "(7 * k + 3)", "(k - 7)", "8", "12"]);
        let (row, column) = (format!("({i} / {width})"), format!("({i} % {width})"));
        self.line(format!(
            "{sum} += {input}[{row} * {width} + {column} + 1] * {ty}({column} - {row});"
        ));
    }

    /// The items stride through one array together.
    fn strides(&mut self, sum: &str, ty: Type) {
        let last = self.range[self.range.len() - 1].clone();
        let (j, size) = (self.name("j"), format!("{} * 3 + 5", last.size));
        let start = if self.group.is_empty() || self.chance(50) { &last.index } else { "l" };
        let step = match self.random.u32(..3) {
            0 => format!("{} + k", last.size),
            1 => format!("{} + 1000", self.group_size()),
            _ => self.group_size().max(256).to_string(),
        };
        let input = self.new_input(ty, &size);
        self.block(format!("for {j} in {start}..{size} step {step}"), |this| {
            this.line(format!("{sum} = {sum} * 3 + {input}[{j}];"));
        });
    }

    /// A loop that starts at the item's own place, and that an end of the array may cut short.
    fn window(&mut self, sum: &str, ty: Type) {
        let last = self.range[self.range.len() - 1].clone();
        let (i, j, size) = (&last.index, self.name("j"), format!("{} * 3 + 5", last.size));
        let range = match self.random.u32(..4) {
            0 => format!("max({i} - k, 0)..min({i} + k + 1, {size})"),
            1 => format!("{i} * k..min(({i} + 1) * k, {size})"),
            2 => format!("min({i} + k, {size} - 1)..{i} - 1 step -2"),
            _ => format!("{i}..min({i} + 20 - 4 * k, {size})"),
        };
        let input = self.new_input(ty, &size);
        self.block(format!("for {j} in {range}"), |this| {
            this.line(format!("{sum} = {sum} * 3 + {input}[{j}];"));
        });
    }

    /// An index that the loop's body moves on.
    fn stepped_index(&mut self, sum: &str, ty: Type) {
        let last = self.range[self.range.len() - 1].clone();
        let (at, size) = (self.name("at"), format!("({} * 2 + 5)", last.size));
        let (input, limit) = (self.new_input(ty, &size), self.new_input(Type::U8, "1"));
        let (i, counter) = (&last.index, self.pick(&["i64", "i64", "i32", "u32"]));
        let (start, far) =
            (self.pick(&[i, i, "k"]), format!("{counter}({} / 3 + k + 1)", last.size));
        let near = self.pick(&["1", "2", "6", &format!("{counter}(k + 1)")]).to_owned();
        let (cell, place) = (format!("{input}[{at}]"), format!("i64({at})"));
        let (head, step) = match self.random.u32(..7) {
            0 => (format!("while {at} < {counter}({size})"), format!("+= {far}")),
            1 => (format!("while {at} > 0 && {place} < {size} && {cell} > 0"), "-= 1".to_owned()),
            2 => (format!("while {at} <= {counter}({limit}[0] % 16)"), format!("+= {near}")),
            3 => (format!("while {place} < {size} && {cell} > 0"), format!("+= {far}")),
            4 => (format!("for _ in {i} % 3..9 step 2"), format!("+= {near}")),
            5 => ("for _ in k + 9..0 step -3".to_owned(), format!("-= {near}")),
            _ => ("for _ in 0..k + 9".to_owned(), format!("+= {near}")),
        };
        let mut lines = vec![
            format!("if {place} >= 0 && {place} < {size} {{ {sum} = {sum} * 3 + {cell}; }}"),
            format!("{at} {step};"),
        ];
        for _ in 0..self.random.u32(..3) {
            let leave = format!(
                "if {} {{ break; }}",
                self.pick(&[format!("{sum} > 9"), format!("{at} % 7 == 3")])
            );
            lines.insert(self.random.usize(..=lines.len()), leave);
        }
        self.line(format!("var {at} = {counter}({start});"));
        self.block(head, |this| lines.into_iter().for_each(|line| this.line(line)));
        self.line(format!("{sum} += {ty}({at} % 100);"));
    }

    /// Many neighbours, with clamped or periodic borders.
    fn stencil(&mut self, sum: &str, ty: Type) {
        let (sizes, own) = self.sizes_and_indices();
        let (input, is_periodic) = (self.new_input(ty, &sizes.join(", ")), self.chance(50));
        for _ in 0..self.random.u32(3..10) {
            let moved = own.iter().zip(&sizes).map(|(i, n)| match self.random.i32(-1..=1) {
                0 => i.clone(),
                by if is_periodic => format!("({i} + {n} + {by}) % {n}"),
                by => format!("clamp({i} + {by}, 0, {n} - 1)"),
            });
            let indices = moved.collect::<Vec<_>>().join(", ");
            self.line(format!("{sum} = {sum} * 3 + {input}[{indices}];"));
        }
    }
}

//! Expressions of a wanted type and spread.

use kcc::ir::Type;

use super::{Spread, Writer};

impl Writer {
    pub(super) fn choose_palette(&mut self) {
        let common = [Type::F32, Type::I32, Type::U32, Type::I64];
        self.palette = vec![self.pick(&common), self.pick(&common), self.pick(&Type::ALL[1..])];
    }

    pub(super) fn any_type(&mut self) -> Type {
        if self.chance(8) { Type::Bool } else { self.number_type() }
    }

    pub(super) fn number_type(&mut self) -> Type {
        if self.chance(85) { self.pick(&self.palette.clone()) } else { self.pick(&Type::ALL[1..]) }
    }

    pub(super) fn literal(&mut self, ty: Type) -> String {
        if ty == Type::Bool {
            return self.random.bool().to_string();
        }
        if ty.is_float() {
            let text =
                self.pick(&["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "0.1", "-3.75", "100.0"]);
            return format!("{ty}({text})");
        }
        let (least, most) = ty.limits();
        let value = match self.random.u32(..10) {
            0 => most - self.random.i128(0..4),
            1 => least + self.random.i128(0..4),
            2 => 1 << self.random.u32(..ty.bits() - 1),
            3 => self.random.i128(least..=most),
            _ => self.random.i128(least.max(-3)..10),
        };
        format!("{ty}({value})")
    }

    /// A varying expression of the usual size.
    pub(super) fn value(&mut self, ty: Type) -> String {
        let depth = self.random.u32(0..3);
        self.expression(ty, Spread::Varying, depth)
    }

    pub(super) fn expression(&mut self, ty: Type, spread: Spread, depth: u32) -> String {
        if ty == Type::Bool {
            return self.condition(spread, depth);
        }
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty, spread) };
        let operand = |this: &mut Self| {
            let depth = this.random.u32(..=depth);
            this.expression(ty, spread, depth)
        };
        match self.random.u32(..20) {
            0..7 => format!(
                "({} {} {})",
                operand(self),
                self.pick(&["+", "+", "-", "*"]),
                operand(self)
            ),
            7 | 8 => format!("({} * {} + {})", operand(self), self.literal(ty), operand(self)),
            9 | 10 => {
                format!("{}({}, {})", self.pick(&["min", "max"]), operand(self), operand(self))
            }
            11 | 12 => {
                let condition = self.condition(spread, depth);
                format!("(if {condition} {{ {} }} else {{ {} }})", operand(self), operand(self))
            }
            13 | 14 => {
                let from = self.any_type();
                format!("{ty}({})", self.expression(from, spread, depth))
            }
            _ => {
                let (a, b) = (operand(self), operand(self));
                if ty.is_float() {
                    self.float_operation(ty, a, b)
                } else {
                    self.integer_operation(ty, a, b)
                }
            }
        }
    }

    fn float_operation(&mut self, ty: Type, a: String, b: String) -> String {
        match self.random.u32(..12) {
            0 | 1 => format!("({a} / {b})"),
            2 => format!("({a} / {ty}({}))", self.pick(&["2.0", "3.0", "-0.25"])),
            3 | 4 => format!("(-{a})"),
            5 => format!("sqrt(abs({a}))"),
            6 => format!("copysign({a}, tidy({b}))"),
            7 => format!("fma({a}, {b}, {})", self.literal(ty)),
            8 if ty == Type::F32 => format!("{}({a})", self.pick(&["exp", "tanh", "log"])),
            _ => format!("{}({a})", self.pick(&["abs", "floor", "ceil", "trunc", "round"])),
        }
    }

    fn integer_operation(&mut self, ty: Type, a: String, b: String) -> String {
        let divide = self.pick(&["/", "%"]);
        match self.random.u32(..14) {
            0..4 => format!("({a} {} {b})", self.pick(&["&", "|", "^"])),
            4 => format!("({a} {} {b})", self.pick(&["<<", ">>"])),
            5 | 6 => format!("({a} {} {})", self.pick(&["<<", ">>"]), self.random.u32(..ty.bits())),
            7 | 8 if self.fault() => format!("({a} {divide} (({b} + {ty}(k)) & 63))"),
            7 => format!("({a} {divide} ({b} | 1))"),
            8..11 => format!("({a} {divide} {})", self.pick(&[1, 2, 3, 4, 7, 8, 32, 100])),
            11 => format!("mul_hi({a}, {b})"),
            12 if ty.is_signed() => format!("{}({a})", self.pick(&["-", "abs"])),
            _ => format!("{}({a})", self.pick(&["!", "popcount", "clz", "ctz"])),
        }
    }

    pub(super) fn condition(&mut self, spread: Spread, depth: u32) -> String {
        let compare = self.pick(&["<", "<", "<=", ">", ">=", "==", "!="]);
        let inner = depth.saturating_sub(1);
        match self.random.u32(..10) {
            0 | 1 if depth > 0 => {
                let (a, b) = (self.condition(spread, inner), self.condition(spread, inner));
                format!("({}{a} {} {b})", self.pick(&["", "", "!"]), self.pick(&["&&", "||"]))
            }
            2..6 if let Some(guard) = self.index_condition(spread, compare) => guard,
            6 if let Some(flag) = self.variable(Type::Bool, spread) => flag,
            _ => {
                let ty = self.number_type();
                let (a, b) = (self.expression(ty, spread, inner), self.leaf(ty, spread));
                format!("({a} {compare} {b})")
            }
        }
    }

    /// The guards that an optimiser turns into loop bounds or decides for a whole group.
    fn index_condition(&mut self, spread: Spread, compare: &str) -> Option<String> {
        let axes = [&self.range[..], &self.scope.axes].concat();
        let axis = self.pick_if(&axes, |axis| axis.spread <= spread)?;
        let other = self.pick_if(&axes, |axis| axis.spread <= spread)?.index;
        let (i, n, c) = (axis.index, axis.size, self.pick(&[0, 1, 1, 2, 3, 4, 8, 16, 31, 32, 33]));
        Some(match self.random.u32(..11) {
            0 | 1 => format!("({i} {compare} {c})"),
            2 => format!("({i} + {c} {compare} {n})"),
            3 => format!("({i} * 2 {compare} {n} - {c})"),
            4 => format!("({i} % {} == {})", self.pick(&[2, 2, 3, 4, 32]), c % 2),
            5 => format!("(({i} & {c}) == 0)"),
            6 => format!("({i} + {c} {compare} {other})"),
            7 => format!("(u32({i}) - {c} {compare} u32({other}))"),
            8 => format!("(i32({i}) + {} {compare} i32({other}))", i32::MAX - c),
            9 => format!("({}({i} * {c}) {compare} 100)", self.pick(&["u8", "i8", "i16"])),
            _ => format!("({n} - 1 - {i} {compare} {c})"),
        })
    }

    /// Prefers the newer ones, so that values build on each other.
    fn variable(&mut self, ty: Type, spread: Spread) -> Option<String> {
        let fitting = self.scope.variables.iter().filter(|it| it.ty == ty && it.spread <= spread);
        let fitting: Vec<_> = fitting.collect();
        let last = fitting.len().checked_sub(1)?;
        Some(fitting[self.random.usize(..=last).max(self.random.usize(..=last))].name.clone())
    }

    fn leaf(&mut self, ty: Type, spread: Spread) -> String {
        match self.random.u32(..20) {
            0..2 => self.literal(ty),
            2..6 if let Some(load) = self.read_tile(ty, spread) => load,
            4..9 if let Some(load) = self.read_input(ty, spread) => load,
            9 | 10
                if spread == Spread::Varying
                    && let Some(load) = self.read_own(ty) =>
            {
                load
            }
            11 => format!("{ty}(PRIMES[{}])", self.index_below(8, spread)),
            ..17 if let Some(name) = self.variable(ty, spread) => name,
            _ => match self.pick_if(&self.scope.variables.clone(), |it| it.spread <= spread) {
                Some(other) => format!("{ty}({})", other.name),
                None => self.literal(ty),
            },
        }
    }

    /// An index that is always in `0..size`, and depends on data as often as not.
    pub(super) fn index_below(&mut self, size: u32, spread: Spread) -> String {
        let small = |size_of_axis: &str| size_of_axis.parse().is_ok_and(|count: u32| count <= size);
        let axis =
            self.pick_if(&self.scope.axes.clone(), |it| it.spread <= spread && small(&it.size));
        let variables = self.scope.variables.clone();
        let data = self.pick_if(&variables, |it| it.spread <= spread && it.ty.is_integer());
        match (self.random.u32(..8), axis, data) {
            (0..4, Some(axis), _) => axis.index,
            (2..6, _, Some(data)) if self.fault() => format!("u32({}) % {}", data.name, size + 1),
            (2..5, _, Some(data)) if size.is_power_of_two() => {
                format!("i64({}) & {}", data.name, size - 1)
            }
            (2..6, _, Some(data)) => format!("u32({}) % {size}", data.name),
            (6, _, Some(data)) => format!("clamp(i32({}), 0, {})", data.name, size - 1),
            _ => self.random.u32(..size).to_string(),
        }
    }
}

//! Array parameters, made as they are needed, and indices that go right up to their ends.

use kcc::ir::Type;

use super::{Axis, Spread, Writer, tidied};

/// The inputs, outputs and counters beyond which those of a wrong type are reused.
const ENOUGH_ARRAYS: usize = 8;

#[derive(Clone)]
pub struct Input {
    name: String,
    element: String,
    ty: Type,
    shape: String,
}

/// An array in which each item has its own cells.
#[derive(Clone)]
pub struct Output {
    ty: Type,
    cells: Vec<String>,
    guards: Vec<String>,
}

/// An array that only one commutative atomic changes, so that order does not show.
#[derive(Clone)]
pub struct Counters {
    name: String,
    ty: Type,
    size: u32,
    operation: &'static str,
}

/// An index of one dimension, that dimension's size, and what keeps the index inside.
pub struct Subscript {
    pub size: String,
    pub index: String,
    pub guard: Option<String>,
}

/// `if guards { load } else { fallback }`.
pub fn guarded_load(guards: &[String], load: String, fallback: String) -> String {
    if guards.is_empty() {
        return load;
    }
    format!("(if {} {{ {load} }} else {{ {fallback} }})", guards.join(" && "))
}

impl Writer {
    /// Gives different indices for different values of the axis.
    fn distinct_subscript(&mut self, axis: &Axis) -> Subscript {
        let (i, n, c) = (&axis.index, &axis.size, self.pick(&[1, 1, 2, 3, 5]));
        let (size, index, guard) = match self.random.u32(..16) {
            _ if self.fault() => (format!("{n} + {c}"), format!("{i} + k"), None),
            0 | 1 => (n.clone(), format!("{n} - 1 - {i}"), None),
            2 | 3 => (format!("{n} + {c}"), format!("{i} + {}", self.random.u32(..=c)), None),
            4 => (format!("{n} * 2"), format!("2 * {i} + {}", c % 2), None),
            5 => (n.clone(), format!("{i} + {c}"), Some(format!("{i} + {c} < {n}"))),
            6 => (n.clone(), format!("{i} - {c}"), Some(format!("{i} >= {c}"))),
            7 => (n.clone(), format!("{}({i})", self.pick(&["i32", "u32", "u64"])), None),
            8 => (n.clone(), format!("{i} ^ {c}"), Some(format!("({i} ^ {c}) < {n}"))),
            _ => (n.clone(), i.clone(), None),
        };
        Subscript { size, index, guard }
    }

    /// An index for a dimension of the axis's own size.
    pub(super) fn nearby_subscript(&mut self, axis: &Axis) -> Subscript {
        let (i, n, c) = (&axis.index, &axis.size, self.pick(&[1, 1, 1, 2, 3, 4, 16, 32]));
        let (index, guard) = match self.random.u32(..13) {
            0 => (format!("min({i} + {c}, {n} - 1)"), None),
            1 => (format!("max({i} - {c}, 0)"), None),
            2 => (format!("clamp({i} + k - {c}, 0, {n} - 1)"), None),
            3 => (format!("({i} + {c}) % {n}"), None),
            4 => (format!("{i} / {c}"), None),
            5 => (format!("{i} & !{c}"), None),
            6 => (format!("u32({i}) - {c}"), Some(format!("u32({i}) - {c} < u32({n})"))),
            7 => (format!("{i} + {c}"), Some(format!("{i} < {n} - {c}"))),
            8 => (format!("{i} - {c}"), Some(format!("{i} - {c} >= 0"))),
            9 => (format!("{i} ^ {c}"), Some(format!("({i} ^ {c}) < {n}"))),
            10 => (format!("2 * {i} + 1"), Some(format!("2 * {i} + 1 < {n}"))),
            11 => (format!("{n} - 1 - {i}"), None),
            _ => (i.clone(), None),
        };
        Subscript { size: n.clone(), index, guard }
    }

    fn reading_subscript(&mut self, axis: &Axis, spread: Spread) -> Subscript {
        let fits = |it: &Axis| it.spread <= spread && it.size.parse().is_ok_and(|n: u32| n <= 8);
        let (i, n) = (&axis.index, &axis.size);
        let window = self.pick_if(&self.scope.axes.clone(), fits);
        let (size, index) = match (self.random.u32(..10), window) {
            (0, Some(j)) => (format!("{n} + {} - 1", j.size), format!("{i} + {}", j.index)),
            (1, Some(j)) => {
                (format!("{n} * {}", j.size), format!("{i} * {} + {}", j.size, j.index))
            }
            (2, Some(j)) => (n.clone(), format!("clamp({i} + {} - 1, 0, {n} - 1)", j.index)),
            (3, _) => (n.clone(), format!("({i} * 7 + ({})) % {n}", self.index_below(64, spread))),
            (4..7, _) => return self.nearby_subscript(axis),
            _ => return self.distinct_subscript(axis),
        };
        Subscript { size, index, guard: None }
    }

    /// The shape, the indices and their guards.
    fn joined(&self, subscripts: Vec<Subscript>, global: bool) -> (String, String, Vec<String>) {
        let join = |part: fn(&Subscript) -> &str| {
            subscripts.iter().map(part).collect::<Vec<_>>().join(", ")
        };
        let inside = self.inside.iter().filter(|_| global);
        let guards =
            inside.chain(subscripts.iter().filter_map(|it| it.guard.as_ref())).cloned().collect();
        (join(|it| &it.size), join(|it| &it.index), guards)
    }

    pub(super) fn read_input(&mut self, ty: Type, spread: Spread) -> Option<String> {
        if self.range.is_empty() {
            return None;
        }
        let other = self.pick_if(&self.scope.axes.clone(), |it| it.spread <= spread);
        let global = spread == Spread::Varying && (other.is_none() || self.chance(80));
        let mut axes = match other {
            _ if !global => vec![other?],
            Some(other) if other.size.len() == 1 && self.chance(50) => {
                vec![self.pick(&self.range.clone()), other]
            }
            _ => self.range.clone(),
        };
        if self.chance(20) {
            self.random.shuffle(&mut axes);
        }
        let subscripts = axes.iter().map(|axis| self.reading_subscript(axis, spread)).collect();
        let (shape, indices, guards) = self.joined(subscripts, global);
        let input = self.input(ty, shape)?;
        let field = match &*input.element {
            "Pair" => self.pick(&[".a", ".b"]),
            "Mixed" => self.pick(&[".tag", ".x", ".pair.a"]),
            _ => "",
        };
        // One index at a time goes through views.
        let indices = if axes.len() == 2 && self.chance(10) && indices.matches(", ").count() == 1 {
            indices.replace(", ", "][")
        } else {
            indices
        };
        let load = format!("{}[{indices}]{field}", input.name);
        let load = if input.ty == ty && field.is_empty() { load } else { format!("{ty}({load})") };
        Some(guarded_load(&guards, load, self.literal(ty)))
    }

    fn input(&mut self, ty: Type, shape: String) -> Option<Input> {
        let enough = self.inputs.len() >= ENOUGH_ARRAYS;
        let known = self.inputs.iter().find(|it| it.shape == shape && (enough || it.ty == ty));
        if known.is_some() || self.inputs.len() >= 2 * ENOUGH_ARRAYS {
            return known.cloned();
        }
        let (ty, element) = match self.random.u32(..25) {
            0 => (Type::Bool, self.pick(&["Pair", "Mixed"])),
            1 => (Type::Bool, "bool"),
            _ => (ty, ty.name()),
        };
        let input = Input { name: self.name("x"), element: element.to_owned(), ty, shape };
        self.params.push(format!("@const {}: {element}[{}]", input.name, input.shape));
        self.inputs.push(input.clone());
        Some(input)
    }

    /// A cell that no other item touches.
    pub(super) fn read_own(&mut self, ty: Type) -> Option<String> {
        if let Some((name, _, size)) = self.pick_if(&self.scope.privates.clone(), |_| true) {
            return Some(format!("{ty}({name}[{}])", self.index_below(size, Spread::Varying)));
        }
        let output = self.pick_if(&self.outputs.clone(), |_| true)?;
        let load = format!("{ty}({})", self.pick(&output.cells));
        Some(guarded_load(&output.guards, load, self.literal(ty)))
    }

    /// A new array of `element`s: the item's cells in it, and their guards.
    fn own_cells(&mut self, element: &str) -> (Vec<String>, Vec<String>) {
        let (name, mut axes) = (self.name("out"), self.range.clone());
        if self.chance(15) {
            self.random.shuffle(&mut axes);
        }
        let interleaved =
            self.chance(15).then(|| (axes.remove(axes.len() - 1), self.pick(&[2, 3, 4])));
        let subscripts = axes.iter().map(|axis| self.distinct_subscript(axis)).collect();
        let (shape, indices, guards) = self.joined(subscripts, true);
        let Some((last, count)) = interleaved else {
            self.params.push(format!("{name}: {element}[{shape}]"));
            return (vec![format!("{name}[{indices}]")], guards);
        };
        let comma = if axes.is_empty() { "" } else { ", " };
        self.params.push(format!("{name}: {element}[{shape}{comma}{} * {count}]", last.size));
        let cell = |part| format!("{name}[{indices}{comma}{count} * {} + {part}]", last.index);
        ((0..count).map(cell).collect(), guards)
    }

    pub(super) fn write_output(&mut self) {
        if self.chance(6) {
            let (cells, guards) = self.own_cells("Pair");
            let pair = format!("Pair({}, tidy({}))", self.value(Type::I32), self.value(Type::F32));
            return self.guarded_line(&guards, format!("{} = {pair};", cells[0]));
        }
        if self.outputs.is_empty() || self.outputs.len() < ENOUGH_ARRAYS && self.chance(50) {
            let ty = self.any_type();
            let (cells, guards) = self.own_cells(ty.name());
            self.outputs.push(Output { ty, cells, guards });
        }
        let newest = self.outputs.len() - 1;
        let chosen = if self.chance(60) { newest } else { self.random.usize(..=newest) };
        let Output { ty, cells, guards } = self.outputs[chosen].clone();
        for cell in cells {
            let value = tidied(ty, &self.value(ty));
            let statement = match self.random.u32(..8) {
                0 | 1 if ty.is_integer() => format!("{cell} {} {value};", self.pick(&["+=", "^="])),
                2 if ty.is_integer() && ty.bits() >= 32 => {
                    let operation = self.pick(&["add", "exchange", "max"]);
                    format!("digest += u32(atomic_{operation}({cell}, {value}));")
                }
                _ => format!("{cell} = {value};"),
            };
            self.guarded_line(&guards, statement);
        }
    }

    pub(super) fn count_atomically(&mut self) {
        if self.counters.is_empty() || self.chance(30) {
            let ty = self.pick(&[Type::I32, Type::U32, Type::I64, Type::U64, Type::F32, Type::F64]);
            let operations = ["min", "max", "add", "add", "add", "sub", "and", "or", "xor"];
            let operation =
                self.pick(&operations[..if ty.is_float() { 2 } else { operations.len() }]);
            let (name, size) = (self.name("bins"), self.pick(&[1, 4, 7, 64, 256]));
            self.params.push(format!("{name}: {ty}[{size}]"));
            self.counters.push(Counters { name, ty, size, operation });
        }
        let Counters { name, ty, size, operation } = self.pick(&self.counters.clone());
        let cell = format!("{name}[{}]", self.index_below(size, Spread::Varying));
        let value =
            if ty.is_float() { format!("{ty}({})", self.value(Type::I16)) } else { self.value(ty) };
        if operation != "add" || self.chance(80) {
            return self.line(format!("atomic_{operation}({cell}, {value});"));
        }
        let (amount, old) = (self.bind(ty, Spread::Varying, value), self.name("old"));
        let retry = format!(
            "let seen = atomic_cas({cell}, {old}, {old} + {amount}); if seen == {old} {{ break; }} {old} = seen;"
        );
        self.line(format!("var {old} = {ty}(0); while true {{ {retry} }}"));
    }
}

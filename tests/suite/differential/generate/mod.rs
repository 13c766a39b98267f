//! A seeded generator of well-typed, race-free source programs, aimed at the optimiser.
//!
//! Every simple statement is one line, and every block ends on a line of its own, so that a
//! program can be shrunk as text. Floats pass through `tidy` wherever the bits of a NaN would show.

mod arrays;
mod expression;
mod group;
mod idioms;
mod kernel;
mod pipeline;
mod statement;
mod sweep;
mod tiles;

use fastrand::Rng;
use kcc::ir::Type;

/// What every generated program may use.
pub const PRELUDE: &str = "\
struct Pair { a: i32, b: f32 }
struct Mixed { tag: u8, x: f64, pair: Pair }
const PRIMES: u16[8] = [2, 3, 5, 7, 11, 13, 17, 19];
fn tidy<T>(x: T) -> T { return if x != x { T(NAN) } else { x }; }
";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Kernel,
    Pipeline,
}

#[derive(Clone, Debug)]
pub struct Program {
    /// Of the export to call.
    pub name: String,
    pub source: String,
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// The parameters that decide how much work there is. The others are drawn from `seed`.
    pub sizes: Vec<(String, i64)>,
    pub seed: u64,
}

pub fn program(kind: Kind, seed: u64) -> Program {
    let mut writer = Writer { random: Rng::with_seed(seed), ..Writer::default() };
    let program = match kind {
        Kind::Kernel => writer.kernel(format!("kernel{seed}")),
        Kind::Pipeline => writer.pipeline(format!("pipeline{seed}")),
    };
    if writer.chance(20) { with_constant_sizes(program) } else { program }
}

/// Makes constants of the extents of the first call.
fn with_constant_sizes(Program { name, source, calls }: Program) -> Program {
    // The kernels of a pipeline are also launched on slices.
    let (kernels, export) = source.split_at(source.find(&format!("pipeline {name}(")).unwrap_or(0));
    let (mut source, mut export) = (kernels.to_owned(), export.to_owned());
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    for (extent, size) in calls[0].sizes.iter().filter(|(extent, _)| extent != "k") {
        let constant = format!("{name}_{extent}");
        let rename = |piece: &str| match piece.trim_end_matches(is_separator) {
            word if word == extent => piece.replacen(word, &constant, 1),
            _ => piece.to_owned(),
        };
        let unlisted = export.replace(&format!("    {extent}: i64,\n"), "");
        export = unlisted.split_inclusive(is_separator).map(rename).collect();
        source += &format!("const {constant}: i64 = {size};\n");
    }
    Program { name, source: source + &export, calls }
}

/// Whether all the items of a group agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    #[default]
    Uniform,
    Varying,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    spread: Spread,
    mutable: bool,
}

/// An `i64` from 0 up to `size`.
#[derive(Clone)]
struct Axis {
    index: String,
    size: String,
    spread: Spread,
}

/// The names that end with a block.
#[derive(Clone, Default)]
struct Scope {
    variables: Vec<Variable>,
    /// All but the global indices.
    axes: Vec<Axis>,
    /// The name, type and size of each private array.
    privates: Vec<(String, Type, u32)>,
    control: Spread,
    /// What `break` and `continue` would leave.
    innermost_loop: Option<statement::Loop>,
    may_return: bool,
    depth: usize,
    /// About how often an item gets here.
    repeats: u32,
}

#[derive(Default)]
struct Writer {
    random: Rng,
    text: String,
    names: u32,
    scope: Scope,
    /// The types that this program prefers, so that its values meet.
    palette: Vec<Type>,
    params: Vec<String>,
    /// The global indices. Empty where expressions may not use parameters.
    range: Vec<Axis>,
    /// What must hold for the global indices to be below their sizes.
    inside: Vec<String>,
    /// Empty without `@workgroup`.
    group: Vec<u32>,
    whole_groups: bool,
    inputs: Vec<arrays::Input>,
    outputs: Vec<arrays::Output>,
    counters: Vec<arrays::Counters>,
    tiles: Vec<tiles::Tile>,
    /// Whether the program is yet to get its one operation that may fail.
    wants_fault: bool,
}

impl Writer {
    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn pick_if<T: Clone>(&mut self, choices: &[T], fits: impl Fn(&T) -> bool) -> Option<T> {
        let fitting: Vec<_> = choices.iter().filter(|choice| fits(choice)).collect();
        self.random.choice(fitting).cloned()
    }

    fn fault(&mut self) -> bool {
        let now = self.wants_fault && self.chance(30);
        self.wants_fault &= !now;
        now
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}_{}", self.names)
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "    ".repeat(self.scope.depth), text.as_ref());
    }

    /// Writes `head { ... }`, with a scope of its own.
    fn block(&mut self, head: impl AsRef<str>, body: impl FnOnce(&mut Self)) {
        self.line(format!("{} {{", head.as_ref()));
        let (scope, tiles) = (self.scope.clone(), self.tiles.len());
        self.scope.depth += 1;
        body(self);
        self.scope = scope;
        self.tiles.truncate(tiles);
        self.line("}");
    }

    fn know(&mut self, name: &str, ty: Type, spread: Spread, mutable: bool) {
        self.scope.variables.push(Variable { name: name.to_owned(), ty, spread, mutable });
    }

    fn know_axis(&mut self, index: &str, size: impl ToString, spread: Spread) {
        self.know(index, Type::I64, spread, false);
        self.scope.axes.push(Axis { index: index.to_owned(), size: size.to_string(), spread });
    }

    /// Writes `let NAME = value;` and returns the name.
    fn bind(&mut self, ty: Type, spread: Spread, value: impl AsRef<str>) -> String {
        let name = self.name("v");
        self.line(format!("let {name} = {};", value.as_ref()));
        self.know(&name, ty, spread.max(self.scope.control), false);
        name
    }

    /// Writes `statement` under the conditions, if there are any.
    fn guarded_line(&mut self, guards: &[String], statement: String) {
        if guards.is_empty() {
            self.line(statement);
        } else {
            self.line(format!("if {} {{ {statement} }}", guards.join(" && ")));
        }
    }

    fn calls(&mut self, sizes: impl IntoIterator<Item = Vec<(String, i64)>>) -> Vec<Call> {
        sizes.into_iter().map(|sizes| Call { sizes, seed: self.random.u64(..) }).collect()
    }
}

/// `value`, fit for memory that the test compares.
fn tidied(ty: Type, value: &str) -> String {
    if ty.is_float() { format!("tidy({value})") } else { value.to_owned() }
}

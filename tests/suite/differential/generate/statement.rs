//! Statements and control flow.

use kcc::ir::Type;

use super::tiles::Phase;
use super::{Spread, Writer};

const DEEPEST: usize = 4;

/// No loop starts where an item already gets more often than this.
const MOST_REPEATS: u32 = 6;

#[derive(Clone)]
pub struct Loop {
    /// How far the conditions of its `break`s and `continue`s may vary.
    exits: Spread,
    /// The phases of the tiles at the start of a round.
    phases: Vec<Phase>,
}

impl Writer {
    /// Writes up to `most` statements, and mixes most of what they declare into `digest`.
    pub(super) fn statements(&mut self, most: usize) {
        let known = self.scope.variables.len();
        for _ in 0..self.random.usize(most.div_ceil(3)..=most) {
            self.statement();
        }
        for variable in self.scope.variables.split_off(known) {
            let (name, ty) = (&variable.name, variable.ty);
            let bits = match ty {
                Type::F64 => format!("u32(bitcast::<u64>(tidy({name})) % 4294967291)"),
                _ if ty.is_float() => format!("bitcast::<u32>(tidy(f32({name})))"),
                _ if ty.bits() == 64 => format!("u32({name} ^ ({name} >> 32))"),
                _ => format!("u32({name})"),
            };
            if self.chance(75) {
                self.line(format!("digest = digest * 31 + {bits};"));
            }
            self.scope.variables.push(variable);
        }
    }

    fn statement(&mut self) {
        let nests = self.scope.depth < DEEPEST;
        if self.can_meet() && self.chance(45) {
            return self.group_statement();
        }
        match self.random.u32(..32) {
            29.. if self.scope.repeats <= 3 && !self.range.is_empty() => self.idiom(),
            26.. if self.scope.repeats <= 3 => self.sweep(),
            0..3 if nests => self.branch(),
            3..7 if nests && self.scope.repeats <= MOST_REPEATS => self.repeat(),
            7..10 if self.scope.innermost_loop.is_some() => self.leave_loop(),
            10 if self.scope.may_return || self.can_meet() && self.chance(20) => {
                self.leave_kernel()
            }
            11..14 => self.write_output(),
            14 => self.count_atomically(),
            15 => self.private_array(),
            16..19 if !self.tiles.is_empty() => self.write_tile(),
            19 if self.fault() => {
                let condition = self.condition(Spread::Varying, 1);
                self.line(format!("@assert(k != 3 || {condition});"));
            }
            16..22 => self.assignment(),
            _ => self.declaration(),
        }
    }

    pub(super) fn can_meet(&self) -> bool {
        !self.group.is_empty() && self.scope.control == Spread::Uniform
    }

    fn any_spread(&mut self, uniform_percent: u32) -> Spread {
        if self.chance(uniform_percent) { Spread::Uniform } else { Spread::Varying }
    }

    fn declaration(&mut self) {
        let (name, ty) = (self.name("v"), self.any_type());
        if self.chance(8) {
            let (a, b) = (self.value(Type::I32), self.value(Type::F32));
            self.line(format!("var {name} = Pair({a}, {b}) + pair;"));
            self.know(&format!("{name}.a"), Type::I32, Spread::Varying, true);
            return self.know(&format!("{name}.b"), Type::F32, Spread::Varying, true);
        }
        let spread = self.any_spread(20).max(self.scope.control);
        let keyword = match spread {
            Spread::Uniform => self.pick(&["let", "var", "@uniform"]),
            Spread::Varying => self.pick(&["let", "var"]),
        };
        let depth = self.random.u32(..4);
        let value = self.expression(ty, spread, depth);
        self.line(format!("{keyword} {name} = {value};"));
        self.know(&name, ty, spread, keyword != "let");
    }

    fn assignment(&mut self) {
        let (control, variables) = (self.scope.control, self.scope.variables.clone());
        let Some(target) = self.pick_if(&variables, |it| it.mutable && it.spread >= control) else {
            return self.declaration();
        };
        let operator =
            if target.ty == Type::Bool { "=" } else { self.pick(&["=", "+=", "+=", "-=", "*="]) };
        let value = self.expression(target.ty, target.spread, 2);
        self.line(format!("{} {operator} {value};", target.name));
    }

    fn private_array(&mut self) {
        if self.scope.privates.is_empty() || self.chance(20) {
            let (name, ty, size) =
                (self.name("own"), self.number_type(), self.pick(&[1, 3, 4, 8, 20]));
            let fill =
                if self.chance(70) { format!(" = {}", self.value(ty)) } else { String::new() };
            self.line(format!("@private {name}: {ty}[{size}]{fill};"));
            self.scope.privates.push((name, ty, size));
        }
        let (name, ty, size) = self.pick(&self.scope.privates.clone());
        let write = |this: &mut Self, index: String| {
            let (operator, value) = (this.pick(&["=", "+="]), this.value(ty));
            this.line(format!("{name}[{index}] {operator} {value};"));
        };
        if size <= 8 && self.chance(50) {
            let j = self.name("j");
            self.block(format!("for {j} in 0..{size}"), |this| {
                this.know_axis(&j, size, this.scope.control);
                write(this, j.clone());
            });
        }
        let index = self.index_below(size, Spread::Varying);
        write(self, index);
        let index = self.index_below(size, Spread::Varying);
        self.bind(ty, Spread::Varying, format!("{name}[{index}]"));
    }

    /// The statements of a block that leaves the tiles in the phases that it found.
    fn body(&mut self, spread: Spread) {
        let phases = self.phases();
        self.scope.control = self.scope.control.max(spread);
        self.statements(if self.can_meet() { 5 } else { 3 });
        self.return_to(&phases);
    }

    fn branch(&mut self) {
        let spread = self.any_spread(35);
        let condition = self.condition(spread, 2);
        self.block(format!("if {condition}"), |this| this.body(spread));
        if self.chance(40) {
            self.block("else", |this| this.body(spread));
        }
    }

    fn repeat(&mut self) {
        let (j, bounds) = (self.name("j"), self.any_spread(65));
        let exits = if bounds == Spread::Uniform { self.any_spread(70) } else { bounds };
        let exits = exits.max(self.scope.control);
        let (count, amount) = (self.random.u32(1..6), self.expression(Type::I64, bounds, 1));
        let (mut first_line, mut ty) = (None, Type::I32);
        let (head, size) = match (self.random.u32(..10), bounds) {
            (8.., _) => {
                ty = self.pick(&[Type::I64, Type::I64, Type::I32, Type::U8, Type::U64]);
                let (head, line) = self.counting_while(&j, ty, &amount);
                first_line = Some(line);
                (head, None)
            }
            (0, _) => {
                self.line(format!("var {j} = i32({amount} & 3);"));
                first_line = Some(format!("{j} += 1;"));
                let condition = self.condition(bounds, 1);
                (format!("while {j} < 5 && ({j} < 2 || {condition})"), None)
            }
            (1, _) => (format!("for {j} in ({amount} & 7)..-1 step -2"), Some("8".to_owned())),
            (2, _) => {
                let (near, far, sign) = self.pick(&[
                    (i64::MAX - 9, i64::MAX, ""),
                    (2_147_483_640, 2_147_483_651, ""),
                    (i64::MIN + 9, i64::MIN + 1, "-"),
                ]);
                (format!("for {j} in ({near} + ({amount} & 3))..{far} step {sign}4"), None)
            }
            (3, _) => (format!("for {j} in 0..({amount} & 3)"), Some("3".to_owned())),
            (4, Spread::Uniform) => (format!("for {j} in 0..k"), Some("k".to_owned())),
            (5, Spread::Uniform) => (format!("for {j} in {count}..-k step -(k + 1)"), None),
            (_, Spread::Uniform) => (format!("for {j} in 0..{count}"), Some(count.to_string())),
            _ => (
                format!("for {j} in ({amount} & 3)..k step {}", count.div_ceil(3)),
                Some("k".to_owned()),
            ),
        };
        self.block(head, |this| {
            match (first_line, size) {
                (Some(line), _) => {
                    this.line(line);
                    this.know(&j, ty, exits, false);
                }
                (_, Some(size)) => this.know_axis(&j, size, exits),
                _ => this.know(&j, Type::I64, exits, false),
            }
            this.scope.repeats *= 3;
            this.scope.innermost_loop = Some(Loop { exits, phases: this.phases() });
            this.body(exits);
        });
    }

    /// The head and the first line of a `while` that steps `j` towards a limit. Near an end of its
    /// type `j` may wrap past that limit, so another variable ends the loop.
    fn counting_while(&mut self, j: &str, ty: Type, amount: &str) -> (String, String) {
        let (rises, is_at_end, left) = (self.chance(60), self.chance(40), self.name("left"));
        let (sign, against, test) = if rises { ("+", "-", "<") } else { ("-", "+", ">") };
        let limit = match (is_at_end, rises) {
            (true, true) => ty.limits().1 - self.random.i128(0..4),
            (true, false) => ty.limits().0 + self.random.i128(0..4),
            _ => 20,
        };
        let step = self.pick(&["1", "2", "3", &format!("{ty}((k & 3) + 1)")]).to_owned();
        self.line(format!("var {j} = {ty}({limit}) {against} {ty}({amount} & 3); var {left} = 5;"));
        let fuse = format!("if {left} == 0 {{ break; }} {left} -= 1; ");
        let head = format!("while {j} {test}{} {limit}", self.pick(&["", "="]));
        (head, format!("{}{j} {sign}= {step};", if is_at_end { &fuse } else { "" }))
    }

    fn leave_loop(&mut self) {
        let Some(Loop { exits, phases }) = self.scope.innermost_loop.clone() else { return };
        if exits < self.scope.control {
            return self.assignment();
        }
        let barrier = if self.phases().starts_with(&phases) { "" } else { "@synchronize; " };
        let (condition, jump) = (self.condition(exits, 1), self.pick(&["break", "continue"]));
        self.line(format!("if {condition} {{ {barrier}{jump}; }}"));
    }

    fn leave_kernel(&mut self) {
        let spread = if self.scope.may_return { Spread::Varying } else { Spread::Uniform };
        let (a, b) = (self.condition(spread, 1), self.condition(spread, 0));
        let store = self.digest_store();
        self.line(format!("if {a} && {b} {{ {store} return; }}"));
    }
}

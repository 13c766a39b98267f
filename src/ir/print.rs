//! The IR as text, for snapshots and debugging. A pure value is shown before its first use.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use super::*;

impl fmt::Display for Function {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.show(&self.body))
    }
}

impl Function {
    /// A block of this function as text.
    pub fn show(&self, block: &Block) -> String {
        let mut printer =
            Printer { function: self, names: FxHashMap::default(), text: String::new(), depth: 0 };
        let scalars = printer.list(&self.scalars);
        printer.block(&format!("function {}({scalars})", self.name), block);
        printer.text
    }
}

struct Printer<'a> {
    function: &'a Function,
    /// Numbered in order of appearance, so that unrelated changes leave a snapshot alone.
    names: FxHashMap<Value, usize>,
    text: String,
    depth: usize,
}

impl Printer<'_> {
    fn line(&mut self, line: &str) {
        let _ = writeln!(self.text, "{:indent$}{line}", "", indent = 2 * self.depth);
    }

    fn list<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) -> String {
        values.into_iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    fn value(&mut self, value: Value) -> String {
        if let Some(number) = self.names.get(&value) {
            return format!("%{number}");
        }
        let node = self.function.node(value);
        let operation = match node {
            Node::Const(constant) => return format!("{constant:?}"),
            Node::Leaf(leaf) => return format!("{leaf:?}"),
            Node::Bound => None,
            Node::Unary(op, _) => Some(format!("{op:?}")),
            Node::Binary(op, ..) => Some(format!("{op:?}")),
            Node::Compare(op, ..) => Some(format!("{op:?}")),
            Node::Permute(.., pattern) => {
                Some(format!("Permute {:?}", self.function.pattern(pattern)))
            }
            _ => Some(variant_name(&node)),
        };
        let operands = self.list(&node.operands().collect::<Vec<_>>());
        let number = self.names.len();
        self.names.insert(value, number);
        if let Some(operation) = operation {
            self.line(&format!("%{number}: {} = {operation} {operands}", self.function.ty(value)));
        }
        format!("%{number}")
    }

    fn buffer(&self, buffer: Buffer) -> String {
        format!("{}#{}", self.function[buffer].name, buffer.index())
    }

    fn block(&mut self, heading: &str, block: &Block) {
        self.line(&format!("{heading} {{"));
        self.depth += 1;
        block.stmts.iter().for_each(|stmt| self.stmt(stmt));
        if !block.yields.is_empty() {
            let yields = self.list(&block.yields);
            self.line(&format!("yield {yields}"));
        }
        self.depth -= 1;
        self.line("}");
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let op = &stmt.op;
        let mut words = vec![match op {
            Op::Declare { buffer, .. } => format!("Declare {}", self.buffer(*buffer)),
            Op::Atomic { op, .. } => format!("Atomic{op:?}"),
            Op::Check { failure, .. } => format!("Check {:?}", failure.status),
            Op::Barrier(level) => format!("Barrier {level:?}"),
            Op::If(_) => "If".into(),
            Op::For(For { guard, .. }) => {
                guard.map_or("For".into(), |guard| format!("For guard={guard}"))
            }
            Op::While(_) => "While".into(),
            Op::Launch(Launch { name, group, .. }) => format!("Launch {name} {group:?}"),
            Op::Dispatch(dispatch) => format!("Dispatch {}", dispatch.name),
            _ => variant_name(op),
        }];
        if let Some(access) = op.access() {
            words.push(format!("{} {}", access.ty, self.buffer(access.buffer)));
            words.extend(access.consecutive.then(|| "consecutive".into()));
        }
        words.push(self.list(op.operands()));
        if !op.locals().is_empty() {
            words.push(format!("|{}|", self.list(op.locals())));
        }
        if !stmt.results.is_empty() {
            words.insert(0, format!("{} =", self.list(&stmt.results)));
        }
        let heading = words.join(" ");
        match op.blocks().split_first() {
            None => self.line(heading.trim_end()),
            Some((first, rest)) => {
                self.block(heading.trim_end(), first);
                let label = if matches!(op, Op::While(_)) { "do" } else { "else" };
                rest.iter()
                    .filter(|block| ***block != Block::default())
                    .for_each(|block| self.block(label, block));
            }
        }
    }
}

fn variant_name(variant: &impl fmt::Debug) -> String {
    format!("{variant:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}

//! Blocks and simple statements.

use ast::{AttributeKind, StmtKind};

use super::prelude::*;
use super::report::counted;

impl<'a> Elaborator<'a> {
    pub(super) fn block(&mut self, block: &'a ast::Block) {
        self.scoped(|this| this.stmts(&block.stmts));
    }

    fn stmts(&mut self, mut stmts: &'a [ast::Stmt]) {
        let slot = self.exits().running;
        while let Some((stmt, rest)) = stmts.split_first() {
            let running = self.flag(slot);
            let resume = move |this: &mut Self| {
                this.set_flag(slot, true);
                let _ = this.step(stmt.span, |this| {
                    this.stmts(stmts);
                    Ok(())
                });
            };
            if self.ir().is_false(running) {
                // What a generic condition has returned before need not suit this instance.
                if !self.frame().specialised {
                    self.arm(true, resume);
                }
                return;
            } else if !self.ir().is_true(running) {
                let cause = self.code.function[self.code.function.site_of(running)].span;
                return self
                    .if_else(running, false, cause, resume, |this| this.set_flag(slot, false));
            }
            stmts =
                self.step(stmt.span, |this| Ok(this.stmt_before(stmt, rest))).unwrap_or_default();
        }
    }

    /// Walks `stmt`, and returns what is left of `rest`, the statements after it.
    fn stmt_before(&mut self, stmt: &'a ast::Stmt, rest: &'a [ast::Stmt]) -> &'a [ast::Stmt] {
        let StmtKind::If { condition: test, then, otherwise } = &stmt.kind else {
            let _ = self.stmt(stmt);
            return rest;
        };
        let (condition, generic) = self.condition(test);
        // If just one side always exits, the rest belongs to the other, and needs no flag.
        let sides = [Some(then), otherwise.as_ref()];
        let exits = sides.map(|side| side.is_some_and(ast::Block::always_exits));
        let (moved, left) = if exits[0] != exits[1] { (rest, &[][..]) } else { (&[][..], rest) };
        let side = |at: usize| {
            move |this: &mut Self| {
                sides[at].into_iter().for_each(|block| this.block(block));
                this.stmts(if exits[at] { &[] } else { moved });
            }
        };
        self.if_else(condition, generic, test.span, side(0), side(1));
        left
    }

    fn stmt(&mut self, stmt: &'a ast::Stmt) -> Outcome<()> {
        let span = stmt.span;
        match &stmt.kind {
            StmtKind::Declare { storage, names, ty, value } => {
                self.declare(*storage, names, ty.as_ref(), value.as_ref(), span);
            }
            StmtKind::Assign { target, op, value } => self.assign(target, *op, value, span)?,
            StmtKind::Expr(expr) => self.call_stmt(expr)?,
            StmtKind::Block(attribute, block) => {
                let outer = self.frame().setting;
                self.apply_attributes(attribute.as_slice());
                self.block(block);
                self.frame_mut().setting = outer;
            }
            StmtKind::If { .. } => unreachable!("an `if` may take the rest of its block"),
            StmtKind::While { condition, body } => self.while_loop(stmt, condition, body),
            StmtKind::For { name, lo, hi, step, body } => {
                self.for_loop(stmt, name, [lo, hi], step.as_ref(), body);
            }
            StmtKind::Forall { name, lo, hi, body } => self.forall_loop(stmt, name, [lo, hi], body),
            StmtKind::Break => self.leave_round(true, span)?,
            StmtKind::Continue => self.leave_round(false, span)?,
            StmtKind::Return(value) => self.leave_body(value.as_ref(), span)?,
            StmtKind::Synchronize(word) => {
                let words = [("subgroup", Level::Subgroup)];
                let level = word.as_ref().map(|word| self.word(word, "@synchronize", &words));
                let level = level.unwrap_or(Ok(Level::Group))?;
                self.grouped_kernel("`@synchronize`", span)?;
                self.at(span);
                self.emit(Op::Barrier(level), &[]);
            }
            StmtKind::Fence(word) => {
                let words = [("group", Scope::Group), ("device", Scope::Device)];
                let scope = self.word(word, "@fence", &words)?;
                self.kernel("`@fence`", span)?;
                self.at(span);
                self.emit(Op::Fence(scope), &[]);
            }
            StmtKind::Assert { condition, message } => {
                let ok = self.condition(condition).0;
                let why = message.iter().map(|message| format!(": {}", message.value));
                let text = format!("assertion failed{}", why.collect::<String>());
                self.at(span);
                self.check_with(
                    ok,
                    Failure { status: Status::Assertion, message: vec![Part::Text(text)] },
                );
            }
            StmtKind::Print { format, args } => self.print(format, args, span)?,
            StmtKind::Error(names) => {
                self.mistakes += 1;
                names.iter().for_each(|name| self.bind(name, Role::Parameter, Err(Reported)));
            }
        }
        Ok(())
    }

    pub(super) fn apply_attributes(&mut self, attributes: &[ast::Attribute]) {
        for attribute in attributes {
            match attribute.kind {
                AttributeKind::Inbounds => {
                    self.frame_mut().setting.inbounds = true;
                    self.code.unchecked |= !self.in_library();
                }
                AttributeKind::Fastmath => self.frame_mut().setting.fastmath = true,
                _ => {}
            }
        }
    }

    fn call_stmt(&mut self, expr: &'a Expr) -> Outcome<()> {
        let operand = self.operand(expr)?;
        if matches!(expr.kind, ExprKind::Call { .. }) {
            return self.settle(&operand).map(drop);
        }
        let error = Diagnostic::error(codes::WRONG_PLACE, "only a call can stand as a statement");
        let error = error.label(expr.span, "this value is not used");
        self.fail(match expr.kind {
            ExprKind::Binary(ast::BinaryOp::Eq, ..) => error.help("to assign, write one `=`"),
            _ => error.help("assign it, or `return` it"),
        })
    }

    fn print(&mut self, format: &ast::Text, args: &'a [Expr], span: Span) -> Outcome<()> {
        let operands = self.operands(args)?;
        let pieces = split_format(&format.value);
        if pieces.len() != args.len() + 1 {
            let (holes, given) = (counted(pieces.len() - 1, "place"), counted(args.len(), "value"));
            let title = format!("this format has {holes} for {given}");
            let error = Diagnostic::error(codes::BAD_FORMAT, title)
                .label(format.span, format!("followed by {given}"));
            return self.fail(error.help("write one `{}` for each value, whatever its type"));
        }
        let (mut message, mut operands) = (Vec::new(), operands.iter());
        for piece in pieces {
            message.push(Part::Text(piece));
            if let Some(operand) = operands.next() {
                printed(&self.data(operand)?.0, &mut message);
            }
        }
        self.at(span);
        let mask = self.ir().bool(true);
        self.emit(Op::Print { message, mask }, &[]);
        Ok(())
    }
}

/// The texts around each `{}`. As in Rust, a doubled brace stands for one.
fn split_format(format: &str) -> Vec<String> {
    let (mut pieces, mut piece) = (Vec::new(), String::new());
    let mut letters = format.chars().peekable();
    while let Some(letter) = letters.next() {
        if letter == '{' && letters.next_if_eq(&'}').is_some() {
            pieces.push(std::mem::take(&mut piece));
        } else {
            letters.next_if(|&next| next == letter && matches!(letter, '{' | '}'));
            piece.push(letter);
        }
    }
    pieces.push(piece);
    pieces
}

/// A struct or a tuple prints as it would be written.
fn printed(val: &Val, message: &mut Message) {
    let name = match val {
        Val::Scalar(value) => return message.push(Part::Value(*value)),
        Val::Struct(layout, _) => layout.name.as_str(),
        _ => "",
    };
    message.push(Part::Text(format!("{name}(")));
    for (at, part) in val.parts().iter().enumerate() {
        message.extend((at > 0).then(|| Part::Text(", ".to_owned())));
        printed(part, message);
    }
    message.push(Part::Text(")".to_owned()));
}

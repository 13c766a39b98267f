//! Which names a piece of code declares, and which it takes from around it, by its text alone.
//! Unlike the elaborator, this sees generic code that has no instance.

use rustc_hash::FxHashMap;

use super::ast::*;
use super::walk::Syntax;

pub struct Local<'a> {
    pub name: &'a Name,
    pub read: bool,
    pub assigned: bool,
}

#[derive(Default)]
pub struct Uses<'a> {
    pub locals: Vec<Local<'a>>,
    /// Each use of a name that the code does not declare.
    pub free: Vec<&'a Name>,
    /// The names of its callees and types, which a variable does not always hide.
    pub items: Vec<&'a Name>,
    /// The positions in `locals` that each name has in scope, innermost last.
    visible: FxHashMap<&'a str, Vec<usize>>,
    in_scope: Vec<&'a str>,
}

pub fn free_names(expr: &Expr) -> Vec<&Name> {
    let mut uses = Uses::default();
    uses.syntax(Syntax::Expr(expr));
    uses.free
}

impl<'a> Uses<'a> {
    /// A routine's extents are among its free names.
    pub fn of(item: &'a Item) -> Uses<'a> {
        let mut uses = Uses::default();
        match &item.kind {
            ItemKind::Const { ty, value, .. } => {
                ty.iter().for_each(|ty| uses.ty(ty));
                uses.exprs([value]);
            }
            ItemKind::Struct { fields, .. } => fields.iter().for_each(|(_, ty)| uses.ty(ty)),
            ItemKind::Export { target, generics, .. } => {
                uses.read(target);
                uses.exprs(generics);
            }
            ItemKind::Routine(routine) => uses.routine(routine),
            ItemKind::Use(_) | ItemKind::Error(_) => {}
        }
        uses
    }

    fn routine(&mut self, routine: &'a Routine) {
        routine.declared_names().for_each(|name| self.declare(name));
        routine
            .params
            .iter()
            .map(|param| &param.ty)
            .chain(routine.result())
            .for_each(|ty| self.ty(ty));
        for attribute in &routine.attributes {
            if let AttributeKind::Workgroup(sizes) = &attribute.kind {
                self.exprs(sizes);
            }
        }
        if let RoutineKind::Kernel(over) = &routine.kind {
            self.exprs(&over.sizes);
        }
        self.block(&[], &routine.body);
    }

    fn declare(&mut self, name: &'a Name) {
        if name.text != "_" {
            self.visible.entry(&name.text).or_default().push(self.locals.len());
            self.in_scope.push(&name.text);
            self.locals.push(Local { name, read: false, assigned: false });
        }
    }

    fn local(&mut self, name: &'a Name) -> Option<&mut Local<'a>> {
        let position = self.visible.get(name.text.as_str()).and_then(|all| all.last().copied());
        self.free.extend(position.is_none().then_some(name));
        position.map(|position| &mut self.locals[position])
    }

    fn read(&mut self, name: &'a Name) {
        self.local(name).into_iter().for_each(|local| local.read = true);
    }

    fn ty(&mut self, ty: &'a Type) {
        ty.names().into_iter().for_each(|name| self.read(name));
        self.items.extend(ty.names());
        self.exprs(ty.dimensions());
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.syntax(Syntax::Expr(expr)));
    }

    fn with_names(&mut self, names: &'a [Name], work: impl FnOnce(&mut Self)) {
        let count = self.in_scope.len();
        names.iter().for_each(|name| self.declare(name));
        work(self);
        for name in self.in_scope.drain(count..) {
            self.visible.get_mut(name).and_then(Vec::pop);
        }
    }

    fn block(&mut self, names: &'a [Name], block: &'a Block) {
        self.with_names(names, |this| block.stmts.iter().for_each(|stmt| this.stmt(stmt)));
    }

    fn stmt(&mut self, stmt: &'a Stmt) {
        match &stmt.kind {
            StmtKind::Declare { names, ty, value, .. } => {
                ty.iter().for_each(|ty| self.ty(ty));
                self.exprs(value);
                names.iter().for_each(|name| self.declare(name));
            }
            StmtKind::Error(names) => names.iter().for_each(|name| self.declare(name)),
            StmtKind::Assign { target, value, .. } => {
                self.target(target);
                self.exprs([value]);
            }
            StmtKind::Block(_, block) => self.block(&[], block),
            StmtKind::If { condition, then, otherwise } => {
                self.exprs([condition]);
                [then].into_iter().chain(otherwise).for_each(|block| self.block(&[], block));
            }
            StmtKind::While { condition, body } => {
                self.exprs([condition]);
                self.block(&[], body);
            }
            StmtKind::For { name, lo, hi, step, body } => {
                self.exprs([lo, hi].into_iter().chain(step));
                self.block(std::slice::from_ref(name), body);
            }
            StmtKind::Forall { name, lo, hi, body } => {
                self.exprs([lo, hi]);
                self.block(std::slice::from_ref(name), body);
            }
            _ => Syntax::Stmt(stmt).children(&mut |child| self.syntax(child)),
        }
    }

    fn target(&mut self, target: &'a Expr) {
        match &target.kind {
            ExprKind::Name(name) if name.text == "_" => {}
            ExprKind::Name(name) => self.local(name).into_iter().for_each(|it| it.assigned = true),
            ExprKind::Field(inner, _) | ExprKind::Paren(inner) => self.target(inner),
            ExprKind::Tuple(items) => items.iter().for_each(|item| self.target(item)),
            _ => self.exprs([target]),
        }
    }

    fn syntax(&mut self, syntax: Syntax<'a>) {
        match syntax {
            Syntax::Stmt(stmt) => self.stmt(stmt),
            Syntax::Expr(Expr { kind: ExprKind::Lambda { params, .. }, .. }) => {
                self.with_names(params, |this| syntax.children(&mut |child| this.syntax(child)));
            }
            Syntax::Expr(expr) => {
                if let ExprKind::Call { callee, .. } = &expr.kind {
                    self.items.push(callee);
                }
                syntax.mention().into_iter().for_each(|name| self.read(name));
                syntax.children(&mut |child| self.syntax(child));
            }
        }
    }
}

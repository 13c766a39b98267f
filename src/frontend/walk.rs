//! Questions about the syntax tree that need no types.

use super::ast::*;

/// A statement or an expression.
#[derive(Clone, Copy)]
pub enum Syntax<'a> {
    Stmt(&'a Stmt),
    Expr(&'a Expr),
}

impl<'a> Syntax<'a> {
    /// Calls `visit` on what is directly inside, in the order of the text.
    pub fn children(self, visit: &mut impl FnMut(Syntax<'a>)) {
        let mut parts = |exprs: &mut dyn Iterator<Item = &'a Expr>,
                         blocks: &[Option<&'a Block>]| {
            let stmts = blocks.iter().flatten().flat_map(|block| &block.stmts);
            exprs.map(Syntax::Expr).chain(stmts.map(Syntax::Stmt)).for_each(&mut *visit);
        };
        macro_rules! parts {
            ($exprs:expr $(, $block:expr)*) => {
                parts(&mut IntoIterator::into_iter($exprs), &[$(Option::from($block)),*])
            };
        }
        match self {
            Syntax::Stmt(stmt) => match &stmt.kind {
                StmtKind::Declare { ty, value, .. } => {
                    parts!(ty.iter().flat_map(Type::dimensions).chain(value))
                }
                StmtKind::Assign { target, value, .. } => parts!([target, value]),
                StmtKind::Expr(expr) | StmtKind::Assert { condition: expr, .. } => parts!([expr]),
                StmtKind::Block(_, block) => parts!([], block),
                StmtKind::If { condition, then, otherwise } => {
                    parts!([condition], then, otherwise.as_ref())
                }
                StmtKind::While { condition, body } => parts!([condition], body),
                StmtKind::For { lo, hi, step, body, .. } => {
                    parts!([lo, hi].into_iter().chain(step), body)
                }
                StmtKind::Forall { lo, hi, body, .. } => parts!([lo, hi], body),
                StmtKind::Return(value) => parts!(value),
                StmtKind::Print { args, .. } => parts!(args),
                StmtKind::Break
                | StmtKind::Continue
                | StmtKind::Synchronize(_)
                | StmtKind::Fence(_)
                | StmtKind::Error(_) => {}
            },
            Syntax::Expr(expr) => match &expr.kind {
                ExprKind::Call { generics, args, .. } => parts!(generics.iter().chain(args)),
                ExprKind::Paren(inner)
                | ExprKind::Field(inner, _)
                | ExprKind::Unary(_, inner)
                | ExprKind::Lambda { body: LambdaBody::Expr(inner), .. } => parts!([&**inner]),
                ExprKind::Lambda { body: LambdaBody::Block(block), .. } => parts!([], block),
                ExprKind::Tuple(items) | ExprKind::List(items) => parts!(items),
                ExprKind::Index(array, indices) => parts!([&**array].into_iter().chain(indices)),
                ExprKind::Slice { array: a, lo: b, hi: c }
                | ExprKind::If { condition: a, then: b, otherwise: c } => parts!([&**a, b, c]),
                ExprKind::Binary(_, left, right) => parts!([&**left, right]),
                ExprKind::Int(_)
                | ExprKind::Float(_)
                | ExprKind::Bool(_)
                | ExprKind::Name(_)
                | ExprKind::Query(..)
                | ExprKind::Error => {}
            },
        }
    }

    /// Calls `visit` on this and on all inside it, but not inside what it answers false for.
    pub fn walk(self, visit: &mut impl FnMut(Syntax<'a>) -> bool) {
        if visit(self) {
            self.children(&mut |child| child.walk(visit));
        }
    }

    /// The name that this itself reads, calls or declares a variable with.
    pub fn mention(self) -> Option<&'a Name> {
        match self {
            Syntax::Expr(Expr { kind: ExprKind::Name(name), .. })
            | Syntax::Expr(Expr { kind: ExprKind::Call { callee: name, .. }, .. }) => Some(name),
            _ => None,
        }
    }
}

impl Item {
    /// The name that it brings into scope. That of an `export` is only for hosts.
    pub fn name(&self) -> Option<&Name> {
        match &self.kind {
            ItemKind::Const { name, .. }
            | ItemKind::Struct { name, .. }
            | ItemKind::Routine(Routine { name, .. }) => Some(name),
            ItemKind::Error(name) => name.as_ref(),
            ItemKind::Use(_) | ItemKind::Export { .. } => None,
        }
    }
}

impl Routine {
    pub fn is_generic(&self) -> bool {
        let takes_function = |param: &Param| matches!(param.ty.kind, TypeKind::Fn(..));
        !self.generics.is_empty() || self.params.iter().any(takes_function)
    }

    pub fn attribute(&self, test: impl Fn(&AttributeKind) -> bool) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| test(&attribute.kind))
    }

    /// Whether it has a parameter or a generic parameter called `name`.
    pub fn declares(&self, name: &str) -> bool {
        self.declared_names().any(|declared| declared.text == name)
    }

    pub fn declared_names(&self) -> impl Iterator<Item = &Name> {
        let generics = self.generics.iter().map(|generic| &generic.name);
        generics.chain(self.params.iter().map(|param| &param.name))
    }

    pub fn is_launchable(&self) -> bool {
        !matches!(self.kind, RoutineKind::Fn { .. })
    }

    pub fn is_test(&self) -> bool {
        self.attribute(|kind| matches!(kind, AttributeKind::Test)).is_some()
    }

    pub fn result(&self) -> Option<&Type> {
        match &self.kind {
            RoutineKind::Fn { result } => result.as_ref(),
            _ => None,
        }
    }

    pub fn noun(&self) -> &'static str {
        match self.kind {
            RoutineKind::Fn { .. } => "function",
            RoutineKind::Kernel(_) => "kernel",
            RoutineKind::Pipeline => "pipeline",
        }
    }
}

impl Type {
    pub fn dimensions(&self) -> &[Expr] {
        match &self.kind {
            TypeKind::Array(_, dimensions) => dimensions,
            _ => &[],
        }
    }

    /// The names of the types that it is made of.
    pub fn names(&self) -> Vec<&Name> {
        match &self.kind {
            TypeKind::Named(name) | TypeKind::Array(name, _) => vec![name],
            TypeKind::Tuple(items) => items.iter().flat_map(Type::names).collect(),
            TypeKind::Fn(params, result) => {
                params.iter().chain(result.as_deref()).flat_map(Type::names).collect()
            }
        }
    }
}

impl Expr {
    pub fn without_parentheses(&self) -> &Expr {
        match &self.kind {
            ExprKind::Paren(inner) => inner.without_parentheses(),
            _ => self,
        }
    }

    pub fn as_name(&self) -> Option<&Name> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// The variables that an assignment to this changes, in whole or in part.
    pub fn assigned_names(&self) -> Vec<&Name> {
        match &self.kind {
            ExprKind::Name(name) => vec![name],
            ExprKind::Field(inner, _) | ExprKind::Paren(inner) => inner.assigned_names(),
            ExprKind::Tuple(items) => items.iter().flat_map(Expr::assigned_names).collect(),
            _ => Vec::new(),
        }
    }
}

impl Block {
    /// Whether its end is plainly never reached.
    pub fn always_exits(&self) -> bool {
        self.stmts.iter().rev().any(|stmt| match &stmt.kind {
            StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) => true,
            StmtKind::Block(_, inner) => inner.always_exits(),
            StmtKind::While { condition, body } => {
                matches!(condition.without_parentheses().kind, ExprKind::Bool(true))
                    && !body.may_break()
            }
            StmtKind::If { then, otherwise: Some(otherwise), .. } => {
                then.always_exits() && otherwise.always_exits()
            }
            _ => false,
        })
    }

    /// Whether it holds a `return` that is not in a lambda.
    pub fn may_return(&self) -> bool {
        self.holds(|kind| matches!(kind, StmtKind::Return(_)), true)
    }

    /// Whether it holds a `break` that is not in a lambda or an inner loop.
    pub fn may_break(&self) -> bool {
        self.holds(|kind| matches!(kind, StmtKind::Break), false)
    }

    fn holds(&self, test: fn(&StmtKind) -> bool, in_loops: bool) -> bool {
        let mut found = false;
        for stmt in &self.stmts {
            Syntax::Stmt(stmt).walk(&mut |syntax| {
                let Syntax::Stmt(Stmt { kind, .. }) = syntax else { return false };
                found |= test(kind);
                use StmtKind::{For, Forall, While};
                in_loops || !matches!(kind, While { .. } | For { .. } | Forall { .. })
            });
        }
        found
    }
}

impl BinaryOp {
    pub fn sign(self) -> &'static str {
        const SIGNS: [&str; 18] = [
            "+", "-", "*", "/", "%", "<<", ">>", "&", "^", "|", "==", "!=", "<", "<=", ">", ">=",
            "&&", "||",
        ];
        SIGNS[self as usize]
    }

    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::Shl | BinaryOp::Shr)
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, BinaryOp::BitAnd | BinaryOp::BitXor | BinaryOp::BitOr)
    }
}

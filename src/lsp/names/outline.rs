//! What one file defines and mentions, from its syntax alone.

use crate::frontend::ast::*;
use crate::frontend::syntax;
use crate::source::{FileId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Constant,
    Struct,
    Field,
    Function,
    Kernel,
    Pipeline,
    Export,
    Generic,
    Parameter,
    Extent,
    Variable,
}

#[derive(Debug)]
pub struct Definition {
    pub name: Name,
    pub kind: Kind,
    /// Where a local name can be used, or a field's struct. None for an item.
    pub scope: Option<Span>,
    /// The whole of it.
    pub span: Span,
    /// The part that tells how to use it: for a function, all before the body.
    pub heading: Span,
    /// The declarations of what a call passes: parameters or fields.
    pub params: Vec<Span>,
    /// A function's result type.
    pub result: Option<Span>,
    pub docs: String,
}

/// A name in the source, be it a use or a definition.
#[derive(Debug)]
pub struct Mention {
    pub name: Name,
    pub is_field: bool,
}

/// A `use`.
#[derive(Debug)]
pub struct Import {
    pub path: Vec<Name>,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct Outline {
    pub definitions: Vec<Definition>,
    pub mentions: Vec<Mention>,
    pub imports: Vec<Import>,
    /// Whether a syntax error may have hidden some names.
    pub is_broken: bool,
}

impl Outline {
    pub fn of(file: FileId, text: &str) -> Outline {
        let (tree, errors) = syntax::parse(file, text);
        let mut outline = Outline { is_broken: !errors.is_empty(), ..Outline::default() };
        tree.items.iter().for_each(|item| outline.item(item));
        outline
    }

    fn mention(&mut self, name: &Name, is_field: bool) {
        self.mentions.push(Mention { name: name.clone(), is_field });
    }

    fn define(
        &mut self,
        name: &Name,
        kind: Kind,
        span: Span,
        scope: Option<Span>,
    ) -> &mut Definition {
        self.mention(name, kind == Kind::Field);
        self.definitions.push_mut(Definition {
            name: name.clone(),
            kind,
            scope,
            span,
            heading: span,
            params: Vec::new(),
            result: None,
            docs: String::new(),
        })
    }

    fn variable(&mut self, name: &Name, span: Span, scope: Span) {
        self.define(name, Kind::Variable, span, Some(scope));
    }

    fn define_item(&mut self, item: &Item, name: &Name, kind: Kind) -> &mut Definition {
        let definition = self.define(name, kind, item.span, None);
        definition.docs.clone_from(&item.docs);
        definition
    }

    fn item(&mut self, item: &Item) {
        match &item.kind {
            ItemKind::Use(path) => {
                self.imports.push(Import { path: path.clone(), span: item.span })
            }
            ItemKind::Const { name, ty, value } => {
                self.define_item(item, name, Kind::Constant);
                ty.iter().for_each(|ty| self.ty(ty));
                self.expr(value);
            }
            ItemKind::Struct { name, fields } => {
                let spans: Vec<_> = fields.iter().map(|(name, ty)| name.span.to(ty.span)).collect();
                self.define_item(item, name, Kind::Struct).params.clone_from(&spans);
                for ((name, ty), span) in fields.iter().zip(spans) {
                    self.define(name, Kind::Field, span, Some(item.span));
                    self.ty(ty);
                }
            }
            ItemKind::Routine(routine) => self.routine(item, routine),
            ItemKind::Export { name, target, generics } => {
                self.define_item(item, name, Kind::Export);
                self.mention(target, false);
                self.exprs(generics);
            }
            ItemKind::Error(Some(name)) => {
                self.define_item(item, name, Kind::Function).heading = name.span;
            }
            ItemKind::Error(None) => {}
        }
    }

    fn routine(&mut self, item: &Item, routine: &Routine) {
        let (kind, result) = match &routine.kind {
            RoutineKind::Fn { result } => {
                result.iter().for_each(|ty| self.ty(ty));
                (Kind::Function, result.as_ref().map(|ty| ty.span))
            }
            RoutineKind::Kernel(over) => {
                self.exprs(&over.sizes);
                (Kind::Kernel, None)
            }
            RoutineKind::Pipeline => (Kind::Pipeline, None),
        };
        let definition = self.define_item(item, &routine.name, kind);
        definition.result = result;
        definition.heading.end = routine.body.span.start;
        definition.params = routine.params.iter().map(|param| param.span).collect();

        let (scope, first) = (Some(item.span), self.definitions.len());
        for generic in &routine.generics {
            self.define(&generic.name, Kind::Generic, generic.name.span, scope);
        }
        for param in &routine.params {
            self.define(&param.name, Kind::Parameter, param.span, scope);
        }
        for param in &routine.params {
            let TypeKind::Array(element, dimensions) = &param.ty.kind else {
                self.ty(&param.ty);
                continue;
            };
            self.mention(element, false);
            for dimension in dimensions {
                match &dimension.kind {
                    ExprKind::Name(name)
                        if self.definitions[first..].iter().all(|it| it.name.text != name.text) =>
                    {
                        self.define(name, Kind::Extent, name.span, scope);
                    }
                    _ => self.expr(dimension),
                }
            }
        }
        for attribute in &routine.attributes {
            if let AttributeKind::Workgroup(sizes) = &attribute.kind {
                self.exprs(sizes);
            }
        }
        self.block(&routine.body);
    }

    fn ty(&mut self, ty: &Type) {
        match &ty.kind {
            TypeKind::Named(name) => self.mention(name, false),
            TypeKind::Array(element, dimensions) => {
                self.mention(element, false);
                self.exprs(dimensions);
            }
            TypeKind::Tuple(parts) => parts.iter().for_each(|ty| self.ty(ty)),
            TypeKind::Fn(params, result) => {
                params.iter().chain(result.as_deref()).for_each(|ty| self.ty(ty));
            }
        }
    }

    fn block(&mut self, block: &Block) {
        for stmt in &block.stmts {
            self.stmt(stmt, Span { start: stmt.span.end, ..block.span });
        }
    }

    /// `rest` is what follows `stmt` in its block.
    fn stmt(&mut self, stmt: &Stmt, rest: Span) {
        match &stmt.kind {
            StmtKind::Declare { names, ty, value, .. } => {
                names.iter().for_each(|name| self.variable(name, stmt.span, rest));
                ty.iter().for_each(|ty| self.ty(ty));
                self.exprs(value);
            }
            StmtKind::Error(names) => names.iter().for_each(|it| self.variable(it, it.span, rest)),
            StmtKind::Assign { target, value, .. } => self.exprs([target, value]),
            StmtKind::Expr(expr) | StmtKind::Assert { condition: expr, .. } => self.expr(expr),
            StmtKind::Block(_, body) => self.block(body),
            StmtKind::If { condition, then, otherwise } => {
                self.expr(condition);
                self.block(then);
                otherwise.iter().for_each(|block| self.block(block));
            }
            StmtKind::While { condition, body } => {
                self.expr(condition);
                self.block(body);
            }
            StmtKind::For { name, lo, hi, body, .. } | StmtKind::Forall { name, lo, hi, body } => {
                self.variable(name, Span { end: body.span.start, ..stmt.span }, body.span);
                self.exprs([lo, hi]);
                if let StmtKind::For { step, .. } = &stmt.kind {
                    self.exprs(step);
                }
                self.block(body);
            }
            StmtKind::Return(value) => self.exprs(value),
            StmtKind::Print { args, .. } => self.exprs(args),
            StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Synchronize(_)
            | StmtKind::Fence(_) => {}
        }
    }

    fn exprs<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Name(name) => self.mention(name, false),
            ExprKind::Call { callee, generics, args } => {
                self.mention(callee, false);
                self.exprs(generics.iter().chain(args));
            }
            ExprKind::Paren(inner) | ExprKind::Unary(_, inner) => self.expr(inner),
            ExprKind::Tuple(parts) | ExprKind::List(parts) => self.exprs(parts),
            ExprKind::Index(array, indices) => self.exprs([&**array].into_iter().chain(indices)),
            ExprKind::Slice { array: a, lo: b, hi: c }
            | ExprKind::If { condition: a, then: b, otherwise: c } => self.exprs([&**a, b, c]),
            ExprKind::Field(value, field) => {
                self.expr(value);
                self.mention(field, true);
            }
            ExprKind::Binary(_, left, right) => self.exprs([&**left, right]),
            ExprKind::Lambda { params, body } => {
                params.iter().for_each(|name| self.variable(name, name.span, expr.span));
                match body {
                    LambdaBody::Expr(result) => self.expr(result),
                    LambdaBody::Block(block) => self.block(block),
                }
            }
            ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Bool(_) => {}
            ExprKind::Query(..) | ExprKind::Error => {}
        }
    }
}

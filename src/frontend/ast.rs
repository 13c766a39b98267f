//! The syntax tree. An `Error` node stands where the parser recovered; it has been reported.

use num_bigint::BigInt;

use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct File {
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    /// The `///` lines before it, without their markers.
    pub docs: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ItemKind {
    Use(Vec<Name>),
    Const {
        name: Name,
        ty: Option<Type>,
        value: Expr,
    },
    Struct {
        name: Name,
        fields: Vec<(Name, Type)>,
    },
    Routine(Routine),
    Export {
        name: Name,
        target: Name,
        generics: Vec<Expr>,
    },
    /// With the name that it seems to declare, so that its uses raise no further errors.
    Error(Option<Name>),
}

/// A `fn`, a `kernel` or a `pipeline`.
#[derive(Clone, Debug)]
pub struct Routine {
    pub attributes: Vec<Attribute>,
    pub kind: RoutineKind,
    pub name: Name,
    pub generics: Vec<Generic>,
    pub params: Vec<Param>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub enum RoutineKind {
    Fn { result: Option<Type> },
    Kernel(Over),
    Pipeline,
}

#[derive(Clone, Debug)]
pub struct Over {
    pub groups: bool,
    pub sizes: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub kind: AttributeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum AttributeKind {
    Workgroup(Vec<Expr>),
    Inbounds,
    Fastmath,
    Fuse,
    Test,
}

#[derive(Clone, Debug)]
pub struct Generic {
    pub name: Name,
    pub is_const: bool,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub is_const: bool,
    pub name: Name,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    Named(Name),
    Array(Name, Vec<Expr>),
    Tuple(Vec<Type>),
    Fn(Vec<Type>, Option<Box<Type>>),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub stmts: Vec<Stmt>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// More than one name is a tuple pattern.
    Declare {
        storage: Storage,
        names: Vec<Name>,
        ty: Option<Type>,
        value: Option<Expr>,
    },
    /// `target` may be any expression; the checker says what can be assigned. A tuple assigns several.
    Assign {
        target: Expr,
        op: Option<BinaryOp>,
        value: Expr,
    },
    /// The checker allows only calls.
    Expr(Expr),
    /// With `@inbounds` or `@fastmath`, or plain.
    Block(Option<Attribute>, Block),
    /// An `else if` is a block with one statement.
    If {
        condition: Expr,
        then: Block,
        otherwise: Option<Block>,
    },
    While {
        condition: Expr,
        body: Block,
    },
    For {
        name: Name,
        lo: Expr,
        hi: Expr,
        step: Option<Expr>,
        body: Block,
    },
    Forall {
        name: Name,
        lo: Expr,
        hi: Expr,
        body: Block,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    /// The checker reads the word in the parentheses, as it does for a fence and a query.
    Synchronize(Option<Name>),
    Fence(Name),
    Assert {
        condition: Expr,
        message: Option<Text>,
    },
    Print {
        format: Text,
        args: Vec<Expr>,
    },
    /// With the names that it seems to declare.
    Error(Vec<Name>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Let,
    Var,
    Uniform,
    Private,
    Localmem,
}

/// A string literal, with its escapes resolved.
#[derive(Clone, Debug)]
pub struct Text {
    pub value: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Int(BigInt),
    Float(FloatLiteral),
    Bool(bool),
    Name(Name),
    /// A generic argument that is a type is an [`ExprKind::Name`].
    Call {
        callee: Name,
        generics: Vec<Expr>,
        args: Vec<Expr>,
    },
    Paren(Box<Expr>),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Index(Box<Expr>, Vec<Expr>),
    Slice {
        array: Box<Expr>,
        lo: Box<Expr>,
        hi: Box<Expr>,
    },
    Field(Box<Expr>, Name),
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Query(Query, Vec<Name>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Lambda {
        params: Vec<Name>,
        body: LambdaBody,
    },
    Error,
}

/// A literal rounded once to each width, because rounding twice can differ.
#[derive(Clone, Copy, Debug)]
pub struct FloatLiteral {
    pub single: f32,
    pub double: f64,
}

#[derive(Clone, Debug)]
pub enum LambdaBody {
    Expr(Box<Expr>),
    Block(Block),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Index,
    GroupSize,
    Groups,
    NdRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Neg,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    BitAnd,
    BitXor,
    BitOr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
}

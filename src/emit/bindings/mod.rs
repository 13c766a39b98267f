//! Declarations of a program's exports for host languages.

pub mod c;
pub mod python;
pub mod rust;

use super::interface::{array_of, scalar_value, unique_name};
use crate::ir::{BinaryOp, CompareOp, Export, Function, Node, ParamKind, UnaryOp, Value};

/// Each status but `Ok`, in order from 1: its name in C without `KCC_`, and what it means.
const FAILURES: [(&str, &str); 7] = [
    ("BAD_ARGUMENT", "A negative or overflowing size, a null array, or dimensions that disagree."),
    ("OVERLAP", "A writable array overlaps another array."),
    ("OUT_OF_BOUNDS", "An index is outside its array."),
    ("ARITHMETIC", "A divisor or a step is zero."),
    ("ASSERTION", "An `@assert` is false."),
    ("NO_MEMORY", "Memory ran out, or pipelines called each other too deeply."),
    ("DEVICE", "A CUDA error, or a processor too old for this code."),
];

/// The name in C of a status other than `Ok`.
pub fn failure_name(status: i32) -> String {
    format!("KCC_{}", FAILURES[status as usize - 1].0)
}

/// The names of one scope as a host language can have them: a reserved one gains a `_`, and the
/// others stay as they are.
fn host_names<'a>(
    names: impl IntoIterator<Item = &'a String>,
    is_reserved: impl Fn(&str) -> bool,
) -> Vec<String> {
    let wanted: Vec<&String> = names.into_iter().collect();
    let mut chosen: Vec<String> = Vec::new();
    for &name in &wanted {
        let is_taken = |name: &str| wanted.iter().copied().chain(&chosen).any(|it| it == name);
        chosen.push(if is_reserved(name) || chosen.contains(name) {
            unique_name(&format!("{name}_"), is_taken)
        } else {
            name.clone()
        });
    }
    chosen
}

fn is_one_of(words: &str, name: &str) -> bool {
    words.split_ascii_whitespace().any(|word| word == name)
}

/// The lines of a user's text, with the characters that could end or disguise a comment spelled out.
fn comment_lines(text: &str) -> impl Iterator<Item = String> {
    let show = |character: char| {
        let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (character.is_control() && character != '\t') {
            character.escape_unicode().to_string()
        } else {
            character.to_string()
        }
    };
    text.lines().map(move |line| line.trim_end().chars().map(show).collect())
}

/// A dimension of an array parameter, in a form that a binding computes exactly as the compiled
/// code does, so that it can check an array against it.
enum Size {
    Integer(i128),
    /// A position in the export's parameters.
    Param(usize),
    CeilDiv(Box<Typed>, Box<Typed>),
    Unary(UnaryOp, Box<Typed>),
    Binary(BinaryOp, Box<Typed>, Box<Typed>),
    Compare(CompareOp, Box<Typed>, Box<Typed>),
    Select(Box<Typed>, Box<Typed>, Box<Typed>),
    Convert(Box<Typed>),
}

/// The type is an integer type or `Bool`.
struct Typed(Size, crate::ir::Type);

/// The shape of the array at `position` in the parameters. None if it is not an array, or if a
/// dimension takes floats, fields or a loop to compute.
fn shape_of(function: &Function, export: &Export, position: usize) -> Option<Vec<Typed>> {
    let shape = &array_of(function, &export.params[position])?.shape;
    let is_short = |&size: &Value| super::interface::is_short(function, size);
    shape.iter().map(|it| is_short(it).then(|| size_of(function, export, *it))?).collect()
}

fn size_of(function: &Function, export: &Export, value: Value) -> Option<Typed> {
    let ty = Some(function.ty(value)).filter(|ty| !ty.is_float())?;
    let operand = |value| size_of(function, export, value).map(Box::new);
    if let Some((a, b)) = function.as_ceil_div(value) {
        return Some(Typed(Size::CeilDiv(operand(a)?, operand(b)?), ty));
    }
    let size = match function.node(value) {
        Node::Const(constant) => Size::Integer(constant.as_int()),
        Node::Bound => {
            Size::Param(export.params.iter().position(|param| scalar_value(param) == Some(value))?)
        }
        Node::Unary(op, a) => Size::Unary(op, operand(a)?),
        Node::Binary(BinaryOp::MulHi, ..) => return None,
        Node::Binary(op, a, b) => Size::Binary(op, operand(a)?, operand(b)?),
        Node::Compare(CompareOp::Below, ..) => return None,
        Node::Compare(op, a, b) => Size::Compare(op, operand(a)?, operand(b)?),
        Node::Select(condition, a, b) => {
            Size::Select(operand(condition)?, operand(a)?, operand(b)?)
        }
        Node::Convert(a) | Node::Bitcast(a) => Size::Convert(operand(a)?),
        _ => return None,
    };
    Some(Typed(size, ty))
}

/// How Rust and Python both write a comparison.
fn comparison(op: CompareOp) -> &'static str {
    match op {
        CompareOp::Eq => "==",
        CompareOp::Ne => "!=",
        CompareOp::Lt | CompareOp::Below => "<",
        CompareOp::Le => "<=",
    }
}

/// Where an extent can be read: the position of the first array, of a rank that `fits`, that has it
/// as a dimension, and which dimension that is.
fn extent_source(
    function: &Function,
    export: &Export,
    position: usize,
    fits: impl Fn(usize) -> bool,
) -> Option<(usize, usize)> {
    let ParamKind::Extent(extent) = export.params[position].kind else { return None };
    export.params.iter().enumerate().find_map(|(array, param)| {
        let shape = &array_of(function, param).filter(|data| fits(data.shape.len()))?.shape;
        Some((array, shape.iter().position(|&size| size == extent)?))
    })
}

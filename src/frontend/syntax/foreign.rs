//! The right spelling for habits from C, CUDA, OpenCL, Rust and KernelAbstractions.

use super::lexer::AT_WORDS;
use super::lexer::TokenKind::{CloseBrace, Name, Number, OpenParen, Star};
use super::unexpected::Unexpected;
use crate::diagnostic::{Diagnostic, codes};
use crate::frontend::hints;
use crate::ir::Type;
use crate::source::Span;

const KERNEL: &str = "write `kernel name(x: f32[n]) over (n) { }`";
const LOCAL_MEMORY: &str = "write `@localmem name: f32[256];`";
const ARRAY_TYPE: &str = "an array's type is its element and its dimensions, as in `x: f32[n]`";

/// Words that start an item or a statement elsewhere.
const OPENING_WORDS: &[(&[&str], &str)] = &[
    (&["__global__", "__kernel"], KERNEL),
    (&["__shared__", "__local"], LOCAL_MEMORY),
    (&["__constant__", "__constant", "static", "constexpr"], "write `const NAME = value;`"),
    (
        &["__device__", "void", "inline", "def", "function", "func"],
        "write `fn name(x: f32) -> f32 { }`",
    ),
    (&["template"], "write `fn name<T, const N>(x: T[N]) { }`"),
    (&["import", "using", "mod"], "write `use folder.module;`"),
    (&["pub"], "leave it out: a module offers all its names that do not start with `_`"),
    (&["loop", "do"], "write `while true { }`, and leave it with `break`"),
    (&["switch", "match", "elif", "elseif"], "write `if a { } else if b { } else { }`"),
];

const C_TYPES: &[(&str, &str)] = &[
    ("float", "f32"),
    ("double", "f64"),
    ("half", "f16"),
    ("int", "i32"),
    ("uint", "u32"),
    ("unsigned", "u32"),
    ("long", "i64"),
    ("size_t", "i64"),
    ("bool", "bool"),
];

/// This language's name for a scalar type, given its own or C's.
fn scalar_type(word: &str) -> Option<&str> {
    let from_c = C_TYPES.iter().find(|(c, _)| *c == word).map(|&(_, ty)| ty);
    from_c.or(Type::from_name(word).map(Type::name))
}

fn habit(title: impl Into<String>, span: Span, label: &str) -> Diagnostic {
    Diagnostic::error(codes::FOREIGN_SYNTAX, title).label(span, label)
}

fn respell(title: &str, span: Span, spelling: &str) -> Diagnostic {
    habit(format!("{title}: write `{spelling}`"), span, "not written so here").fix(
        format!("write `{spelling}`"),
        span,
        spelling,
    )
}

pub fn recognise(at: &Unexpected) -> Option<Diagnostic> {
    opening(at).or_else(|| operator(at)).or_else(|| declaration(at))
}

/// Habits that show in how an item or a statement starts.
fn opening(at: &Unexpected) -> Option<Diagnostic> {
    let first = at.first();
    let (word, span) = (at.word(first), at.span(first));
    let is_assignment = first == -1 && at.word(0).ends_with('=');
    if let Some((_, help)) = OPENING_WORDS.iter().find(|(words, _)| words.contains(&word))
        && first >= -1
        && !is_assignment
    {
        let title = format!("`{word}` is not part of this language");
        return Some(habit(title, span, "unknown word").help(*help));
    }
    if word == "#" {
        let title = "there is no preprocessor, and attributes start with `@`";
        return Some(habit(title, span, "`#` has no meaning").help(match at.word(first + 1) {
            "define" => "write `const NAME = value;`",
            "include" => "write `use folder.module;`",
            "pragma" => "leave it out: the compiler unrolls and vectorises loops by itself",
            _ => "a comment starts with `//`",
        }));
    }
    if word == "for" && first == -1 && at.kind(0) == Some(OpenParen) {
        let error = habit("a `for` loop runs over a range", span.to(at.span(0)), "a loop as in C");
        return Some(error.help("write `for i in 0..n { }`, or `for i in 0..n step 2 { }`"));
    }
    if first == -1 && at.kind(-1) == Some(Name) && at.kind(0) == Some(Name) {
        let name = at.word(0);
        let typed = C_TYPES.iter().find(|(c, _)| *c == word).map(|(_, ty)| format!(": {ty}"));
        if typed.is_some() || word == "auto" {
            let title = "a declaration starts with `let` or `var`";
            let help = format!("write `var {name}{} = ...;`", typed.unwrap_or_default());
            return Some(habit(title, span.to(at.span(0)), "a declaration as in C").help(help));
        }
    }
    if at.word(-2) == "let" && at.word(-1) == "mut" {
        return Some(respell("there is no `mut`", at.span(-2).to(at.span(-1)), "var"));
    }
    let is_bare_value = first <= 0
        && (at.expects("+=") || at.expects("let"))
        && (0..64).map(|offset| at.word(offset)).find(|word| matches!(*word, ";" | "}" | "{"))
            == Some("}")
        && (at.kind(0)?.is_operator()
            || at.kind(0) == Some(CloseBrace) && (at.word(-1) != ")" || at.wants_result()));
    is_bare_value.then(|| {
        habit("a block has no value", span, "this value goes nowhere")
            .help("a function gives its result with `return value;`")
    })
}

fn operator(at: &Unexpected) -> Option<Diagnostic> {
    let span = at.span(0);
    let touches = |offset| at.span(offset).end == at.span(offset + 1).start;
    let pair = |offset| at.span(offset).to(at.span(offset + 1));
    let after_value = at.expects("+") || at.expects("+=");
    Some(match (at.word(-1), at.word(0), at.word(1)) {
        (_, "as", ty) if after_value => cast(at, ty),
        (_, sign @ ("+" | "-"), next) if next == sign && touches(0) => {
            step(sign, pair(0), at.word(2))
        }
        ("+", "+", _) if touches(-1) => step("+", pair(-1), ""),
        ("-", ";" | ")" | "]", _) if at.word(-2) == "-" => step("-", pair(-2), ""),
        (_, "?", _) if after_value => habit("there is no `?:` operator", span, "a choice as in C")
            .help("write `if condition { a } else { b }`"),
        (_, "~", _) => respell("there is no `~`", span, "!"),
        (_, "and", _) if after_value => respell("there is no `and`", span, "&&"),
        (_, "or", _) if after_value => respell("there is no `or`", span, "||"),
        ("*", "*", _) if touches(-1) => {
            habit("there is no `**` operator", pair(-1), "a power").help("write `pow(x, y)`")
        }
        (_, "<<", "<") => habit("there is no `<<<...>>>`", pair(0), "a launch as in CUDA").help(
            "a pipeline launches a kernel by calling it; the kernel's `over` gives the range",
        ),
        ("..", "=", _) => habit("a range leaves out its end", pair(-1), "there is no `..=`")
            .help("write `lo..hi + 1`"),
        ("..", "]", _) | ("[", "..", _) => {
            habit("a slice states both of its ends", span, "an end is missing")
                .help("write `x[lo..hi]`, as in `x[1..n]`")
        }
        (_, ":", _) if at.expects("..") => respell("a range has two dots", span, ".."),
        (_, "=", _) if at.expects("==") && at.expects("{") => {
            respell("a condition compares, and does not assign", span, "==")
        }
        (_, ".", digits) if at.kind(1) == Some(Number) && !after_value => respell(
            "a float has digits on both sides of its point",
            pair(0),
            &format!("0.{digits}"),
        ),
        (".", _, _) if at.kind(-2) == Some(Number) && touches(-2) => {
            let spelling = format!("{}.0", at.word(-2));
            respell("a float has digits on both sides of its point", pair(-2), &spelling)
        }
        (".", _, _) if at.kind(0) == Some(Number) => {
            habit("a tuple has no numbered fields", pair(-1), "not a field's name")
                .help("take it apart: `let (a, b) = pair;`")
        }
        (method, "(", _) if at.word(-2) == "." => {
            let as_call = || format!("call a function by its name alone: `{method}(x)`");
            habit("there are no methods", pair(-2), "a field cannot be called")
                .help(hints::for_foreign_name(method).map_or_else(as_call, str::to_owned))
        }
        (_, ">", "(") if at.word(-2) == "<" => {
            respell("generic arguments follow `::`", at.span(-2), "::<")
        }
        (_, "&", _) if at.expects("true") => habit("there are no addresses", span, "remove this")
            .fix("name the array or the cell itself, as in `atomic_add(bins[b], 1)`", span, ""),
        (")", _, _)
            if at.word(-3) == "("
                && after_value
                && let Some(ty) = scalar_type(at.word(-2)) =>
        {
            habit("there are no casts", at.span(-3).to(at.span(-1)), "a cast as in C")
                .help(format!("write `{ty}(x)`"))
        }
        ("(", text, _) if text.starts_with('"') && at.word(-2).starts_with("print") => {
            habit(format!("there is no `{}`", at.word(-2)), at.span(-2), "unknown function")
                .help("write `@print(\"x = {}\", x);`")
        }
        (ty, "{", _)
            if at.word(2) == ":" && at.kind(-1) == Some(Name) && at.kind(1) == Some(Name) =>
        {
            habit("a struct is built by position", span, "fields are not named here")
                .help(format!("write `{ty}(a, b)`"))
        }
        _ => return None,
    })
}

fn cast(at: &Unexpected, ty: &str) -> Diagnostic {
    let is_whole_operand = matches!(at.kind(-1), Some(Name | Number))
        && matches!(at.word(-2), "=" | "(" | "[" | "," | "{" | "return" | "+" | "*" | "/" | "+=");
    let title = "there is no `as`";
    if is_whole_operand && at.kind(1) == Some(Name) {
        return respell(title, at.span(-1).to(at.span(1)), &format!("{ty}({})", at.word(-1)));
    }
    habit(format!("{title}: write `{ty}(...)`"), at.span(0), "a conversion is written like a call")
}

fn step(sign: &str, span: Span, next: &str) -> Diagnostic {
    let title = format!("there is no `{sign}{sign}`: write `{sign}= 1`");
    let error = habit(title, span, "not an operator");
    if next == ";" {
        error.fix(format!("write `{sign}= 1`"), span, format!(" {sign}= 1"))
    } else {
        error.help("change the variable in a statement of its own")
    }
}

/// Habits in parameters, types and imports.
fn declaration(at: &Unexpected) -> Option<Diagnostic> {
    let (word, span) = (at.word(0), at.span(0));
    let expects_type = at.expects("fn") && at.expects("name");
    Some(if word == "const" && at.expects("@const") {
        respell("a read-only array is marked with `@`", span, "@const")
    } else if at.expected == [":"] && matches!(at.kind(0)?, Name | Star) {
        habit("a name comes before its type", at.span(-1).to(span), "expected `name: type`")
            .help(ARRAY_TYPE)
    } else if expects_type && matches!(word, "&" | "*" | "[") {
        habit("there are no pointers, references or slices", span, "expected a type")
            .help(ARRAY_TYPE)
    } else if word == "::" && at.word(at.first()) == "use" {
        respell("a module's path has dots", span, ".")
    } else if at.word(-2) == "kernel" && at.word(-1) == "void" {
        habit("a kernel has no result type", at.span(-1), "a kernel as in OpenCL").help(KERNEL)
    } else {
        return None;
    })
}

pub fn unknown_at_word(word: &str, span: Span) -> Diagnostic {
    let lower = word.to_lowercase();
    let spelling = match lower.as_str() {
        "@barrier" | "@sync" | "@syncthreads" => Some("@synchronize"),
        "@shared" | "@local" => Some("@localmem"),
        "@printf" | "@println" => Some("@print"),
        "@workgroup_size" => Some("@workgroup"),
        _ => (AT_WORDS.iter().copied())
            .map(|known| (strsim::damerau_levenshtein(&lower, known), known))
            .min()
            .and_then(|(distance, known)| (distance <= known.len() / 4).then_some(known)),
    };
    let error = |title| Diagnostic::error(codes::UNKNOWN_AT_WORD, title).label(span, "unknown");
    if let Some(spelling) = spelling {
        let title = format!("there is no `{word}`: write `{spelling}`");
        return error(title).fix(format!("write `{spelling}`"), span, spelling);
    }
    error(format!("there is no `{word}`")).help(match lower.as_str() {
        "@kernel" => KERNEL.to_owned(),
        "@atomic" => "write `atomic_add(bins[b], 1)`, or another of the `atomic_` functions".into(),
        "@unroll" | "@simd" | "@inline" => "leave it out: the compiler does that by itself".into(),
        _ => format!("these exist: {}", AT_WORDS.join(" ")),
    })
}

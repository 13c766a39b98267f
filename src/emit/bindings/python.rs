//! The Python module, which calls the shared library beside it through `ctypes`.

use indexmap::IndexSet;

use super::*;
use crate::emit::interface::Interface;
use crate::ir::{DataType, Param, Type};

const RUNTIME: &str = include_str!("runtime.py");

const KEYWORDS: &str = "
    False None True and as assert async await break class continue def del elif else except finally
    for from global if import in is lambda nonlocal not or pass raise return try while with yield";

/// What the module defines beside the runtime's private names.
const OWN_NAMES: &str = "KccError _at _entries _library _on_stream _status _types";

fn is_reserved(name: &str) -> bool {
    let is_private = name.starts_with('_') && RUNTIME.contains(name);
    is_one_of(KEYWORDS, name) || is_one_of(OWN_NAMES, name) || is_private || name.starts_with("__")
}

/// `library` is the file name of the shared library.
pub fn module(interface: &Interface, source_name: &str, library: &str) -> String {
    let exports = &interface.program.exports;
    let struct_names = interface.structs.iter().map(|(name, _)| name);
    let names = host_names(struct_names.chain(exports.iter().map(|it| &it.name)), is_reserved);
    let (struct_names, function_names) = names.split_at(interface.structs.len());

    let title = format!("The kernels of {source_name}, written by kcc. They are in {library}.");
    let mut text = format!("{}\n\n{}\n\n", docstring(&title, ""), without_docstring(RUNTIME));
    text += &format!("_library = _load(__file__, {})\n", literal(library));
    for ((_, layout), name) in interface.structs.iter().zip(struct_names) {
        let fields = layout.fields.iter().map(|field| {
            format!(
                "({}, {}, {})",
                literal(&field.name),
                type_of(interface, &field.ty),
                field.offset
            )
        });
        let key = literal(interface.type_name(&DataType::Struct(layout.clone())));
        text += &format!("{name} = _struct({key}, {}, [{}])\n", layout.bytes, join(fields));
    }
    text += "_entries = (\n";
    for export in exports {
        let stream = interface.is_cuda().then_some("pointer");
        let types = export.params.iter().map(c_type).chain(stream).map(literal);
        let symbol = literal(&interface.symbol(export));
        text += &format!("    _entry(_library, {symbol}, [{}]),\n", join(types));
    }
    text += ")\n";
    for (position, (export, name)) in exports.iter().zip(function_names).enumerate() {
        text += &function(interface, export, name, position);
    }
    text
}

/// C to link into `NAME.so`. Python looks for `NAME.so` before `NAME.py`, and takes it for an
/// extension module: this makes it one, which runs the `.py` file.
pub fn import_shim<'a>(modules: impl IntoIterator<Item = &'a str>) -> String {
    let symbols = IndexSet::<String>::from_iter(modules.into_iter().filter_map(import_symbol));
    let entries = symbols.iter().map(|symbol| {
        format!("\nvoid *{symbol}(void) {{ return PyModuleDef_Init(&definition); }}\n")
    });
    include_str!("import_shim.c").to_owned() + &entries.collect::<String>()
}

/// The function that Python looks for in an extension module (PEP 489), if C can name it.
fn import_symbol(module: &str) -> Option<String> {
    let symbol = match module.is_ascii() {
        true => format!("PyInit_{module}"),
        false => format!("PyInitU_{}", punycode::encode(module).ok()?),
    };
    let is_name = |it: &String| it.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    Some(symbol.replace('-', "_")).filter(is_name)
}

fn without_docstring(source: &str) -> &str {
    source.split_once("\"\"\"\n\n").map_or(source, |(_, code)| code)
}

fn function(interface: &Interface, export: &Export, name: &str, entry: usize) -> String {
    let (function, cuda) = (interface.function(export), interface.is_cuda());
    let is_reserved = |name: &str| is_reserved(name) || (cuda && name == "stream");
    let names = host_names(export.params.iter().map(|param| &param.name), is_reserved);
    let (mut params, mut arguments) = (Vec::new(), Vec::new());
    let (mut arrays, mut pointers) = (Vec::new(), String::new());
    let (mut values, mut checks) = (String::new(), String::new());
    for (position, (param, name)) in export.params.iter().zip(&names).enumerate() {
        let (label, ty) = (literal(name), type_of(interface, &param.ty));
        let mut argument = name.clone();
        match (&param.kind, &param.ty) {
            (ParamKind::Extent(_), _) => {
                let source = extent_source(function, export, position, |_| true);
                let (array, dimension) = source.expect("an extent is a dimension of an array");
                values += &format!("    {name} = {}.shape[{dimension}]\n", names[array]);
            }
            (ParamKind::Array(buffer), _) => {
                let take = if cuda { "_device_array" } else { "_host_array" };
                let rank = function[*buffer].shape.len();
                let writable =
                    if function[*buffer].space.is_read_only() { "False" } else { "True" };
                pointers +=
                    &format!("        {take}({name}, {label}, {ty}, {rank}, {writable}),\n");
                argument = format!("_at[{}]", arrays.len());
                arrays.push(name);
                if let Some(shape) = shape_of(function, export, position) {
                    let sizes = join(shape.iter().map(|size| compute(size, &names)));
                    let shape = format!("({sizes}{})", if rank == 1 { "," } else { "" });
                    checks += &format!(
                        "    if {name}.shape != {shape}:\n        \
                         raise _wrong_shape({name}, {label}, {shape})\n"
                    );
                }
            }
            (_, DataType::Struct(_)) => {
                values += &format!("    {name} = _record({name}, {label}, {ty})\n");
            }
            (_, DataType::Scalar(scalar)) => {
                let checked = match scalar {
                    Type::Bool => format!("_truth({name}, {label})"),
                    _ if scalar.is_float() => format!("_real({name}, {label})"),
                    _ => format!(
                        "_integer({name}, {label}, {}, {})",
                        scalar.limits().0,
                        scalar.limits().1
                    ),
                };
                values += &format!("    {name} = {checked}\n");
            }
        }
        if !matches!(param.kind, ParamKind::Extent(_)) {
            params.push(name.clone());
        }
        arguments.push(argument);
    }
    if cuda {
        params.push("*, stream=None".to_owned());
        arguments.push(format!(
            "_on_stream(stream, [{}])",
            join(arrays.iter().map(|it| it.to_string()))
        ));
    }
    let mut text = format!("\n\ndef {name}({}):\n", params.join(", "));
    if !export.docs.is_empty() {
        text += &format!("    {}\n", docstring(&export.docs, "    "));
    }
    if !arrays.is_empty() {
        text += &format!("    _at = (\n{pointers}    )\n");
    }
    text + &format!(
        "{values}{checks}    if _status := _entries[{entry}]({}):\n        \
         raise _failure(_library, _status)\n",
        arguments.join(", ")
    )
}

fn c_type(param: &Param) -> &'static str {
    match (&param.kind, &param.ty) {
        (ParamKind::Array(_), _) | (_, DataType::Struct(_)) => "pointer",
        (_, DataType::Scalar(Type::F16 | Type::BF16)) => "f32",
        (_, DataType::Scalar(ty)) => ty.name(),
    }
}

fn type_of(interface: &Interface, ty: &DataType) -> String {
    format!("_types[{}]", literal(interface.type_name(ty)))
}

fn join(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}

/// JSON's strings are Python's too.
fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn docstring(text: &str, indent: &str) -> String {
    let lines = comment_lines(text).map(|line| line.replace('\\', "\\\\").replace('"', "\\\""));
    format!("\"\"\"{}\"\"\"", lines.collect::<Vec<_>>().join(&format!("\n{indent}")))
}

fn compute(Typed(size, ty): &Typed, names: &[String]) -> String {
    let of = |operand: &Typed| compute(operand, names);
    let wrap = |exact: String| format!("_wrap({exact}, {}, {})", ty.limits().0, ty.limits().1);
    let bits = ty.bits();
    match size {
        Size::Integer(value) => value.to_string(),
        Size::Param(position) => names[*position].clone(),
        Size::CeilDiv(a, b) => wrap(format!("_ceil_div({}, {})", of(a), of(b))),
        Size::Unary(op, a) => match op {
            UnaryOp::Neg => wrap(format!("-{}", of(a))),
            UnaryOp::Not => wrap(format!("-1 - {}", of(a))),
            UnaryOp::Abs => wrap(format!("_py.abs({})", of(a))),
            UnaryOp::Popcount => format!("_digits({}, {bits}).count(\"1\")", of(a)),
            UnaryOp::Clz => format!("(_digits({}, {bits}) + \"1\").index(\"1\")", of(a)),
            UnaryOp::Ctz => format!("(_digits({}, {bits})[::-1] + \"1\").index(\"1\")", of(a)),
            _ => unreachable!("{op:?} takes a float"),
        },
        Size::Binary(op, a, b) => {
            let (a, b) = (of(a), of(b));
            match op {
                BinaryOp::Add => wrap(format!("{a} + {b}")),
                BinaryOp::Sub => wrap(format!("{a} - {b}")),
                BinaryOp::Mul => wrap(format!("{a} * {b}")),
                BinaryOp::Div => wrap(format!("_quotient({a}, {b})")),
                BinaryOp::Rem => format!("_remainder({a}, {b})"),
                BinaryOp::Shl => wrap(format!("{a} << {b} % {bits}")),
                BinaryOp::Shr => format!("({a} >> {b} % {bits})"),
                BinaryOp::Min => format!("_py.min({a}, {b})"),
                BinaryOp::Max => format!("_py.max({a}, {b})"),
                BinaryOp::And => format!("({a} & {b})"),
                BinaryOp::Or => format!("({a} | {b})"),
                BinaryOp::Xor => format!("({a} ^ {b})"),
                BinaryOp::MulHi | BinaryOp::CopySign => unreachable!("no size has {op:?}"),
            }
        }
        Size::Compare(op, a, b) => format!("({} {} {})", of(a), comparison(*op), of(b)),
        Size::Select(c, a, b) => format!("({} if {} else {})", of(a), of(c), of(b)),
        Size::Convert(a) => wrap(of(a)),
    }
}

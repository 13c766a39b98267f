//! Rust bindings, for `include!` or as a module's file.

use super::*;
use crate::emit::interface::Interface;
use crate::ir::{DataType, Param, Type};

/// Keywords that a raw identifier can spell.
const KEYWORDS: &str = "
    abstract as async await become box break const continue do dyn else enum extern false final fn
    for gen if impl in let loop macro match mod move mut override priv pub ref return static struct
    trait true try type typeof unsafe unsized use virtual where while yield";

/// Keywords that it cannot, and names that would mean something else as a pattern.
const RESERVED: &str = "_ self Self super crate None Some Ok Err";

/// The names of types and modules that the bindings use themselves.
const RESERVED_TYPES: &str = "Error Result Status String str usize kcc_runtime";

/// Names and documentation are the user's, and a host need not call everything.
const ALLOW: &str = "#[allow(dead_code, nonstandard_style, missing_docs, unused_parens, clippy::all, clippy::pedantic)]";

pub fn bindings(interface: &Interface, source_name: &str) -> String {
    let is_reserved = |name: &str| is_one_of(RESERVED_TYPES, name);
    let structs = identifiers(interface.structs.iter().map(|(name, _)| name), is_reserved);
    let bindings = Bindings { interface, structs };
    let exports = &interface.program.exports;
    let names = identifiers(exports.iter().map(|export| &export.name), |_| false);

    let title = format!("Written by kcc from {source_name}. Link with the object or archive.");
    let mut items = vec![comment("//", &title), runtime(interface)];
    items.extend((0..interface.structs.len()).map(|position| bindings.structure(position)));
    items.extend(exports.iter().zip(names).map(|(export, name)| bindings.function(export, &name)));
    items.join("\n")
}

fn runtime(interface: &Interface) -> String {
    let libraries: &[_] = if interface.is_cuda() { &["cuda"] } else { &["gomp", "m"] };
    let links = libraries
        .iter()
        .map(|name| format!("#[link(name = \"{name}\")]\nunsafe extern \"C\" {{}}\n"));
    format!("{}\n{}", include_str!("runtime.rs.in"), links.collect::<String>())
}

fn identifiers<'a>(
    names: impl IntoIterator<Item = &'a String>,
    is_reserved: impl Fn(&str) -> bool,
) -> Vec<String> {
    let names = host_names(names, |name| is_one_of(RESERVED, name) || is_reserved(name));
    let raw = |name: String| if is_one_of(KEYWORDS, &name) { format!("r#{name}") } else { name };
    names.into_iter().map(raw).collect()
}

fn comment(start: &str, text: &str) -> String {
    comment_lines(text).map(|line| format!("{start} {line}").trim_end().to_owned() + "\n").collect()
}

struct Bindings<'a> {
    interface: &'a Interface<'a>,
    structs: Vec<String>,
}

/// One export's function, as it is being put together.
#[derive(Default)]
struct Wrapper {
    params: Vec<String>,
    /// Statements that make each extent an `i64`, and statements that check lengths against them.
    extents: String,
    checks: String,
    c_types: Vec<String>,
    c_arguments: Vec<String>,
    /// What the caller must uphold, if it is unsafe.
    duties: Vec<String>,
}

impl Bindings<'_> {
    fn memory_type(&self, ty: &DataType) -> &str {
        match ty {
            DataType::Scalar(Type::F16 | Type::BF16) => "u16",
            DataType::Scalar(ty) => ty.name(),
            DataType::Struct(layout) => &self.structs[self.interface.struct_position(layout)],
        }
    }

    fn structure(&self, position: usize) -> String {
        let (name, layout) = (&self.structs[position], &self.interface.structs[position].1);
        let names = identifiers(layout.fields.iter().map(|field| &field.name), |_| false);
        let fields: String = (layout.fields.iter().zip(names))
            .map(|(field, name)| format!("    pub {name}: {},\n", self.memory_type(&field.ty)))
            .collect();
        format!(
            "{}#[repr(C)]\n#[derive(Clone, Copy, Debug, Default, PartialEq)]\n{ALLOW}\n\
             pub struct {name} {{\n{fields}}}\n\
             const _: () = assert!(::std::mem::size_of::<{name}>() == {});\n",
            comment("///", &layout.docs),
            layout.bytes,
        )
    }

    fn function(&self, export: &Export, name: &str) -> String {
        let cuda = self.interface.is_cuda();
        let is_reserved = |name: &str| name == "kcc_entry" || (cuda && name == "stream");
        let names = identifiers(export.params.iter().map(|param| &param.name), is_reserved);
        let mut wrapper = Wrapper::default();
        for position in 0..export.params.len() {
            self.add_param(&mut wrapper, export, &names, position);
        }
        if cuda {
            wrapper.params.push("stream: *mut ::std::ffi::c_void".into());
            wrapper.c_types.push("*mut ::std::ffi::c_void".into());
            wrapper.c_arguments.push("stream".into());
            wrapper.duties.push(
                "Each array is device memory of its whole shape, and stays so until the work that\n\
                 this queues on `stream`, a `CUstream`, is done."
                    .into(),
            );
        }
        if export.unchecked {
            wrapper.duties.push("No index in the `@inbounds` code is out of bounds.".into());
        }

        let Wrapper { params, extents, checks, c_types, c_arguments, duties } = wrapper;
        let mut docs = export.docs.clone();
        if !duties.is_empty() {
            docs = format!("{docs}\n\n# Safety\n\n{}", duties.join("\n\n"));
        }
        format!(
            "{docs}#[inline]
{ALLOW}
pub {safety}fn {name}({params}) -> Result<(), Error> {{
    unsafe extern \"C\" {{
        #[link_name = \"{symbol}\"]
        fn kcc_entry({c_types}) -> ::std::ffi::c_int;
    }}
{extents}{checks}    kcc_runtime::outcome(unsafe {{ kcc_entry({c_arguments}) }})
}}
",
            docs = comment("///", docs.trim()),
            safety = if duties.is_empty() { "" } else { "unsafe " },
            params = params.join(", "),
            symbol = self.interface.symbol(export),
            c_types = c_types.iter().map(|ty| format!("_: {ty}")).collect::<Vec<_>>().join(", "),
            c_arguments = c_arguments.join(", "),
        )
    }

    fn add_param(&self, wrapper: &mut Wrapper, export: &Export, names: &[String], position: usize) {
        let (function, cuda) = (self.interface.function(export), self.interface.is_cuda());
        let (Param { name: written, ty, kind }, name) =
            (&export.params[position], &names[position]);
        let element = self.memory_type(ty);
        let plain = |ty: &str| (Some(ty.to_owned()), ty.to_owned(), name.clone());
        let (rust_type, c_type, argument) = match (kind, ty) {
            (ParamKind::Array(buffer), _) => {
                let (pointer, slice, method) = match function[*buffer].space.is_read_only() {
                    true => (format!("*const {element}"), format!("&[{element}]"), "as_ptr"),
                    false => (format!("*mut {element}"), format!("&mut [{element}]"), "as_mut_ptr"),
                };
                if cuda {
                    plain(&pointer)
                } else {
                    if let Some(shape) = shape_of(function, export, position) {
                        let shape: Vec<_> = shape.iter().map(|size| compute(size, names)).collect();
                        let arguments =
                            format!("{written:?}, {name}.len(), &[{}]", shape.join(", "));
                        wrapper.checks += &format!("    kcc_runtime::length({arguments})?;\n");
                    } else {
                        wrapper.duties.push(format!("`{written}` is as long as its shape says."));
                    }
                    (Some(slice), pointer, format!("{name}.{method}()"))
                }
            }
            (ParamKind::Extent(_), _) => {
                let slice = extent_source(function, export, position, |rank| rank == 1 && !cuda);
                let size =
                    slice.map_or(name.clone(), |(array, _)| format!("{}.len()", names[array]));
                wrapper.extents +=
                    &format!("    let {name} = kcc_runtime::extent({written:?}, {size})?;\n");
                (slice.is_none().then(|| "usize".to_owned()), "i64".to_owned(), name.clone())
            }
            (_, DataType::Struct(_)) => {
                (Some(format!("&{element}")), format!("*const {element}"), name.clone())
            }
            (_, DataType::Scalar(Type::F16 | Type::BF16)) => plain("f32"),
            (_, DataType::Scalar(_)) => plain(element),
        };
        wrapper.params.extend(rust_type.map(|ty| format!("{name}: {ty}")));
        wrapper.c_types.push(c_type);
        wrapper.c_arguments.push(argument);
    }
}

/// An expression that a method can be called on, and that never panics.
fn compute(Typed(size, ty): &Typed, names: &[String]) -> String {
    let of = |operand: &Typed| compute(operand, names);
    let divisor = |b: &Typed| format!("match {} {{ 0 => 1, divisor => divisor }}", of(b));
    match size {
        Size::Integer(value) if *ty == Type::Bool => (*value != 0).to_string(),
        Size::Integer(value @ ..0) => format!("({value}{ty})"),
        Size::Integer(value) => format!("{value}{ty}"),
        Size::Param(position) => names[*position].clone(),
        Size::CeilDiv(a, b) => {
            format!("(kcc_runtime::ceil_div({} as i128, {} as i128) as {ty})", of(a), of(b))
        }
        Size::Unary(op, a) => match op {
            UnaryOp::Neg => format!("{}.wrapping_neg()", of(a)),
            UnaryOp::Not => format!("(!{})", of(a)),
            UnaryOp::Abs => format!("(({} as i128).abs() as {ty})", of(a)),
            UnaryOp::Popcount => format!("({}.count_ones() as {ty})", of(a)),
            UnaryOp::Clz => format!("({}.leading_zeros() as {ty})", of(a)),
            UnaryOp::Ctz => format!("({}.trailing_zeros() as {ty})", of(a)),
            _ => unreachable!("{op:?} takes a float"),
        },
        Size::Binary(op, a, b) => {
            let call = |method: &str, argument: String| format!("{}.{method}({argument})", of(a));
            match op {
                BinaryOp::Add => call("wrapping_add", of(b)),
                BinaryOp::Sub => call("wrapping_sub", of(b)),
                BinaryOp::Mul => call("wrapping_mul", of(b)),
                BinaryOp::Div => call("wrapping_div", divisor(b)),
                BinaryOp::Rem => call("wrapping_rem", divisor(b)),
                BinaryOp::Shl => call("wrapping_shl", format!("{} as u32", of(b))),
                BinaryOp::Shr => call("wrapping_shr", format!("{} as u32", of(b))),
                BinaryOp::Min => call("min", of(b)),
                BinaryOp::Max => call("max", of(b)),
                BinaryOp::And => format!("({} & {})", of(a), of(b)),
                BinaryOp::Or => format!("({} | {})", of(a), of(b)),
                BinaryOp::Xor => format!("({} ^ {})", of(a), of(b)),
                BinaryOp::MulHi | BinaryOp::CopySign => unreachable!("no size has {op:?}"),
            }
        }
        Size::Compare(op, a, b) => format!("({} {} {})", of(a), comparison(*op), of(b)),
        Size::Select(c, a, b) => format!("(if {} {{ {} }} else {{ {} }})", of(c), of(a), of(b)),
        Size::Convert(a) => format!("({} as {ty})", of(a)),
    }
}

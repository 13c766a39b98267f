//! The C and C++ header.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{FAILURES, comment_lines, host_names, is_one_of};
use crate::emit::interface::{Interface, array_of};
use crate::ir::{DataType, Export, StructLayout, Type};

/// The keywords of C and C++, and the macros and types of theirs that are likely to be in scope.
const RESERVED: &str = "
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue contract_assert decltype default delete do double dynamic_cast else enum
    explicit export extern false float for friend goto if inline int long mutable namespace new
    noexcept not not_eq nullptr operator or or_eq private protected public register
    reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast
    struct switch template this thread_local throw true try typedef typeid typename typeof
    typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq
    _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Generic _Imaginary _Noreturn _Pragma
    _Static_assert _Thread_local
    EOF I INFINITY NAN NULL SIZE_MAX complex errno imaginary linux noreturn stderr stdin stdout unix
    int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t size_t ptrdiff_t intptr_t
    uintptr_t intmax_t uintmax_t max_align_t nullptr_t offsetof kcc_last_error";

/// Whether the name already means something where a header is included.
pub fn is_predefined(name: &str) -> bool {
    let is_limit = (name.starts_with("INT") || name.starts_with("UINT"))
        && (name.ends_with("_MAX") || name.ends_with("_MIN"));
    is_one_of(RESERVED, name) || is_limit || name.starts_with("KCC_")
}

/// Whether it might.
fn is_reserved(name: &str) -> bool {
    is_predefined(name) || name.starts_with("__")
}

pub fn header(interface: &Interface, source_name: &str) -> String {
    let header = Header::new(interface);
    let structs = (0..interface.structs.len()).map(|position| header.structure(position));
    let functions = interface.program.exports.iter().map(|export| header.function(export));
    let body: String = structs.chain(functions).map(|item| item + "\n").collect();
    // By content, since two headers may share a file name and a prefix.
    let guard = format!("KCC_HEADER_{:016X}", FxBuildHasher.hash_one(&body));
    let libraries = if interface.is_cuda() { "-lcuda" } else { "-fopenmp -lm" };
    let title = comment(&format!("Written by kcc from {source_name}. Link with {libraries}."));
    let common = common_part();
    format!(
        "{title}
#ifndef {guard}
#define {guard}

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern \"C\" {{
#endif

{common}
{body}#ifdef __cplusplus
}}
#endif

#endif
"
    )
}

/// What all headers share.
fn common_part() -> String {
    let statuses: String = (FAILURES.iter().zip(1..))
        .map(|((name, meaning), status)| format!("/** {meaning} */\n#define KCC_{name} {status}\n"))
        .collect();
    format!(
        "#ifndef KCC_COMMON
#define KCC_COMMON

/** The call did its work. */
#define KCC_OK 0
{statuses}
/** The place and the cause of this thread's last failure. */
const char *kcc_last_error(void);

#if defined(__cplusplus) && __cplusplus >= 201103L
#define KCC_LAYOUT(holds) static_assert(holds, \"the kernels lay this struct out differently\")
#elif defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
#define KCC_LAYOUT(holds) _Static_assert(holds, \"the kernels lay this struct out differently\")
#else
#define KCC_LAYOUT(holds) extern char kcc_layouts_agree[(holds) ? 1 : -1]
#endif

#endif
"
    )
}

struct Header<'a> {
    interface: &'a Interface<'a>,
    /// For each of the interface's structs.
    typedefs: Vec<String>,
}

impl<'a> Header<'a> {
    fn new(interface: &'a Interface<'a>) -> Header<'a> {
        let names = interface.structs.iter().map(|(name, _)| format!("{}{name}", interface.prefix));
        Header { interface, typedefs: host_names(&names.collect::<Vec<_>>(), is_reserved) }
    }

    fn is_reserved(&self, name: &str) -> bool {
        is_reserved(name) || self.typedefs.iter().any(|typedef| typedef == name)
    }

    fn memory_type(&self, ty: &DataType) -> String {
        match ty {
            DataType::Scalar(ty) => scalar_in_memory(*ty),
            DataType::Struct(layout) => {
                self.typedefs[self.interface.struct_position(layout)].clone()
            }
        }
    }

    fn structure(&self, position: usize) -> String {
        let layout = &self.interface.structs[position].1;
        let tag = format!("kcc_{}_{:016x}", layout.name.trim_matches('_'), fingerprint(layout));
        // C99 allows a typedef only once, and the headers for two targets both have it.
        let (name, docs) = (&self.typedefs[position], comment(&layout.docs));
        let once = format!("KCC_TYPEDEF_{:016X}_{name}", fingerprint(layout));
        let typedef =
            format!("#ifndef {once}\n#define {once}\n{docs}typedef struct {tag} {name};\n#endif\n");
        // C has no empty structs: such a type stays incomplete, and such a field is left out.
        if layout.bytes == 0 {
            return typedef;
        }
        let fields = || layout.fields.iter().filter(|field| field.ty.bytes() > 0);
        let names = host_names(fields().map(|field| &field.name), |name| self.is_reserved(name));
        let (mut members, mut offsets) = (String::new(), String::new());
        for (field, name) in fields().zip(names) {
            members += &format!("    {} {name};\n", self.memory_type(&field.ty));
            offsets +=
                &format!("KCC_LAYOUT(offsetof(struct {tag}, {name}) == {});\n", field.offset);
        }
        let (guard, bytes) = (format!("KCC_STRUCT_{:016X}", fingerprint(layout)), layout.bytes);
        format!(
            "#ifndef {guard}\n#define {guard}\nstruct {tag} {{\n{members}}};\n\
             KCC_LAYOUT(sizeof(struct {tag}) == {bytes});\n{offsets}#endif\n{typedef}"
        )
    }

    fn function(&self, export: &Export) -> String {
        let (function, cuda) = (self.interface.function(export), self.interface.is_cuda());
        let is_reserved = |name: &str| self.is_reserved(name) || (cuda && name == "stream");
        let names = host_names(export.params.iter().map(|param| &param.name), is_reserved);
        let declare = |(param, name): (&crate::ir::Param, String)| {
            let ty = self.memory_type(&param.ty);
            match (array_of(function, param), &param.ty) {
                (Some(array), _) if !array.space.is_read_only() => format!("{ty} *{name}"),
                (Some(_), _) | (None, DataType::Struct(_)) => format!("const {ty} *{name}"),
                (None, DataType::Scalar(Type::F16 | Type::BF16)) => format!("float {name}"),
                (None, DataType::Scalar(_)) => format!("{ty} {name}"),
            }
        };
        let mut params: Vec<_> = export.params.iter().zip(names).map(declare).collect();
        if cuda {
            params.push("void *stream".to_owned());
        }
        let params = if params.is_empty() { "void".to_owned() } else { params.join(", ") };
        format!("{}int {}({params});\n", comment(&export.docs), self.interface.symbol(export))
    }
}

/// Equal for structs of the same names and types, which all headers then define as one C type.
fn fingerprint(layout: &StructLayout) -> u64 {
    let fields = layout.fields.iter().map(|field| match &field.ty {
        DataType::Scalar(ty) => format!("{}: {ty}", field.name),
        DataType::Struct(inner) => format!("{}: {}", field.name, fingerprint(inner)),
    });
    FxBuildHasher.hash_one((&layout.name, fields.collect::<Vec<_>>()))
}

fn scalar_in_memory(ty: Type) -> String {
    match ty {
        Type::Bool => "bool".to_owned(),
        Type::F16 | Type::BF16 => "uint16_t".to_owned(),
        Type::F32 => "float".to_owned(),
        Type::F64 => "double".to_owned(),
        _ => format!("{}int{}_t", if ty.is_signed() { "" } else { "u" }, ty.bits()),
    }
}

/// A documentation comment, in which nothing can start or end a comment or be a trigraph.
fn comment(text: &str) -> String {
    let defuse =
        |line: String| line.replace("*/", "*\\/").replace("/*", "/\\*").replace("??/", "?\\?/");
    match &comment_lines(text).map(defuse).collect::<Vec<_>>()[..] {
        [] => String::new(),
        [line] => format!("/** {line} */\n"),
        lines => {
            let starred =
                lines.iter().map(|line| format!(" * {line}").trim_end().to_owned() + "\n");
            format!("/**\n{} */\n", starred.collect::<String>())
        }
    }
}

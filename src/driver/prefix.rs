//! The start of C names.

use std::path::Path;

use crate::diagnostic::{Diagnostic, codes};
use crate::emit::bindings::c;
use crate::emit::interface::Interface;

/// The functions of the system that compiled code may call. An export would take their place.
const IMPORTS: [&str; 16] = [
    "GOMP_parallel",
    "__tls_get_addr",
    "aligned_alloc",
    "fflush",
    "fma",
    "fmaf",
    "free",
    "memcpy",
    "memmove",
    "memset",
    "omp_get_num_threads",
    "omp_get_thread_num",
    "printf",
    "pthread_atfork",
    "sysconf",
    "vsnprintf",
];

/// The file's stem and `_`, made into a C name: `2d-blur.k` gives `_2d_blur_`.
pub fn default_prefix(source: &Path) -> String {
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    format!("{}{stem}_", if stem.starts_with(|it: char| it.is_ascii_digit()) { "_" } else { "" })
}

pub fn is_c_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
}

/// An error for each export whose C name means something else already.
pub fn check_symbols(interface: &Interface) -> Vec<Diagnostic> {
    let exports = interface.program.exports.iter().map(|export| (export, interface.symbol(export)));
    exports
        .filter(|(_, symbol)| c::is_predefined(symbol) || IMPORTS.contains(&symbol.as_str()))
        .map(|(export, symbol)| {
            Diagnostic::error(
                codes::RESERVED_SYMBOL,
                format!("a C function cannot be named `{symbol}`"),
            )
            .label(
                export.span,
                format!("with the prefix `{}`, this gets that name", interface.prefix),
            )
            .help("rename it, or choose another prefix with `--prefix`")
        })
        .collect()
}

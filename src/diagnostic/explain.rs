//! The long form of each code: the pages of `docs/errors/`, embedded by the build script.

/// Each code with its page, in Markdown, in the order of the codes.
pub const EXPLANATIONS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/explanations.rs"));

/// The page of a code such as `E0101`, in either case.
pub fn explain(code: &str) -> Option<&'static str> {
    EXPLANATIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(code)).map(|&(_, page)| page)
}

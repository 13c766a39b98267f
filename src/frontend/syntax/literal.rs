//! The values of number and string literals.

use std::str::Chars;

use num_bigint::BigInt;

use crate::diagnostic::{Diagnostic, codes};
use crate::frontend::ast::{ExprKind, FloatLiteral};
use crate::source::Span;

/// Room for every digit of any `f64`.
const NUMBER_LENGTH_LIMIT: usize = 2048;

pub fn number(text: &str, span: Span) -> Result<ExprKind, Box<Diagnostic>> {
    if text.len() > NUMBER_LENGTH_LIMIT {
        let title = format!("this number is longer than {NUMBER_LENGTH_LIMIT} characters");
        return Err(Diagnostic::error(codes::BAD_NUMBER, title).label(span, "too long").into());
    }
    value_of(text).ok_or_else(|| bad_number(text, span).into())
}

fn value_of(text: &str) -> Option<ExprKind> {
    let text = text.replace('_', "");
    if let Some(digits) = text.strip_prefix("0x") {
        integer(digits, 16).map(ExprKind::Int).or_else(|| hexadecimal_float(digits))
    } else if let Some(digits) = text.strip_prefix("0b") {
        integer(digits, 2).map(ExprKind::Int)
    } else {
        integer(&text, 10).map(ExprKind::Int).or_else(|| decimal_float(&text))
    }
}

fn integer(digits: &str, radix: u32) -> Option<BigInt> {
    BigInt::parse_bytes(digits.as_bytes(), radix)
}

fn decimal_float(text: &str) -> Option<ExprKind> {
    Some(ExprKind::Float(FloatLiteral { single: text.parse().ok()?, double: text.parse().ok()? }))
}

/// Goes through the exact decimal form, so that the standard library rounds it.
fn hexadecimal_float(text: &str) -> Option<ExprKind> {
    /// Beyond this exponent every literal is zero or infinite.
    const FAR: i64 = 8 * NUMBER_LENGTH_LIMIT as i64;
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if whole.is_empty() {
        return None;
    }
    let digits = integer(&format!("{whole}{fraction}"), 16)?;
    let exponent = exponent.parse::<i64>().ok()?.clamp(-FAR, FAR) - 4 * fraction.len() as i64;
    decimal_float(&if exponent >= 0 {
        (digits << exponent).to_string()
    } else {
        format!("{}e{exponent}", digits * BigInt::from(5).pow(-exponent as u32))
    })
}

fn bad_number(text: &str, span: Span) -> Diagnostic {
    const RUST: [&str; 12] =
        ["bf16", "f16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"];
    const C: [&str; 9] = ["ull", "usize", "isize", "ul", "ll", "u", "l", "f", "h"];
    let lower = text.to_ascii_lowercase();
    let suffixed = RUST.iter().chain(&C).find_map(|suffix| {
        let bare = text[..lower.strip_suffix(suffix)?.len()].trim_end_matches('_');
        value_of(bare).map(|_| (bare, suffix))
    });
    let Some((bare, suffix)) = suffixed else {
        return Diagnostic::error(codes::BAD_NUMBER, format!("`{text}` is not a number"))
            .label(span, "cannot be read")
            .note("numbers look like `12`, `1_000`, `0xFF`, `0b101`, `1.0`, `1e-3` or `0x1.8p-3`");
    };
    let written = if RUST.contains(suffix) { format!("{suffix}({bare})") } else { bare.to_owned() };
    Diagnostic::error(codes::BAD_NUMBER, format!("a number has no suffix: write `{written}`"))
        .label(span, "a literal takes the type that its place asks for")
        .fix(format!("write `{written}`"), span, written)
}

/// The value of a closed string literal, given with its quotes.
pub fn string(text: &str, span: Span) -> Result<String, Box<Diagnostic>> {
    let mut rest = text[1..text.len() - 1].chars();
    let offset = |rest: &Chars| span.end as usize - 1 - rest.as_str().len();
    let mut value = String::new();
    while let Some(character) = rest.next() {
        if character != '\\' {
            value.push(character);
        } else if rest.as_str().starts_with(['\n', '\r']) {
            rest = rest.as_str().trim_start_matches([' ', '\t', '\n', '\r']).chars();
        } else {
            let start = offset(&rest) - 1;
            let escaped = escape(&mut rest);
            value.push(
                escaped.ok_or_else(|| bad_escape(Span::new(span.file, start..offset(&rest))))?,
            );
        }
    }
    // Strings reach C, where a zero byte would end them.
    Ok(value.replace('\0', "\\0"))
}

fn escape(rest: &mut Chars) -> Option<char> {
    let code_point = |digits: &str| {
        let plain = digits.len() <= 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        char::from_u32(u32::from_str_radix(digits, 16).ok().filter(|_| plain)?)
    };
    match rest.next()? {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        '0' => Some('\0'),
        same @ ('\\' | '"' | '\'') => Some(same),
        'x' => code_point(&String::from_iter([rest.next()?, rest.next()?])).filter(char::is_ascii),
        'u' => {
            let (digits, after) = rest.as_str().strip_prefix('{')?.split_once('}')?;
            *rest = after.chars();
            code_point(&digits.replace('_', ""))
        }
        _ => None,
    }
}

fn bad_escape(span: Span) -> Diagnostic {
    Diagnostic::error(codes::BAD_ESCAPE, "this escape stands for no character")
        .label(span, "not an escape")
        .note(r#"the escapes are `\n \r \t \0 \\ \" \'`, `\x00` to `\x7F`, and `\u{1F600}`"#)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn float(text: &str) -> (f32, f64) {
        match value_of(text) {
            Some(ExprKind::Float(literal)) => (literal.single, literal.double),
            other => panic!("{text} is {other:?}"),
        }
    }

    #[test]
    fn floats_round_once_to_each_width() {
        assert_eq!(float("0x1.8p-3"), (0.1875, 0.1875));
        assert_eq!(float("0x1p-1074"), (0.0, f64::from_bits(1)));
        assert_eq!(float("0x1p99999"), (f32::INFINITY, f64::INFINITY));
        assert_eq!(float("1_0e-1"), (1.0, 1.0));
        // Just above a tie of `f32`, by less than an `f64` can hold.
        assert_eq!(float("0x1.00000100000000001p0").0, 1.0 + f32::EPSILON);
    }

    #[test]
    fn malformed_numbers_have_no_value() {
        for text in ["0x", "0b2", "1e", "1e+", "1.2.3", "0x1.8", "0x.8p0", "1f", "0b1.0"] {
            assert!(value_of(text).is_none(), "{text}");
        }
    }

    #[test]
    fn escapes_are_those_of_rust() {
        let read = |text: &str| string(text, Span { end: text.len() as u32, ..Span::default() });
        assert_eq!(read("\"a\\t\\x41\\u{e9}\\\"\\\r\n  b\"").unwrap(), "a\tAé\"b");
        for text in [r#""\q""#, r#""\x80""#, r#""\x+1""#, r#""\u{d800}""#, r#""\u{}""#, r#""\xé""#]
        {
            assert!(read(text).is_err(), "{text}");
        }
    }
}

//! Messages as `printf` takes them, which gives the same text on a CPU and on a GPU.

use super::body::Lowering;
use super::builder::Val;
use super::scalar::Arithmetic;
use crate::ir::{Message, Part, Site, Type};

pub struct Format<'c> {
    pub text: String,
    /// Each is 8 bytes: an `i64`, an `f64` or a pointer.
    pub arguments: Vec<Val<'c>>,
}

impl<'c> Format<'c> {
    /// The line that `@print` writes. Of a vector, it shows `lane`.
    pub fn line<'a>(
        code: &mut impl Lowering<'a, 'c>,
        message: &Message,
        lane: Option<Val<'c>>,
    ) -> Self
    where
        'c: 'a,
    {
        let mut format = Format::of(code, message, lane);
        format.text.push('\n');
        format
    }

    /// The report of a check that failed at `site`.
    pub fn failure<'a>(
        code: &mut impl Lowering<'a, 'c>,
        site: Site,
        message: &Message,
        lane: Option<Val<'c>>,
    ) -> Self
    where
        'c: 'a,
    {
        let format = Format::of(code, message, lane);
        let body = code.body();
        body.locate(site);
        Format {
            text: format!("{}: {}", body.unit.place(body.function.user_span(site)), format.text),
            ..format
        }
    }

    fn of<'a>(code: &mut impl Lowering<'a, 'c>, message: &Message, lane: Option<Val<'c>>) -> Self
    where
        'c: 'a,
    {
        let b = code.builder();
        let mut format = Format { text: String::new(), arguments: Vec::new() };
        for part in message {
            match part {
                Part::Text(text) => format.text += &literal(text),
                Part::Value(value) => {
                    let lowered = code.value(*value);
                    let shown = lane.map_or(lowered, |lane| b.extract(lowered, lane));
                    let body = code.body();
                    format.push(body.arithmetic, shown, body.function.ty(*value));
                }
            }
        }
        format
    }

    fn push(&mut self, arithmetic: Arithmetic<'_, 'c>, value: Val<'c>, ty: Type) {
        let b = arithmetic.b;
        let (specifier, argument) = if ty == Type::Bool {
            ("%s", b.select(value, b.c_string("true"), b.c_string("false")))
        } else if ty.is_float() {
            // Without its sign, a NaN is not shown as `-nan`.
            let wide = arithmetic.convert(value, ty, Type::F64);
            let shown = b.select(b.is_nan(wide), b.float_like(wide, f64::NAN), wide);
            (if ty == Type::F64 { "%.17g" } else { "%.9g" }, shown)
        } else {
            (if ty.is_signed() { "%lld" } else { "%llu" }, b.resize(value, 64, ty.is_signed()))
        };
        self.text += specifier;
        self.arguments.push(argument);
    }
}

/// A format that shows `text`.
pub fn literal(text: &str) -> String {
    text.replace('%', "%%")
}

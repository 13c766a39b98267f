//! The text of a scalar, as every target prints it.

use crate::ir::{Const, Type};

/// See [`crate::ir::Part::Value`].
pub fn printed(value: Const) -> String {
    match value.ty() {
        Type::Bool => value.as_bool().to_string(),
        Type::F64 => general(value.as_float(), 17),
        ty if ty.is_float() => general(value.as_float(), 9),
        _ => value.as_int().to_string(),
    }
}

/// C's `%g` with `digits` significant digits.
fn general(value: f64, digits: i32) -> String {
    if !value.is_finite() {
        return value.to_string().to_lowercase();
    }
    let scientific = format!("{value:.*e}", digits as usize - 1);
    let (mantissa, exponent) = scientific.split_once('e').expect("`e` writes an exponent");
    let exponent: i32 = exponent.parse().expect("an exponent is an integer");
    if (-4..digits).contains(&exponent) {
        trimmed(&format!("{value:.*}", (digits - 1 - exponent) as usize)).to_owned()
    } else {
        format!("{}e{exponent:+03}", trimmed(mantissa))
    }
}

fn trimmed(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_print_as_in_c() {
        for (ty, value, text) in [
            (Type::F32, 0.1, "0.100000001"),
            (Type::F32, -0.0, "-0"),
            (Type::F32, 1e8, "100000000"),
            (Type::F32, 1e9, "1e+09"),
            (Type::F32, 1e-5, "9.99999975e-06"),
            (Type::F64, 0.0001, "0.0001"),
            (Type::F64, 1e300, "1.0000000000000001e+300"),
            (Type::F16, f64::NEG_INFINITY, "-inf"),
            (Type::F64, -f64::NAN, "nan"),
        ] {
            assert_eq!(printed(Const::float(ty, value)), text);
        }
    }
}

// Taking floats apart and putting them together, and sums that keep their rounding error.
//
// Throughout the library, a product directly under `+` or `-` is meant to fuse, and whole numbers
// are held in floats: that spares conversions, and 64-bit integers where `T` is `f32`.

/// `single` where `T` is `f32`, else `double`.
fn _by_type<T>(single: f32, double: f64) -> T {
    if T == f32 { return single; } else { return double; }
}

/// Adding this rounds a small number to a whole one, which is then the low bits of the sum.
fn _rounder<T>() -> T {
    return _by_type::<T>(0x1.8p23, 0x1.8p52);
}

fn _exponent_bias<T>() -> T {
    return _by_type::<T>(127.0, 1023.0);
}

/// A `_rounder` whose sums suit `_scale`.
fn _scale_rounder<T>() -> T {
    return _rounder::<T>() + 2.0 * _exponent_bias::<T>();
}

/// The low 32 bits.
fn _low_bits<T>(x: T) -> u32 {
    if T == f32 { return bitcast::<u32>(x); } else { return u32(bitcast::<u64>(x)); }
}

/// Whether the sign bit is set, as it is in -0.
fn _has_sign<T>(x: T) -> bool {
    if T == f32 { return bitcast::<i32>(x) < 0; } else { return bitcast::<i64>(x) < 0; }
}

/// `min(x, limit)`, but a NaN stays one. It is a single instruction on x86.
fn _at_most<T>(x: T, limit: T) -> T {
    return if limit < x { limit } else { x };
}

/// `max(x, limit)`, but a NaN stays one.
fn _at_least<T>(x: T, limit: T) -> T {
    return if x < limit { limit } else { x };
}

/// 2^n for a whole `n`, if that is a normal number.
fn _power_of_two<T>(n: T) -> T {
    let biased = n + (_rounder::<T>() + _exponent_bias::<T>());
    if T == f32 {
        return bitcast::<f32>(bitcast::<u32>(biased) << 23);
    } else {
        return bitcast::<f64>(bitcast::<u64>(biased) << 52);
    }
}

/// `x` 2^n, given `n + _scale_rounder()`. Two factors reach subnormals and infinity, and only the
/// second product rounds.
fn _scale<T>(x: T, biased: T) -> T {
    if T == f32 {
        let bits = bitcast::<u32>(biased);
        let half = bits >> 1 << 23;
        return x * bitcast::<f32>(half) * bitcast::<f32>((bits << 23) - half);
    } else {
        let bits = bitcast::<u64>(biased);
        let half = bits >> 1 << 52;
        return x * bitcast::<f64>(half) * bitcast::<f64>((bits << 52) - half);
    }
}

fn _is_positive_normal<T>(x: T) -> bool {
    if T == f32 {
        return bitcast::<u32>(x) - 0x0080_0000 < 0x7F00_0000;
    } else {
        return u32(bitcast::<u64>(x) >> 32) - 0x0010_0000 < 0x7FE0_0000;
    }
}

/// `_split` for a positive normal number.
fn _split_normal<T>(x: T) -> (T, T) {
    if T == f32 {
        let least = bitcast::<i32>(f32(_SQRT_HALF));
        let offset = bitcast::<i32>(x) - least;
        return (bitcast::<f32>((offset & 0x7F_FFFF) + least), f32(offset >> 23));
    } else {
        let least = bitcast::<i64>(f64(_SQRT_HALF));
        let offset = bitcast::<i64>(x) - least;
        let exponent = i32(offset >> 32) >> 20;
        return (bitcast::<f64>((offset & 0xF_FFFF_FFFF_FFFF) + least), f64(exponent));
    }
}

/// `(m, e)` with x = m 2^e and `m` between sqrt(1/2) and sqrt(2). Where log(x) is not finite, `e`
/// is that logarithm and `m` is still in its interval.
fn _split<T>(x: T) -> (T, T) {
    var (m, e) = _split_normal(x);
    if !_is_positive_normal(x) {
        (m, e) = _split_normal(x * 0x1.0p64);
        e = if x > 0.0 { e - 64.0 } else { NAN };
        e = if x == 0.0 { -INF } else if x == INF { INF } else { e };
    }
    return (m, e);
}

/// The rounded product and what it lacks.
fn _exact_product<T>(a: T, b: T) -> (T, T) {
    let product = a * b;
    return (product, a * b - product);
}

/// The rounded sum and what it lacks, if `large` is zero or has no lower exponent than `small`.
fn _ordered_sum<T>(large: T, small: T) -> (T, T) {
    let sum = large + small;
    return (sum, (large - sum) + small);
}

/// The rounded sum and what it lacks.
fn _exact_sum<T>(a: T, b: T) -> (T, T) {
    let sum = a + b;
    let from_b = sum - a;
    return (sum, (a - (sum - from_b)) + (b - from_b));
}

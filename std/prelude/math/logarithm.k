// Logarithms. With x = (1 + f) 2^e, log(x) = e log(2) + log(1 + f), and `f` is small and exact.
// The special values all come from `e`: see `_split`.

fn _log_of_parts<T>(f: T, e: T) -> T {
    // The f32 nearest to log(2) happens to be near enough.
    if T == f32 { return e * _LN_2 + (f * f * _log_tail(f) + f); }
    let (ln_2, ln_2_low) = _ln_2::<T>();
    return e * ln_2 + (f + (f * f * _log_tail(f) + e * ln_2_low));
}

/// (unit + unit_low) log(1 + f) + small.
fn _scaled_log1p<T>(f: T, unit: T, unit_low: T, small: T) -> T {
    return f * unit + (f * (f * unit * _log_tail(f) + unit_low) + small);
}

/// log(x) as a sum of two floats, with about 11 bits more than one holds. Where the first is not
/// finite, the second means nothing.
fn _wide_log<T>(x: T) -> (T, T) {
    // log(m) = 2 atanh(s) = 2 (s + s^3 (1/3 + s^2 tail)), where s = (m - 1) / (m + 1).
    let (m, e) = _split(x);
    let f = m - 1.0;
    let inverse = 1.0 / (m + 1.0);
    let s = f * inverse;
    let s_low = ((f - 2.0 * s) - s * f) * inverse;

    let (square, square_low) = _exact_product(s, s);
    let (cube, cube_low) = _exact_product(square, s);
    let (third, third_low) = _third::<T>();
    let (series, series_low) = _ordered_sum(third, square * _atanh_tail(square) + third_low);
    let (term, term_low) = _exact_product(cube, series);
    let (atanh, atanh_low) = _ordered_sum(s, term);
    var low = (square * square + square) * s_low + s_low;
    low += (square_low * s + cube_low) * series + (cube * series_low + term_low);

    let (ln_2, ln_2_low) = _ln_2::<T>();
    let (sum, sum_low) = _ordered_sum(e * ln_2, 2.0 * atanh);
    return (sum, e * ln_2_low + (2.0 * (atanh_low + low) + sum_low));
}

/// The natural logarithm.
fn log<T>(x: T) -> T {
    if T == f32 {
        if _fastmath() && _on_gpu() { return _approximate_log2(x) * _LN_2; }
    }
    let (m, e) = _split(x);
    return _log_of_parts(m - 1.0, e);
}

/// The logarithm to base 2. Exact for a power of two.
fn log2<T>(x: T) -> T {
    if T == f32 {
        if _fastmath() && _on_gpu() { return _approximate_log2(x); }
    }
    let (m, e) = _split(x);
    let (unit, unit_low) = _log2_e::<T>();
    return e + _scaled_log1p(m - 1.0, unit, unit_low, 0.0);
}

/// The logarithm to base 10.
fn log10<T>(x: T) -> T {
    if T == f32 {
        if _fastmath() && _on_gpu() { return _approximate_log2(x) * _LOG10_2; }
    }
    let (m, e) = _split(x);
    let (unit, unit_low) = _log10_e::<T>();
    let (doubling, doubling_low) = _log10_2::<T>();
    return e * doubling + _scaled_log1p(m - 1.0, unit, unit_low, e * doubling_low);
}

/// `log(1 + x)`, accurate near zero too.
fn log1p<T>(x: T) -> T {
    let (m, e) = _split(x + 1.0);
    // Taking `f` from `x` itself brings back the bits that the sum dropped.
    let scale = _power_of_two(-e);
    let f = if abs(e) < 64.0 { x * scale + (scale - 1.0) } else { m - 1.0 };
    return copysign(_log_of_parts(f, e), x);
}

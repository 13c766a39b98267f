// The error function and its complement.

/// One polynomial serves every `a`: with v = 2 - 2 sqrt(erfc(a)), erf(a) = v - v^2 / 4, which
/// keeps the relative accuracy of `v` near zero and hides its errors as the result nears 1.
fn _unsigned_erf_f32(a: f32) -> f32 {
    let bounded = _at_most(a, 3.875);
    let v = bounded * _erf_root(bounded) + bounded;
    return v - 0.25 * v * v;
}

fn _unsigned_erf_f64(a: f64) -> f64 {
    if a < 1.0 { return a * _erf_slope(a * a) + a; }
    return 1.0 - exp(_log_erfc(_at_most(a, 6.0) - 1.0));
}

/// The error function.
fn erf<T>(x: T) -> T {
    if T == f32 {
        return copysign(_unsigned_erf_f32(abs(x)), x);
    } else {
        return copysign(_unsigned_erf_f64(abs(x)), x);
    }
}

/// `1 - erf(x)`, accurate for large `x` too.
fn erfc<T>(x: T) -> T {
    // erfc(a) = t exp(P(t) - a^2), where t = 1 / (a + 2).
    let a = _at_most(abs(x), 28.0);
    let t = 1.0 / (a + 2.0);
    // The relative error of `t`, times about d log(t exp(P(t))) / d log(t), corrects the exponent.
    let (rest, rest_low) = _ordered_sum(T(1.0), -2.0 * t);
    let correction = ((rest - t * a) + rest_low) * (2.5 * t + 1.0);

    let (square, square_low) = _exact_product(a, a);
    let (high, low) = _exact_sum(_erfc_exponent(2.0 * t - 0.5), -square);
    let upper = _exp_of_sum(high, low + (correction - square_low), t);
    if a < _by_type::<T>(0x1.0p-9, 0x1.0p-19) { return 1.0 - x * _TWO_OVER_SQRT_PI; }
    return if x < 0.0 { 2.0 - upper } else { upper };
}

// The gamma function, through its logarithm held as a sum of two floats.

/// The sum of two such sums.
fn _wide_sum<T>(a: T, a_low: T, b: T, b_low: T) -> (T, T) {
    let (high, low) = _exact_sum(a, b);
    return (high, low + (a_low + b_low));
}

/// log(high + low), for a positive sum.
fn _wide_log_of_sum<T>(high: T, low: T) -> (T, T) {
    let (logarithm, logarithm_low) = _wide_log(high);
    return (logarithm, logarithm_low + low / high);
}

/// Stirling's series: (x - 1/2) (log(x) - 1) + (log(2 pi) - 1) / 2 + tail / x.
fn _log_gamma_large<T>(x: T) -> (T, T) {
    let (logarithm, logarithm_low) = _wide_log(x);
    let (high, low) = _exact_product(x - 0.5, logarithm - 1.0);
    let (offset, offset_low) = _stirling_offset::<T>();
    let inverse = 1.0 / x;
    let tail = inverse * _stirling_tail(inverse * inverse) + offset_low;
    let (rest, rest_low) = _ordered_sum(offset, tail);
    return _wide_sum(high, (x - 0.5) * logarithm_low + low, rest, rest_low);
}

/// For `x` between -1/2 and 5.5: gamma(x + 1) = x gamma(x) leads to a polynomial around 2.
fn _log_gamma_small<T>(x: T) -> (T, T) {
    let n = round(x);
    let f = x - n;
    let (slope, slope_low) = _lgamma_slope::<T>();
    let (linear, linear_low) = _exact_product(f, slope);
    let (near, near_low) = _ordered_sum(linear, f * (f * _lgamma_tail(f) + slope_low));

    // The factors between gamma(x) and gamma(2 + f), which divide below 2.
    var product = if n < 2.0 { abs(x) } else { 1.0 };
    var product_low: T = 0.0;
    if n == 0.0 {
        let (square, square_low) = _exact_product(product, x);
        (product, product_low) = _ordered_sum(product, square);
        product_low += square_low;
    }
    for k in 2..5 {
        let factor = if T(k) < n { f + T(k) } else { 1.0 };
        let (high, low) = _exact_product(product, factor);
        (product, product_low) = (high, product_low * factor + low);
    }
    let (steps, steps_low) = _wide_log_of_sum(product, product_low);
    let sign: T = if n < 2.0 { -1.0 } else { 1.0 };
    return _wide_sum(near, near_low + linear_low, sign * steps, sign * steps_low);
}

/// log(|gamma(x)|) away from the poles, in two parts like `_wide_log`.
fn _log_gamma<T>(x: T) -> (T, T) {
    let reflected = x < -0.5;
    let a = if reflected { -x } else { x };
    var high: T = 0.0;
    var low: T = 0.0;
    if a < 5.5 { (high, low) = _log_gamma_small(a); } else { (high, low) = _log_gamma_large(a); }
    if reflected {
        // |gamma(-a) gamma(a)| = pi / |a sin(pi a)|.
        let f = abs(a - round(a));
        let (sine, sine_low) = _ordered_sum(f, f * f * f * _sine_of_half_turns_tail(f * f));
        let (product, product_low) = _exact_product(a, sine);
        let (divisor, divisor_low) = _wide_log_of_sum(product, a * sine_low + product_low);
        (high, low) = _wide_sum(-high, -low, -divisor, -divisor_low);
    }
    return (high, low);
}

/// `log(abs(tgamma(x)))`, which stays finite far longer than `tgamma`.
fn lgamma<T>(x: T) -> T {
    let (high, low) = _log_gamma(x);
    let pole = x <= 0.0 && floor(x) == x;
    return if pole || is_inf(high) { INF } else { high + low };
}

/// The gamma function: `tgamma(n + 1)` is the factorial of `n`.
fn tgamma<T>(x: T) -> T {
    let (high, low) = _log_gamma(x);
    let size = _exp_of_sum(high, low, 1.0);
    if x > 0.0 { return size; }
    if x == 0.0 { return 1.0 / x; }
    let whole = floor(x);
    return if whole == x { NAN } else if floor(0.5 * whole) == 0.5 * whole { size } else { -size };
}

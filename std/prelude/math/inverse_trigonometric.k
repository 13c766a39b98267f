// Inverse circular functions. Each is a multiple of pi/2 plus an odd series in a small argument.

/// quarter_turns pi/2 + r + r square tail, where the large terms cancel before the small ones join.
fn _offset_series<T>(quarter_turns: T, r: T, square: T, tail: T) -> T {
    // With this split, the first sum does not round to a coarser grid than the result's.
    let (half_pi, half_pi_low) = _coarse_half_pi::<T>();
    return (quarter_turns * half_pi + r) + (r * square * tail + quarter_turns * half_pi_low);
}

/// `(r, square)` for the series of asin: that of `a` itself or, above 1/2, that of
/// acos(a) = 2 asin(sqrt((1 - a) / 2)), with the factor 2 in `r`.
fn _reduce_arcsine<T>(a: T) -> (T, T) {
    let square = if a > 0.5 { 0.5 - 0.5 * a } else { a * a };
    return (if a > 0.5 { 2.0 * sqrt(square) } else { a }, square);
}

/// The angle in [-pi/2, pi/2] whose sine is `x`.
fn asin<T>(x: T) -> T {
    let (r, square) = _reduce_arcsine(abs(x));
    let outer = abs(x) > 0.5;
    let signed = if outer { -r } else { r };
    return copysign(_offset_series(T(outer), signed, square, _asin_tail(square)), x);
}

/// The angle in [0, pi] whose cosine is `x`.
fn acos<T>(x: T) -> T {
    let (r, square) = _reduce_arcsine(abs(x));
    let quarter_turns: T = if x > 0.5 { 0.0 } else if x < -0.5 { 2.0 } else { 1.0 };
    let signed = if abs(x) > 0.5 { copysign(r, x) } else { -x };
    return _offset_series(quarter_turns, signed, square, _asin_tail(square));
}

/// quarter_turns pi/2 + atan(r), for |r| <= 1.
fn _offset_atan<T>(quarter_turns: T, r: T) -> T {
    let square = r * r;
    return _offset_series(quarter_turns, r, square, _atan_tail(square));
}

/// The angle in [-pi/2, pi/2] whose tangent is `x`.
fn atan<T>(x: T) -> T {
    let a = abs(x);
    let steep = a > 1.0;
    return copysign(_offset_atan(T(steep), if steep { -1.0 / a } else { a }), x);
}

/// The angle in [-pi, pi] from the positive x axis to the point (x, y).
fn atan2<T>(y: T, x: T) -> T {
    let (rise, run) = (abs(y), abs(x));
    let (steep, left) = (rise > run, _has_sign(x));
    let quotient = (if steep { run } else { rise }) / (if steep { rise } else { run });
    // Two zeros count as flat, and two infinities as diagonal.
    let slope = if rise == run { T(run != 0.0) } else { quotient };
    let quarter_turns: T = if steep { 1.0 } else if left { 2.0 } else { 0.0 };
    return copysign(_offset_atan(quarter_turns, if steep == left { slope } else { -slope }), y);
}

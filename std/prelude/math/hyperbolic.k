// Hyperbolic functions. With |x| = n log(2) + r, the addition theorems give sinh and cosh without
// a division or a case for small arguments. All terms are divided by 2^n, so none overflows.

/// `(n + _scale_rounder(), 2^(-2n) / 2, r, sinh(r) - r, cosh(r) - 1)`.
fn _reduce_hyperbolic<T>(x: T) -> (T, T, T, T, T) {
    let a = _at_most(abs(x), _exp_limit::<T>());
    let (biased, n) = _count_doublings(a);
    let r = _remove_doublings(a, n);
    let square = r * r;
    let falling = _power_of_two(-2.0 * _at_most(n, 40.0) - 1.0);
    return (biased, falling, r, r * square * _sinh_tail(square), square * _cosh_tail(square));
}

/// The hyperbolic sine.
fn sinh<T>(x: T) -> T {
    let (biased, falling, r, odd, even) = _reduce_hyperbolic(x);
    let (sinh_n, cosh_n) = (0.5 - falling, 0.5 + falling);
    let rest = cosh_n * r + (sinh_n * even + cosh_n * odd);
    return copysign(_scale(sinh_n + rest, biased), x);
}

/// The hyperbolic cosine.
fn cosh<T>(x: T) -> T {
    let (biased, falling, r, odd, even) = _reduce_hyperbolic(x);
    let (sinh_n, cosh_n) = (0.5 - falling, 0.5 + falling);
    let rest = sinh_n * r + (cosh_n * even + (sinh_n * odd + falling));
    return _scale(0.5 + rest, biased);
}

/// The hyperbolic tangent.
fn tanh<T>(x: T) -> T {
    if T == f32 {
        if _fastmath() && _on_gpu() { return _approximate_tanh(x); }
    }
    let a = _at_most(abs(x), 20.0);
    let square = a * a;
    let near = a * square * _tanh_tail(square) + a;

    let (_, n) = _count_doublings(a + a);
    let r = _remove_doublings(a + a, n);
    let far = 1.0 - 2.0 / ((r * _exp_slope(r) + 1.0) * _power_of_two(n) + 1.0);
    return copysign(if a < 0.75 { near } else { far }, x);
}

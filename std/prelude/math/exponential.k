// Exponentials. With x = n log(2) + r for a whole `n`, exp(x) = 2^n exp(r), and `r` is small.

/// Beyond this, exp overflows or rounds to zero.
fn _exp_limit<T>() -> T {
    return _by_type::<T>(105.0, 750.0);
}

/// `(n + _scale_rounder(), n)` for the whole `n` nearest to x / log(2).
fn _count_doublings<T>(x: T) -> (T, T) {
    let biased = x * _LOG2_E + _scale_rounder::<T>();
    return (biased, biased - _scale_rounder::<T>());
}

/// x - n log(2).
fn _remove_doublings<T>(x: T, n: T) -> T {
    let (ln_2, ln_2_low) = _ln_2::<T>();
    return (x - n * ln_2) - n * ln_2_low;
}

/// expm1(high + low - n log(2)), as an exact head and a smaller tail.
fn _expm1_remainder<T>(high: T, low: T, n: T) -> (T, T) {
    let (ln_2, ln_2_low) = _ln_2::<T>();
    let (head, rest) = (high - n * ln_2, low - n * ln_2_low);
    let r = head + rest;
    return (head, r * r * _exp_tail(r) + rest);
}

/// factor exp(high + low), for a tiny `low`, which may be NaN where `high` is out of range.
fn _exp_of_sum<T>(high: T, low: T, factor: T) -> T {
    let limit = _exp_limit::<T>();
    let x = _at_most(_at_least(high, -limit), limit);
    let (biased, n) = _count_doublings(x);
    let (head, tail) = _expm1_remainder(x, if x == high { low } else { 0.0 }, n);
    return _scale(factor * (head + tail) + factor, biased);
}

/// e to the power of `x`.
fn exp<T>(x: T) -> T {
    if T == f32 {
        if _fastmath() && _on_gpu() { return _approximate_exp2(x * _LOG2_E); }
    }
    let limit = _exp_limit::<T>();
    let bounded = _at_most(_at_least(x, -limit), limit);
    let (biased, n) = _count_doublings(bounded);
    let r = _remove_doublings(bounded, n);
    return _scale(r * _exp_slope(r) + 1.0, biased);
}

/// 2 to the power of `x`. Exact for a whole `x`.
fn exp2<T>(x: T) -> T {
    if T == f32 {
        if _fastmath() && _on_gpu() { return _approximate_exp2(x); }
    }
    let limit = _by_type::<T>(152.0, 1080.0);
    let bounded = _at_most(_at_least(x, -limit), limit);
    let biased = bounded + _scale_rounder::<T>();
    let r = bounded - (biased - _scale_rounder::<T>());
    return _scale(r * _exp2_slope(r) + 1.0, biased);
}

/// `exp(x) - 1`, accurate near zero too.
fn expm1<T>(x: T) -> T {
    let bounded = _at_most(_at_least(x, -40.0), _by_type::<T>(89.0, 710.0));
    let (_, n) = _count_doublings(bounded);
    let (head, tail) = _expm1_remainder(bounded, 0.0, n);
    // Half of the result, as 2^n itself may overflow. The large terms cancel before the tail joins.
    let scale = _power_of_two(n - 1.0);
    let half = scale * tail + (scale * head + (scale - 0.5));
    return if abs(x) < 0x1.0p-60 { x } else { half + half };
}

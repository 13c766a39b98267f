// The `%` of floats.

/// `x` modulo `divisor`, exactly, if both are positive and the quotient's whole part fits a `T`.
fn _short_remainder<T>(x: T, divisor: T) -> T {
    // The rounded quotient may have reached the next whole number.
    let rest = x - trunc(x / divisor) * divisor;
    return if rest < 0.0 { rest + divisor } else { rest };
}

/// C's `fmod`: exact, and with the sign of `x`.
fn _fmod<T>(x: T, y: T) -> T {
    let divisor = abs(y);
    var rest = if abs(x) < INF && divisor > 0.0 { abs(x) } else { NAN };
    // Long division, by multiples of the divisor that leave quotients of about `digits` bits.
    let digits = _by_type::<T>(21.0, 50.0);
    while rest > divisor * _power_of_two(digits + 1.0) {
        let (m, _) = _split(divisor);
        let (_, e) = _split(rest);
        rest = _short_remainder(rest, _scale(m, (e - digits) + _scale_rounder::<T>()));
    }
    return copysign(if rest < divisor { rest } else { _short_remainder(rest, divisor) }, x);
}

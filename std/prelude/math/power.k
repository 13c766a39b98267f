// Powers and roots.

/// `base` to the power of `y`, for a base without a sign.
fn _unsigned_pow<T>(base: T, y: T) -> T {
    if T == f32 {
        if _fastmath() && _on_gpu() { return _approximate_exp2(y * _approximate_log2(base)); }
    }
    let (high, low) = _wide_log(base);
    let (exponent, exponent_low) = _exact_product(y, high);
    return _exp_of_sum(exponent, y * low + exponent_low, 1.0);
}

/// `x` to the power of `y`. A finite negative `x` needs a whole `y`.
fn pow<T>(x: T, y: T) -> T {
    if y == 2.0 { return x * x; }
    let size = _unsigned_pow(abs(x), y);
    var result = if y == 0.0 || abs(x) == 1.0 { 1.0 } else { size };
    if _has_sign(x) {
        if trunc(y) == y {
            result = if trunc(0.5 * y) == 0.5 * y { result } else { -result };
        } else if x < 0.0 && x > -INF {
            result = NAN;
        }
    }
    return result;
}

/// `1 / sqrt(x)`. For `f32` it uses each target's hardware, so the last bits differ among targets.
fn rsqrt<T>(x: T) -> T {
    if T == f32 {
        if _fastmath() && _on_gpu() { return _approximate_rsqrt(x); }
        return _rsqrt(x);
    } else {
        return 1.0 / sqrt(x);
    }
}

/// A Newton step towards the cube root of `x`, where `slope` is about x^(-2/3) / 3.
fn _refine_cbrt<T>(root: T, x: T, slope: T) -> T {
    return (x - root * root * root) * slope + root;
}

/// The cube root.
fn cbrt<T>(x: T) -> T {
    let (m, e) = _split(abs(x));
    let (third, _) = _third::<T>();
    let thirds = (e * third + _rounder::<T>()) - _rounder::<T>();
    let left = e - 3.0 * thirds;
    let reduced = m * _power_of_two(left);

    let seed = _cbrt_seed(m);
    let inverse_square =
        if left == 0.0 { seed } else { seed * (if left < 0.0 { _CBRT_4 } else { _CBRT_QUARTER }) };
    let slope = inverse_square * third;
    var root = _refine_cbrt(reduced * inverse_square, reduced, slope);
    if T == f64 {
        root = _refine_cbrt(_refine_cbrt(root, reduced, slope), reduced, slope);
    }
    return if abs(e) < INF { copysign(root * _power_of_two(thirds), x) } else { x };
}

/// `sqrt(x * x + y * y)`, without overflow or underflow on the way.
fn hypot<T>(x: T, y: T) -> T {
    let (a, b) = (abs(x), abs(y));
    let (large, small) = (if a < b { b } else { a }, if a < b { a } else { b });
    let (up, down) = (_by_type::<T>(0x1.0p100, 0x1.0p700), _by_type::<T>(0x1.0p-100, 0x1.0p-700));
    let huge = large > _by_type::<T>(0x1.0p50, 0x1.0p400);
    let tiny = large < _by_type::<T>(0x1.0p-50, 0x1.0p-400);
    let scale = if huge { down } else if tiny { up } else { 1.0 };
    let unscale = if huge { up } else if tiny { down } else { 1.0 };
    let (u, v) = (large * scale, small * scale);
    return if a == INF || b == INF { INF } else { sqrt(u * u + v * v) * unscale };
}

// Circular functions. With x = n pi/2 + r, each is made of sin(r) and cos(r), chosen by n modulo 4.

/// `_reduce_angle` for any `f32`, with two floats' worth of 2 / pi from where `x` needs them.
@inbounds
fn _reduce_huge_f32(x: f32) -> (f32, u32) {
    let row = bitcast::<u32>(x) >> 27 & 15;
    let (high, low) = (_QUARTER_TURNS[row, 0], _QUARTER_TURNS[row, 1]);
    let wide = f64(x);
    let rounded = wide * high + _rounder::<f64>();
    let fraction = wide * low + (wide * high - (rounded - _rounder::<f64>()));
    let (half_pi, _, _) = _half_pi::<f64>();
    return (f32(fraction * half_pi), _low_bits(rounded));
}

/// 64 bits of `_TWO_OVER_PI_BITS`, from bit `start` on, which is below 1216.
@inbounds
fn _two_over_pi_word(start: u32) -> u64 {
    let (word, shift) = (start >> 6, start & 63);
    return _TWO_OVER_PI_BITS[word] << shift | _TWO_OVER_PI_BITS[word + 1] >> 1 >> (63 - shift);
}

/// `_reduce_angle` for an `f64` of at least 1 in size, by Payne and Hanek's method.
fn _reduce_huge_f64(x: f64) -> (f64, u32) {
    let bits = bitcast::<u64>(abs(x));
    let digits = bits & 0xF_FFFF_FFFF_FFFF | 0x10_0000_0000_0000;
    // Earlier bits of 2 / pi add whole turns. The product has 2 bits before the point, 126 after.
    let start = max(u32(bits >> 52), 1023) - 1013;
    let middle = _two_over_pi_word(start + 64);
    let carried = mul_hi(digits, _two_over_pi_word(start + 128));
    let bottom = digits * middle + carried;
    let top = digits * _two_over_pi_word(start) + mul_hi(digits, middle) + u64(bottom < carried);
    let quadrant = u32((top + 0x2000_0000_0000_0000) >> 62);

    // The signed fraction, in three exact pieces of 42 bits.
    let first = f64(i64(top << 2) >> 22) * 0x1.0p-42;
    let second = f64(i64((top & 0xF_FFFF) << 22 | bottom >> 42)) * 0x1.0p-84;
    let third = f64(i64(bottom & 0x3FF_FFFF_FFFF)) * 0x1.0p-126;
    let (high, low) = _ordered_sum(first, second);
    let (half_pi, half_pi_low, _) = _half_pi::<f64>();
    let r = high * half_pi + (high * half_pi_low + (low + third) * half_pi);
    let signed = if is_inf(x) { NAN } else if x < 0.0 { -r } else { r };
    return (signed, if x < 0.0 { 0 - quadrant } else { quadrant });
}

/// `(r, n)` with x = n pi/2 + r, where |r| is at most about pi/4. Only two bits of `n` count.
fn _reduce_angle<T>(x: T) -> (T, u32) {
    let rounded = x * _TWO_OVER_PI + _rounder::<T>();
    let n = rounded - _rounder::<T>();
    let (high, middle, low) = _half_pi::<T>();
    var r = ((x - n * high) - n * middle) - n * low;
    var quadrant = _low_bits(rounded);
    if abs(x) > _by_type::<T>(0x1.0p16, 0x1.0p32) {
        if T == f32 {
            (r, quadrant) = _reduce_huge_f32(x);
        } else {
            (r, quadrant) = _reduce_huge_f64(x);
        }
    }
    return (r, quadrant);
}

fn _reduced_sin_cos<T>(r: T) -> (T, T) {
    let square = r * r;
    // Adding 0 makes the cube of -0 positive, so that sin(-0) comes out as -0.
    let cube = r * square + 0.0;
    return (cube * _sin_tail(square) + r, square * _cos_tail(square) + 1.0);
}

/// sin(x + quarter_turns pi/2).
fn _turned_sin<T>(x: T, quarter_turns: u32) -> T {
    let (r, n) = _reduce_angle(x);
    let (sine, cosine) = _reduced_sin_cos(r);
    let quadrant = n + quarter_turns;
    let value = if quadrant & 1 == 0 { sine } else { cosine };
    return if quadrant & 2 == 0 { value } else { -value };
}

/// The sine of an angle in radians.
fn sin<T>(x: T) -> T {
    if T == f32 {
        if _fastmath() && _on_gpu() { return _approximate_sin(x); }
    }
    return _turned_sin(x, 0);
}

/// The cosine of an angle in radians.
fn cos<T>(x: T) -> T {
    if T == f32 {
        if _fastmath() && _on_gpu() { return _approximate_cos(x); }
    }
    return _turned_sin(x, 1);
}

/// The tangent of an angle in radians.
fn tan<T>(x: T) -> T {
    if T == f32 {
        if _fastmath() && _on_gpu() {
            return _approximate_sin(x) * _approximate_reciprocal(_approximate_cos(x));
        }
    }
    let (r, quadrant) = _reduce_angle(x);
    let (sine, cosine) = _reduced_sin_cos(r);
    let even = quadrant & 1 == 0;
    return (if even { sine } else { -cosine }) / (if even { cosine } else { sine });
}

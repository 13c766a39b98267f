// Complex numbers, laid out as C's and NumPy's are.
//
// Like all structs they have `+` and `-`, and `*` and `/` by a real number. `C` below is either
// of the two types.

/// NumPy's `complex64`.
struct ComplexF32 { re: f32, im: f32 }

/// NumPy's `complex128`.
struct ComplexF64 { re: f64, im: f64 }

/// The complex conjugate.
fn conj<C>(z: C) -> C {
    return C(z.re, -z.im);
}

/// The product `a b`.
fn complex_mul<C>(a: C, b: C) -> C {
    return C(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

/// The quotient `a / b`. It overflows or vanishes only where its value does.
fn complex_div<C>(a: C, b: C) -> C {
    let (for_a, for_b) = (_scale(a.re, a.im), _scale(b.re, b.im));
    let (top, bottom) = (a * for_a, b * for_b);
    let unit = bottom / max(abs(bottom.re), abs(bottom.im));
    let quotient = complex_mul(top, conj(unit)) / (bottom.re * unit.re + bottom.im * unit.im);
    return quotient * (for_b / for_a);
}

/// The distance from zero, as in `magnitude::<f32>(z)`.
fn magnitude<T, C>(z: C) -> T {
    return T(hypot(z.re, z.im));
}

/// The angle from the positive real axis, from -pi to pi, as in `phase::<f32>(z)`.
fn phase<T, C>(z: C) -> T {
    return T(atan2(z.im, z.re));
}

/// The number of a magnitude and a phase, as in `polar::<ComplexF32>(1.0, angle)`. If both are
/// literals, name their type too: `polar::<ComplexF64, f64>(1.0, 0.5)`.
fn polar<C, T>(radius: T, angle: T) -> C {
    return C(radius * cos(angle), radius * sin(angle));
}

/// `e` to the power of `z`.
fn complex_exp<C>(z: C) -> C {
    let radius = exp(z.re);
    if z.im == 0.0 { return C(radius, z.im); }
    if !is_inf(radius) { return polar::<C>(radius, z.im); }
    // The parts may still be finite.
    let root = exp(0.5 * z.re);
    return polar::<C>(root, z.im) * root;
}

/// The logarithm whose imaginary part is from -pi to pi.
fn complex_log<C>(z: C) -> C {
    let scale = _scale(z.re, z.im);
    var re = log(hypot(z.re * scale, z.im * scale));
    if scale != 1.0 { re -= log(scale); }
    return C(re, atan2(z.im, z.re));
}

/// The square root whose real part is not negative.
fn complex_sqrt<C>(z: C) -> C {
    if z.re == 0.0 && z.im == 0.0 { return C(0.0, z.im); }
    if is_inf(z.im) { return C(abs(z.im), z.im); }
    let scale = _scale(z.re, z.im);
    let scaled = z * scale;
    // The larger part comes from a sum, and the smaller from that, so nothing cancels.
    let larger = sqrt(0.5 * hypot(scaled.re, scaled.im) + 0.5 * abs(scaled.re)) / sqrt(scale);
    let smaller = abs(z.im) / (2.0 * larger);
    return if z.re >= 0.0 {
        C(larger, copysign(smaller, z.im))
    } else {
        C(smaller, copysign(larger, z.im))
    };
}

/// A power of four that takes a number away from the ends of its type's range. It is 1 for most.
fn _scale<T>(re: T, im: T) -> T {
    let size = max(abs(re), abs(im));
    return if is_inf(4.0 * size) { 0.25 } else if size * 0x1.0p-60 == 0.0 { 0x1.0p60 } else { 1.0 };
}

fn _near<C>(a: C, b: C) -> bool {
    return magnitude::<f64>(a - b) <= 1e-6 * magnitude::<f64>(b);
}

@test
pipeline _division_undoes_multiplication() {
    let (a, b) = (ComplexF32(1.0, 2.0), ComplexF32(3.0, -4.0));
    @assert(_near(complex_mul(a, b), ComplexF32(11.0, 2.0)));
    @assert(_near(complex_div(complex_mul(a, b), b), a));
    @assert(_near(complex_div(a * 1e30, b * 1e30), complex_div(a, b)));
}

@test
pipeline _functions_take_the_principal_branch() {
    let z = ComplexF64(-3.0, -4.0);
    @assert(_near(complex_sqrt(z), ComplexF64(1.0, -2.0)));
    @assert(_near(complex_exp(complex_log(z)), z));
    @assert(_near(polar::<ComplexF64>(magnitude::<f64>(z), phase::<f64>(z)), z));
    @assert(phase::<f64>(ComplexF64(-1.0, 0.0)) == PI);
}

@test
pipeline _the_ends_of_the_range_give_what_wider_numbers_do() {
    @private parts: f32[8] = [0.0, 0x1.0p-149, -0x1.8p-140, 1e-30, 0.75, -2.0, 2e38, -3e38];
    for i in 0..64 {
        let z = ComplexF32(parts[i / 8], parts[i % 8]);
        _assert_rounds_to(complex_sqrt(z), complex_sqrt(_wide(z)));
        _assert_rounds_to(complex_log(z), complex_log(_wide(z)));
        for j in 0..64 {
            let w = ComplexF32(parts[j / 8], parts[j % 8]);
            _assert_rounds_to(complex_div(z, w), complex_div(_wide(z), _wide(w)));
        }
    }
    _assert_rounds_to(complex_exp(ComplexF32(89.0, 0.8)), complex_exp(ComplexF64(89.0, 0.8)));
    let (power, root) = (complex_exp(ComplexF32(100.0, 0.0)), complex_sqrt(ComplexF32(1.0, -INF)));
    @assert(power.re == INF && power.im == 0.0 && root.re == INF && root.im == -INF);
}

fn _wide(z: ComplexF32) -> ComplexF64 {
    return ComplexF64(f64(z.re), f64(z.im));
}

fn _assert_rounds_to(got: ComplexF32, want: ComplexF64) {
    let fits = abs(want.re) < 3.4e38 && abs(want.im) < 3.4e38;
    @assert(!fits || magnitude::<f64>(_wide(got) - want) <= 1e-6 * magnitude::<f64>(want) + 3e-45);
}

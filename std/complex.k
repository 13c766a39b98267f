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

/// The quotient `a / b`. It does not square `b`, which might overflow or vanish.
fn complex_div<C>(a: C, b: C) -> C {
    let scaled = b / max(abs(b.re), abs(b.im));
    return complex_mul(a, conj(scaled)) / (b.re * scaled.re + b.im * scaled.im);
}

/// The distance from zero, as in `magnitude::<f32>(z)`.
fn magnitude<T, C>(z: C) -> T {
    return T(hypot(z.re, z.im));
}

/// The angle from the positive real axis, from -pi to pi, as in `phase::<f32>(z)`.
fn phase<T, C>(z: C) -> T {
    return T(atan2(z.im, z.re));
}

/// The number of a magnitude and a phase, as in `polar::<ComplexF32>(1.0, angle)`.
fn polar<C, T>(radius: T, angle: T) -> C {
    return C(radius * cos(angle), radius * sin(angle));
}

/// `e` to the power of `z`.
fn complex_exp<C>(z: C) -> C {
    return polar::<C>(exp(z.re), z.im);
}

/// The logarithm whose imaginary part is from -pi to pi.
fn complex_log<C>(z: C) -> C {
    return C(log(hypot(z.re, z.im)), atan2(z.im, z.re));
}

/// The square root whose real part is not negative.
fn complex_sqrt<C>(z: C) -> C {
    if z.re == 0.0 && z.im == 0.0 { return C(0.0, z.im); }
    // The larger part comes from a sum, and the smaller from that, so nothing cancels.
    let larger = sqrt(0.5 * hypot(z.re, z.im) + 0.5 * abs(z.re));
    let smaller = 0.5 * abs(z.im) / larger;
    return if z.re >= 0.0 {
        C(larger, copysign(smaller, z.im))
    } else {
        C(smaller, copysign(larger, z.im))
    };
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

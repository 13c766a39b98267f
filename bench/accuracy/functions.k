// The math library behind two entry points. The numbers are positions in measure.c's table.

fn choose<T>(function: i32, x: T, y: T) -> T {
    if function == 0 { return rsqrt(x); }
    if function == 1 { return cbrt(x); }
    if function == 2 { return exp(x); }
    if function == 3 { return exp2(x); }
    if function == 4 { return expm1(x); }
    if function == 5 { return log(x); }
    if function == 6 { return log2(x); }
    if function == 7 { return log10(x); }
    if function == 8 { return log1p(x); }
    if function == 9 { return sin(x); }
    if function == 10 { return cos(x); }
    if function == 11 { return tan(x); }
    if function == 12 { return asin(x); }
    if function == 13 { return acos(x); }
    if function == 14 { return atan(x); }
    if function == 15 { return sinh(x); }
    if function == 16 { return cosh(x); }
    if function == 17 { return tanh(x); }
    if function == 18 { return erf(x); }
    if function == 19 { return erfc(x); }
    if function == 20 { return lgamma(x); }
    if function == 21 { return tgamma(x); }
    if function == 22 { return pow(x, y); }
    if function == 23 { return hypot(x, y); }
    if function == 24 { return atan2(x, y); }
    return x % y;
}

kernel evaluate<T>(out: T[n], @const x: T[n], @const y: T[n], function: i32) over (n) {
    let i = @index(global);
    out[i] = choose(function, x[i], y[i]);
}

export singles = evaluate::<f32>;
export doubles = evaluate::<f64>;

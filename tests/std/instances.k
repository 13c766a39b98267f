// The instances of the standard library that compare.py checks against NumPy.

use std.algorithm;
use std.complex;
use std.group;
use std.linalg;
use std.random;
use std.sample;

export sum_f32 = sum::<f32>;
export dot_i64 = dot::<i64>;
export arg_min_f32 = arg_min::<f32>;
export arg_max_u8 = arg_max::<u8>;
export sort_f32 = sort::<f32>;
export sort_i64 = sort::<i64>;
export sort_by_i8 = sort_by_key::<i8, i32>;
export transpose_u16 = transpose::<u16>;
export matvec_f64 = matvec::<f64>;
export matmul_f32 = matmul::<f32>;
export csr_matvec_f32 = csr_matvec::<f32, i32>;
export uniform_f64 = fill_uniform::<f64>;

pipeline running_sum(out: f32[n], @const x: f32[n]) {
    inclusive_scan(out, x, 0.0, |a, b| a + b);
}

/// The last odd value before each place: an operator that does not commute.
pipeline last_odd(out: i32[n], @const x: i32[n]) {
    var odd: i32[n];
    map(odd, x, |v| v * (v & 1));
    exclusive_scan(out, odd, 0, |a, b| if b == 0 { a } else { b });
}

pipeline positives(out: i32[n], count: i64[1], @const x: i32[n]) {
    compact(out, count, x, |v| v > 0);
}

pipeline tally(counts: u32[bins], @const x: i32[n]) {
    histogram(counts, x, |v| v);
}

@workgroup(64)
kernel sort_rows(x: f32[rows, cols]) over groups(rows) {
    group_sort(x[@index(group)], |a, b| a < b);
}

kernel resample(out: f32[n], @const image: u8[h, w], @const at: f32[n, 2], border: i64) over (n) {
    let i = @index(global);
    out[i] = bilinear(image, at[i, 0], at[i, 1], border);
}

/// The quotient of two numbers, and three functions of the first.
kernel complexes(out: f64[n, 4, 2], @const z: f64[n, 2, 2]) over (n) {
    let i = @index(global);
    let (a, b) = (ComplexF64(z[i, 0, 0], z[i, 0, 1]), ComplexF64(z[i, 1, 0], z[i, 1, 1]));
    @private results: ComplexF64[4] = [
        complex_div(a, b),
        complex_sqrt(a),
        complex_exp(a),
        complex_log(a)
    ];
    for k in 0..4 { (out[i, k, 0], out[i, k, 1]) = (results[k].re, results[k].im); }
}

/// How many of `n` numbers are multiples of 3, and the last of them, without storing any.
pipeline thirds(out: i64[2], n: i64) {
    map_reduce(out[0..1], n, |i| i64(i % 3 == 0), 0, |a, b| a + b);
    scan_with(n, |i| if i % 3 == 0 { i } else { 0 }, i64(0), |a, b| max(a, b), |i, _, through| {
        if i == n - 1 { out[1] = through; }
    });
}

/// What each algorithm makes of `n` bytes that count up to 250 again and again, with 255 at the end.
pipeline long_bytes(out: i64[6], n: i64) {
    var x: u8[n];
    var other: u8[n];
    var counts: i64[256];
    tabulate(x, |i| if i == n - 1 { 255 } else { u8(i % 251) });
    arg_max(out[0..1], x);
    histogram(counts, x, |v| v);
    fill(other, 7);
    out[1] = counts[0] + other[n - 1];
    compact(other, out[2..3], x, |v| v < 255);
    out[3] = other[n - 2];
    copy(other, x);
    sort(other);
    (out[4], out[5]) = (other[n - 2], other[counts[0]]);
}

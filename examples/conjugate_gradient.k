// Solves a sparse, symmetric, positive definite system by conjugate gradients.
//
//   kcc run conjugate_gradient.k demo n=1000

use std.algorithm;
use std.linalg;

/// Sets `y` to `a * x + b * y`.
kernel combine(y: f64[n], @const x: f64[n], a: f64, b: f64) over (n) {
    let i = @index(global);
    y[i] = a * x[i] + b * y[i];
}

/// Finds `x` with `A x = b`, to within `tolerance` of the length of `b`.
pipeline solve(
    x: f64[n],
    steps: i64[1],
    @const offsets: i32[n + 1],
    @const columns: i32[entries],
    @const values: f64[entries],
    @const b: f64[n],
    tolerance: f64,
) {
    var residual: f64[n];
    var direction: f64[n];
    var image: f64[n];
    var product: f64[1];
    fill(x, 0.0);
    copy(residual, b);
    copy(direction, b);
    dot(product, b, b);
    var error = product[0];
    let enough = tolerance * tolerance * error;
    var taken = 0;
    while error > enough {
        @assert(taken < 10 * n, "no convergence: is the matrix positive definite?");
        csr_matvec(image, offsets, columns, values, direction);
        dot(product, direction, image);
        let distance = error / product[0];
        combine(x, direction, distance, 1.0);
        combine(residual, image, -distance, 1.0);
        dot(product, residual, residual);
        combine(direction, residual, 1.0, product[0] / error);
        error = product[0];
        taken += 1;
    }
    steps[0] = taken;
}

/// The shape of a string under an even load: its matrix has rows of -1, 2, -1.
pipeline sag(x: f64[n], steps: i64[1]) {
    var offsets: i32[n + 1];
    var columns: i32[3 * n - 2];
    var values: f64[3 * n - 2];
    var load: f64[n];
    tabulate(offsets, |row| i32(clamp(3 * row - 1, 0, 3 * n - 2)));
    tabulate(columns, |k| i32((k + 1) / 3 + (k + 1) % 3 - 1));
    tabulate(values, |k| if k % 3 == 0 { 2.0 } else { -1.0 });
    fill(load, 2.0);
    solve(x, steps, offsets, columns, values, load, 1e-10);
}

pipeline demo(n: i64) {
    var x: f64[n];
    var steps: i64[1];
    sag(x, steps);
    @print("the middle sags by {} after {} steps", x[n / 2], steps[0]);
}

@test
pipeline the_string_hangs_in_a_parabola() {
    var x: f64[20];
    var steps: i64[1];
    sag(x, steps);
    @assert(steps[0] <= 20);
    for i in 0..20 { @assert(abs(x[i] - f64((i + 1) * (20 - i))) < 1e-8); }
}

// Heat spreading through a plate whose surroundings stay at zero.
//
//   kcc run heat.k demo size=100 steps=1000

use std.algorithm;
use std.sample;

/// One explicit step. It is stable up to a `rate` of 0.25.
kernel diffuse(out: f64[h, w], @const u: f64[h, w], rate: f64) over (h, w) {
    let (y, x) = @index(global);
    let vertical = pixel(u, y - 1, x, ZERO) + pixel(u, y + 1, x, ZERO);
    let horizontal = pixel(u, y, x - 1, ZERO) + pixel(u, y, x + 1, ZERO);
    out[y, x] = u[y, x] + rate * (vertical + horizontal - 4.0 * u[y, x]);
}

pipeline solve(u: f64[h, w], rate: f64, steps: i64) {
    var other: f64[h, w];
    for _ in 0..steps / 2 {
        diffuse(other, u, rate);
        diffuse(u, other, rate);
    }
    if steps % 2 == 1 {
        diffuse(other, u, rate);
        copy(flat(u), flat(other));
    }
}

pipeline demo(size: i64, steps: i64) {
    var u: f64[size, size];
    var heat: f64[1];
    fill(flat(u), 100.0);
    solve(u, 0.25, steps);
    sum(heat, flat(u));
    @print("centre {}, mean {}", u[size / 2, size / 2], heat[0] / f64(size * size));
}

fn arch(i: i64, size: i64) -> f64 {
    return sin(PI * f64(i + 1) / f64(size + 1));
}

/// The lowest mode keeps its shape, and shrinks by a known factor at each step.
@test
pipeline the_lowest_mode_decays_as_theory_says() {
    var u: f64[9, 9];
    tabulate(flat(u), |i| arch(i / 9, 9) * arch(i % 9, 9));
    solve(u, 0.25, 7);
    let factor: f64 = cos(PI / 10.0);
    @assert(abs(u[2, 4] - pow(factor, 7.0) * arch(2, 9)) < 1e-14);
}

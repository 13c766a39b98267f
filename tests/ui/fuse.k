kernel double(x: i64[n]) over (n) { x[@index(global)] *= 2; }

use std.linalg;

kernel mirror(out: i64[n], @const x: i64[n]) over (n) {
    out[@index(global)] = x[n - 1 - @index(global)];
}

@fuse //~ E0701
pipeline crossing(a: i64[n], b: i64[n]) {
    double(a);
    mirror(b, a);
}

@fuse //~ E0702
pipeline looping(a: i64[n], rounds: i64) {
    for _ in 0..rounds { double(a); }
}

@fuse //~ E0702
pipeline any_shape(c: f32[n, n], @const a: f32[n, n]) {
    matmul(c, a, a);
}

// Each target has another launch.
@fuse
pipeline one_shape(c: f32[256, 256], @const a: f32[256, 256]) {
    matmul(c, a, a);
}

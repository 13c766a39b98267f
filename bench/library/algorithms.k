use std.algorithm;
use std.linalg;

export total = sum::<f32>;
export product = matmul::<f32>;

pipeline running_sum(out: f32[n], @const x: f32[n]) {
    inclusive_scan(out, x, 0.0, |a, b| a + b);
}

pipeline sorted(out: u32[n], @const x: u32[n]) {
    copy(out, x);
    sort(out);
}

// A module of blas.k. Each build system compiles that again when this changes.

fn scaled_sum(a: f32, x: f32, y: f32) -> f32 {
    return a * x + y;
}

/// Adds `a * x` to `y`.
kernel saxpy(y: f32[n], @const x: f32[n], a: f32) over (n) {
    let i = @index(global);
    y[i] += a * x[i];
}

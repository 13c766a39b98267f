// Arrays as functions. A `fn(i64) -> T` stands for an array to read and a `fn(i64, T)` for one to
// write. Lambdas are always inlined, so mapping, zipping, reversing and halving cost no memory.
//
//   kcc run views.k demo

use std.algorithm;

fn mapped<T>(i: i64, x: fn(i64) -> T, f: fn(T) -> T) -> T {
    return f(x(i));
}

fn zipped<T>(i: i64, x: fn(i64) -> T, y: fn(i64) -> T, f: fn(T, T) -> T) -> T {
    return f(x(i), y(i));
}

fn reversed<T>(i: i64, n: i64, x: fn(i64) -> T) -> T {
    return x(n - 1 - i);
}

/// Element `i` of an array half as long: that of the first half of `x` joined to that of the second.
fn halved<T>(i: i64, n: i64, x: fn(i64) -> T, join: fn(T, T) -> T) -> T {
    return zipped::<T>(i, x, |j| x(n / 2 + j), join);
}

/// Hands each element of `x` to `consume`.
kernel drain<T>(n: i64, x: fn(i64) -> T, consume: fn(i64, T)) over (n) {
    consume(@index(global), x(@index(global)));
}

/// Multiplies `x` by `y` reversed, adds the halves, squares, and stores the result backwards. This
/// is one launch, which reads each input once.
@fuse
pipeline fold(out: f32[n / 2], @const x: f32[n], @const y: f32[n]) {
    drain::<f32>(
        n / 2,
        |i| mapped::<f32>(
            i,
            |j| halved::<f32>(j, n, |k| product(k, x, y), |a, b| a + b),
            |v| v * v
        ),
        |i, v| { out[n / 2 - 1 - i] = v; },
    );
}

fn product(i: i64, @const x: f32[n], @const y: f32[n]) -> f32 {
    return zipped::<f32>(i, |j| x[j], |j| reversed::<f32>(j, n, |k| y[k]), |a, b| a * b);
}

pipeline demo(out: f32[2]) {
    var x: f32[4];
    var y: f32[4];
    tabulate(x, |i| f32(i + 1));
    tabulate(y, |i| f32(10 * i));
    fold(out, x, y);
}

@test
pipeline views_compose() {
    var out: f32[2];
    demo(out);
    @assert(out[1] == (30.0 + 30.0) * (30.0 + 30.0) && out[0] == 40.0 * 40.0);
}

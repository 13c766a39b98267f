// The files of format 1 in this folder were compiled from this one, and must always be readable.

/// A place on a plane.
struct Point { visible: bool, x: f64, y: f32 }

/// Adds `a * x` to `y`.
kernel saxpy(y: f32[n], @const x: f32[n], a: f32) over (n) {
    y[@index(global)] += a * x[@index(global)];
}

@workgroup(4, 8)
kernel shapes(out: Point[rows - 2, ceil_div(cols, 8) * 8], @const idle: u8[rows, cols], odd: u8[1 << k], k: i32, p: Point)
over (rows - 2, ceil_div(cols, 8) * 8) {
    @localmem tile: f32[4, 8] = 0.0;
    let (i, j) = @index(local);
    let (row, col) = @index(global);
    tile[i, j] = p.y + f32(row);
    @synchronize;
    out[row, col].y = tile[3 - i, j];
}

kernel reverse(out: f32[n], @const x: f32[n]) over (n) {
    out[@index(global)] = x[n - 1 - @index(global)];
}

pipeline repeat(y: f32[n], rounds: i64) {
    var mirror: f32[n];
    for _ in 0..rounds {
        reverse(mirror, y);
        saxpy(y, mirror, 0.5);
    }
}

/// One step of diffusion in a block whose faces keep their temperature.
kernel diffuse(out: f64[d, h, w], @const u: f64[d, h, w]) over (d, h, w) {
    let (z, y, x) = @index(global);
    var value = u[z, y, x];
    if z > 0 && z < d - 1 && y > 0 && y < h - 1 && x > 0 && x < w - 1 {
        let around = u[z - 1, y, x]
            + u[z + 1, y, x]
            + u[z, y - 1, x]
            + u[z, y + 1, x]
            + u[z, y, x - 1]
            + u[z, y, x + 1];
        value = 0.25 * value + 0.125 * around;
    }
    out[z, y, x] = value;
}

/// Four steps.
pipeline heat3d(out: f64[d, h, w], @const u: f64[d, h, w]) {
    var between: f64[d, h, w];
    diffuse(between, u);
    diffuse(out, between);
    diffuse(between, out);
    diffuse(out, between);
}

// A producer moves into the launch that reads its cells, by recomputing them or through a tile.

kernel each(n: i64, f: fn(i64)) over (n) { f(@index(global)); }
kernel each2(h: i64, w: i64, f: fn(i64, i64)) over (h, w) { let (y, x) = @index(global); f(y, x); }

kernel blur(out: f32[n], @const x: f32[n]) over (n) {
    let i = @index(global);
    out[i] = x[max(i - 1, 0)] + 2.0 * x[i] + x[min(i + 1, n - 1)];
}

kernel box(out: f32[h, w], @const x: f32[h, w]) over (h, w) {
    let (r, c) = @index(global);
    var sum = 0.0;
    for dr in -2..3 {
        for dc in -1..3 { sum += x[clamp(r + dr, 0, h - 1), clamp(c + dc, 0, w - 1)]; }
    }
    out[r, c] = sum;
}

kernel cross(out: f32[h, w], @const x: f32[h, w]) over (h, w) {
    let (r, c) = @index(global);
    out[r, c] = x[max(r - 1, 0), c] + x[min(r + 1, h - 1), c] - x[r, max(c - 1, 0)] - x[r, min(c + 1, w - 1)];
}

fn costly(x: f32) -> f32 { return sqrt(x * x + 1.0) / (sqrt(abs(x)) + 2.0) + sqrt(abs(x) + 3.0) / 7.0; }

/// launches 1, in memory 0, barriers 0
pipeline edges(out: u8[h, w], @const rgb: u8[h, w, 3]) {
    var grey: f32[h, w];
    var slope: f32[h, w];
    each2(h, w, |r, c| { grey[r, c] = 0.3 * f32(rgb[r, c, 0]) + 0.6 * f32(rgb[r, c, 1]) + 0.1 * f32(rgb[r, c, 2]); });
    cross(slope, grey);
    each2(h, w, |r, c| { out[r, c] = if slope[r, c] > 0.0 { 255 } else { 0 }; });
}

/// launches 1, in memory 0, barriers 0
pipeline twice(out: f32[n], @const x: f32[n]) {
    var t: f32[n];
    blur(t, x);
    blur(out, t);
}

/// launches 1, in memory 0
pipeline channels_and_fill(out: f32[n], @const x: f32[n]) {
    var t: f32[n, 2];
    each(n, |i| { if x[i] > 2.0 { t[i, 0] = x[i]; } t[i, 1] += f32(i); });
    each(n, |i| { out[i] = t[(i + 1) % n, 0] - t[n - 1 - i, i % 2]; });
}

/// launches 1, in memory 0
pipeline producer_has_another_output(out: f32[n], kept: f32[n], @const x: f32[n]) {
    var t: f32[n];
    each(n, |i| { t[i] = x[i] + 1.0; kept[i] += x[i]; });
    blur(out, t);
}

/// launches 1, in memory 0, may fail
pipeline failure_in_a_cell_nobody_reads(out: i64[n], @const x: i64[n]) {
    var t: i64[n];
    each(n, |i| { t[i] = 100 / x[i]; });
    each(n, |i| { out[i] = t[i / 8]; });
}

/// launches 1, in memory 0, barriers 1
pipeline tile_in_two_dimensions(out: f32[h, w], @const x: f32[h, w]) {
    var t: f32[h, w];
    each2(h, w, |r, c| { t[r, c] = costly(x[r, c]); });
    box(out, t);
}

/// launches 1, in memory 0, barriers 1, may fail
pipeline tile_in_one_dimension(out: f32[20 * n], @const x: i64[n]) {
    var t: f32[20 * n, 2];
    each(20 * n, |i| { t[i, 1] = costly(f32(i / x[i / 20])); });
    each(20 * n, |i| {
        for d in -4..5 { if i + d >= 0 && i + d < 20 * n { out[i] += t[i + d, d & 1]; } }
    });
}

/// launches 2, in memory 1
pipeline input_is_overwritten(x: f32[n]) {
    var t: f32[n];
    blur(t, x);
    blur(x, t);
}

/// launches 2, in memory 1
pipeline host_changes_the_input(out: f32[n + 1], x: f32[n + 1], n: i64) {
    var t: f32[n + 1];
    blur(t, x);
    x[0] = 77.0;
    blur(out, t);
}

/// launches 2, in memory 1
pipeline producer_works_in_place(out: f32[n], x: f32[n]) {
    var t: f32[n];
    each(n, |i| { t[i] = x[i]; x[i] += 1.0; });
    blur(out, t);
}

/// launches 2, in memory 1
pipeline producer_accumulates_around_a_loop(out: f32[n], @const x: f32[n]) {
    var t: f32[n];
    for _ in 0..2 {
        each(n, |i| { t[i] += x[i]; });
        blur(out, t);
    }
}

/// launches 2, in memory 1
pipeline read_atomically(out: i64[n], @const x: i64[n]) {
    var t: i64[n];
    each(n, |i| { t[i] = x[i]; });
    each(n, |i| { out[i] = atomic_load(t[n - 1 - i]); });
}

/// launches 2, in memory 1
pipeline read_too_often(out: f32[n], @const x: f32[n]) {
    var t: f32[n];
    blur(t, x);
    each(n, |i| { for j in 0..n { out[i] += t[j]; } });
}

/// launches 1, in memory 0
@fuse
pipeline whatever_it_costs(out: f32[h * w], @const x: f32[h, w]) {
    var t: f32[h, w];
    cross(t, x);
    blur(out, flat(t));
}

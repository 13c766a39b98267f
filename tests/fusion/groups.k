// Dependences within one group: a barrier where one is needed, and temporaries in local memory.

const B = 8;

kernel each(n: i64, f: fn(i64)) over (n) { f(@index(global)); }
kernel each2(h: i64, w: i64, f: fn(i64, i64)) over (h, w) { let (y, x) = @index(global); f(y, x); }

@workgroup(B)
kernel tiled(n: i64, f: fn(i64, i64, i64)) over (n) { f(@index(global), @index(group), @index(local)); }

@workgroup(4)
kernel narrow(n: i64, f: fn(i64)) over (n) { f(@index(global)); }

@workgroup(B)
kernel block_sum(out: i64[ceil_div(n, B)], @const x: i64[n]) over (n) {
    let sum = group_sum(x[@index(global)]);
    if @index(local) == 0 { out[@index(group)] = sum; }
}

@workgroup(2, 4)
kernel minus_corner(out: i64[h, w], @const x: i64[h, w]) over (h, w) {
    let (r, c) = @index(global);
    let (gr, gc) = @index(group);
    out[r, c] = x[r, c] - x[2 * gr, 4 * gc];
}

/// launches 1, in memory 0, barriers 0
pipeline same_item(out: i64[n], @const x: i64[n]) {
    var t: i64[n];
    each(n, |i| { t[i] = x[i] + 1; });
    tiled(n, |i, g, l| { out[i] = t[g * B + l]; });
}

/// launches 1, in memory 0, barriers 1, fills 0
pipeline first_of_group(out: i64[n], @const x: i64[n]) {
    var t: i64[n];
    each(n, |i| { t[i] = x[i] + 1; });
    tiled(n, |i, g, l| { out[i] = t[i] - t[g * B]; });
    each(n, |i| { out[i] += t[i / B * B]; });
}

/// launches 1, in memory 0, barriers 1
pipeline neighbours_in_group(out: i64[n], @const x: i64[n]) {
    var t: i64[n];
    tiled(n, |i, g, l| { if x[i] > 1 { t[i] = x[i]; } });
    tiled(n, |i, g, l| {
        if l > 0 { out[i] += t[i - 1]; }
        if (i ^ 1) < n { out[i] += 3 * t[i ^ 1]; }
        out[i] += 5 * t[max(i - 2, g * B)] + 7 * t[i & -4] + 11 * t[i - i % 2];
        if g * B + (l + 1) % B < n { out[i] += 13 * t[g * B + (l + 1) % B]; }
    });
}

/// launches 1, barriers 2
pipeline overwritten_after_reading(out: i64[n], x: i64[n]) {
    tiled(n, |i, g, l| { out[i] = x[g * B]; });
    each(n, |i| { x[i] = i; });
    tiled(n, |i, g, l| { out[i] += x[g * B]; });
}

/// launches 1, in memory 0, barriers 1
pipeline one_cell_for_each_group(out: i64[n], @const x: i64[n]) {
    var sums: i64[ceil_div(n, B)];
    tiled(n, |i, g, l| { atomic_add(sums[g], x[i]); });
    each(n, |i| { out[i] = sums[i / B]; });
}

/// launches 1, in memory 0
pipeline around_a_collective(out: i64[n], @const x: i64[n]) {
    var squares: i64[n];
    var sums: i64[ceil_div(n, B)];
    each(n, |i| { squares[i] = x[i] * x[i]; });
    block_sum(sums, squares);
    tiled(n, |i, g, l| { out[i] = sums[g] - squares[i]; });
}

/// launches 1, in memory 0, barriers 1
pipeline two_dimensions(out: i64[h, w], x: i64[h, w]) {
    var t: i64[h, w];
    each2(h, w, |r, c| { x[r, c] += 1; t[r, c] = x[r, c]; });
    minus_corner(out, t);
}

/// launches 2
pipeline across_groups(out: i64[n], x: i64[n]) {
    tiled(n, |i, g, l| { x[i] += 1; });
    tiled(n, |i, g, l| { out[i] = x[min(g * B + l + 1, n - 1)]; });
}

/// launches 2
pipeline mask_is_too_wide(out: i64[n], x: i64[n]) {
    tiled(n, |i, g, l| { x[i] += 1; });
    tiled(n, |i, g, l| { if (i ^ B) < n { out[i] = x[i ^ B]; } });
}

/// launches 2
pipeline local_index_alone(out: i64[n], x: i64[B]) {
    tiled(n, |i, g, l| { out[i] = x[l]; });
    tiled(n, |i, g, l| { x[l] = 77; });
}

/// launches 2, in memory 1
pipeline different_shapes(out: i64[n], @const x: i64[n]) {
    var t: i64[n];
    tiled(n, |i, g, l| { t[i] = x[i] + l; });
    narrow(n, |i| { out[i] = t[i]; });
}

/// launches 2
pipeline sums_of_sums(out: i64[ceil_div(ceil_div(n, B), B)], @const x: i64[n]) {
    var sums: i64[ceil_div(n, B)];
    block_sum(sums, x);
    block_sum(out, sums);
}

@workgroup(B)
kernel repeat_by_group(out: i64[n], @const rounds: i64[ceil_div(n, B)]) over (n) {
    for _ in 0..rounds[@index(group)] {
        out[@index(global)] += group_sum(@index(local));
    }
}

/// launches 1, in memory 0
pipeline uniform_load_decides_barriers(out: i64[n], @const x: i64[n]) {
    var rounds: i64[ceil_div(n, B)];
    tiled(n, |i, g, l| { if l == 0 { rounds[g] = x[i] % 3; } });
    repeat_by_group(out, rounds);
}

// Each group waits for the total of the one that came before it.
@workgroup(B)
kernel chained(out: i64[ceil_div(n, B)], ticket: i32[1], n: i64) over (n) {
    if @index(local) == 0 {
        let mine = i64(atomic_add(ticket[0], 1));
        var before = 0;
        while mine > 0 && before == 0 { before = atomic_load(out[mine - 1]); }
        atomic_store(out[mine], before + 1);
    }
}

/// launches 1, barriers 1
@fuse
pipeline waits(a: i64[ceil_div(n, B)], b: i64[ceil_div(n, B)], n: i64) {
    var first: i32[1];
    var second: i32[1];
    chained(a, first, n);
    chained(b, second, n);
}

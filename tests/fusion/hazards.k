// What looks like a dependence within one item, and is not.

kernel each(n: i64, f: fn(i64)) over (n) { f(@index(global)); }
kernel each2(h: i64, w: i64, f: fn(i64, i64)) over (h, w) { let (y, x) = @index(global); f(y, x); }

/// launches 2
pipeline read_after_write(out: i64[n], x: i64[n]) {
    each(n, |i| { x[i] += 1; });
    each(n, |i| { out[i] = x[min(i + 1, n - 1)]; });
}

/// launches 2
pipeline write_after_read(out: i64[n], x: i64[n]) {
    each(n, |i| { out[i] = x[n - 1 - i]; });
    each(n, |i| { x[i] = 0; });
}

/// launches 2
pipeline write_after_write(x: i64[n]) {
    each(n, |i| { x[i] = 1; });
    each(n, |i| { x[n - 1 - i] = i; });
}

/// launches 2
pipeline stride_may_be_zero(out: i64[n], x: i64[n], k: i64) {
    each(n, |i| { out[i] = x[i * (k % 2)]; });
    each(n, |i| { x[i * (k % 2)] = 77; });
}

/// launches 2
pipeline stride_wraps(out: i64[n], x: i64[n]) {
    each(n, |i| { if i % 4 == 0 { out[i] = x[i << 62]; } });
    each(n, |i| { if i % 4 == 0 { x[i << 62] = 77; } });
}

/// launches 2
pipeline index_is_narrowed(out: i64[300], x: i64[300]) {
    each(300, |i| { out[i] = x[u8(i)]; });
    each(300, |i| { x[u8(i)] = 77; });
}

/// launches 2
pipeline index_is_halved(out: i64[n], x: i64[n]) {
    each(n, |i| { out[i] = x[i / 2]; });
    each(n, |i| { x[i / 2] = 77; });
}

/// launches 2
pipeline index_is_loaded(out: i64[n], x: i64[n], @const at: i64[n]) {
    each(n, |i| { out[i] = x[at[i] % n]; });
    each(n, |i| { x[at[i] % n] = 77; });
}

/// launches 2
pipeline row_spills_over(out: i64[n], x: i64[n + 1, 3]) {
    each(n, |i| { for j in 0..4 { out[i] += flat(x)[i * 3 + j]; } });
    each(n, |i| { x[i, 0] = 77; });
}

/// launches 2
pipeline one_index_of_two(out: i64[h, w], x: i64[h]) {
    each2(h, w, |r, c| { out[r, c] = x[r]; });
    each2(h, w, |r, c| { x[r] = 77; });
}

/// launches 2
pipeline sum_of_indices(out: i64[h, w], x: i64[h + w]) {
    each2(h, w, |r, c| { out[r, c] = x[r + c]; });
    each2(h, w, |r, c| { x[r + c] = 77; });
}

/// launches 2
pipeline transposed_in_place(out: i64[n, n], x: i64[n, n]) {
    each2(n, n, |r, c| { x[r, c] += r; });
    each2(n, n, |r, c| { out[r, c] = x[c, r]; });
}

/// launches 2
pipeline shifted_view(out: i64[n], x: i64[n + 1], n: i64) {
    let tail = x[1..n + 1];
    each(n, |i| { x[i] += 1; });
    each(n, |i| { out[i] = tail[i]; });
}

/// launches 2
pipeline total_then_use(out: i64[n], @const x: i64[n]) {
    var total: i64[1];
    each(n, |i| { atomic_add(total[0], x[i]); });
    each(n, |i| { out[i] = total[0]; });
}

/// launches 2
pipeline atomics_that_do_not_commute(bins: i64[1], @const x: i64[n]) {
    each(n, |i| { atomic_add(bins[0], x[i]); });
    each(n, |i| { atomic_min(bins[0], 20); });
}

/// launches 1
pipeline atomics_that_commute(bins: i64[4], @const x: i64[n]) {
    each(n, |i| { atomic_add(bins[x[i] % 4], 2); });
    each(n, |i| { atomic_sub(bins[i % 4], 1); });
}

/// launches 2
pipeline host_reads_between(x: i64[n + 1], n: i64) {
    each(n + 1, |i| { x[i] += 1; });
    let first = x[0];
    each(n + 1, |i| { x[i] += first; });
}

/// launches 2
pipeline host_writes_between(out: i64[n + 1], x: i64[n + 1], n: i64) {
    each(n + 1, |i| { out[i] = x[i]; });
    x[0] = 77;
    each(n + 1, |i| { out[i] += x[i]; });
}

/// launches 1
pipeline host_uses_another_array(x: i64[n], other: i64[1]) {
    each(n, |i| { x[i] += 1; });
    other[0] += 5;
    let amount = other[0];
    each(n, |i| { x[i] *= amount; });
}

/// launches 2
pipeline prints_keep_their_order(@const x: i64[n]) {
    each(n, |i| { @print("a {}", x[i]); });
    each(n, |i| { @print("b {}", x[i]); });
}

/// launches 2, may fail
pipeline validation_comes_first(out: i64[n], @const at: i64[n]) {
    each(n, |i| { @assert(at[i] < n); });
    each(n, |i| { @inbounds { out[i] = at[at[n - 1 - i]]; } });
}

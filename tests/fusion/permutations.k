// Indices that give each cell to one item by a permutation, and near misses that do not.

kernel each(n: i64, f: fn(i64)) over (n) { f(@index(global)); }
kernel each2(h: i64, w: i64, f: fn(i64, i64)) over (h, w) { let (y, x) = @index(global); f(y, x); }

@workgroup(8)
kernel tiled(n: i64, f: fn(i64, i64)) over (n) { f(@index(global), @index(group) * 8); }

kernel reverse(o: i64[n]) over (n / 2) {
    let i = @index(global);
    (o[i], o[n - 1 - i]) = (o[n - 1 - i] + 1, o[i]);
}

// Two launches that are free of races, and conflict wherever two items share a cell.
pipeline twice(o: i64[n], items: i64, at: fn(i64) -> i64) {
    each(items, |i| { atomic_add(o[at(i)], 1); });
    each(items, |i| { atomic_xor(o[at(i)], 5); });
}

/// launches 1, barriers 0
@fuse
pipeline reversal(o: i64[n]) { reverse(o); reverse(o); }

/// launches 1, barriers 0
pipeline reversal_under_a_guard(o: i64[n]) {
    tiled(n, |i, _| { if i < n - 1 - i { o[i] += o[n - 1 - i]; } });
    tiled(n, |i, _| { if i < n - 1 - i { o[n - 1 - i] -= o[i]; } });
}

/// launches 1
pipeline reversal_of_rows(o: i64[h, w]) {
    each2(h / 2, w, |r, c| { o[r, c] += o[h - 1 - r, c]; });
    each2(h / 2, w, |r, c| { o[h - 1 - r, c] -= o[r, c]; });
}

/// launches 1, barriers 0
pipeline reversal_with_the_middle(o: i64[n]) {
    each(ceil_div(n, 2), |i| { o[i] += 2 * o[n - 1 - i]; });
    tiled(ceil_div(n, 2), |i, _| { o[n - 1 - i] += 3 * o[i]; });
}

/// launches 2
pipeline reversal_past_the_middle(o: i64[n + 2], n: i64) {
    each(n / 2 + 2, |i| { o[i] += 1; });
    each(n / 2 + 2, |i| { o[n + 1 - i] *= 2; });
}

/// launches 2
pipeline reversal_off_by_one(o: i64[n + 1], n: i64) {
    each(ceil_div(n, 2), |i| { o[i + 1] += 1; });
    each(ceil_div(n, 2), |i| { o[n - 1 - i] *= 2; });
}

/// launches 1
@fuse
pipeline rotation(o: i64[n]) { twice(o, n, |i| (i + 1) % n); }

/// launches 1
pipeline rotation_backwards(o: i64[n]) { twice(o, n, |i| n - 1 - (2 * n - i) % n); }

/// launches 1
pipeline rotation_by_an_argument(o: i64[n], k: i32) { twice(o, n, |i| (i + k) % n); }

/// launches 1
pipeline rotation_by_a_mask(o: i64[16]) { twice(o, 16, |i| (i - 3) & 15); }

/// launches 1
pipeline rotation_of_rows(o: i64[h, w]) {
    each2(h, w, |r, c| { o[(r + 1) % h, (c + 2) % w] += r; });
    each2(h, w, |r, c| { o[(r + 1) % h, (c + 2) % w] *= c; });
}

/// launches 1, in memory 0
@fuse
pipeline rotated_temporary(out: i64[n]) {
    var t: i64[n];
    each(n, |i| { t[(i + 1) % n] = i; });
    each(n, |i| { out[i] = t[(i + 1) % n]; });
}

/// launches 2
pipeline rotation_of_one_more(o: i64[n]) { twice(o, n + 1, |i| (i + 1) % n); }

/// launches 2
pipeline rotation_by_double_steps(o: i64[n]) { twice(o, n, |i| 2 * i % n); }

/// launches 2
pipeline rotation_that_may_wrap(o: i64[n], k: i64) { twice(o, n, |i| (i + k) % n); }

/// launches 2
pipeline rotation_by_data(o: i64[n], @const k: u8[n]) { twice(o, n, |i| (i + k[i]) % n); }

/// launches 2
pipeline modulus_that_varies(o: i64[n]) { twice(o, n, |i| i % (i / 2 + 1)); }

/// launches 2
pipeline mask_too_short(o: i64[16]) { twice(o, 17, |i| (i - 3) & 15); }

/// launches 2
pipeline mask_with_a_gap(o: i64[16]) { twice(o, 8, |i| i & 13); }

/// launches 2
pipeline different_rotations(o: i64[n]) {
    each(n, |i| { o[(i + 1) % n] += i; });
    each(n, |i| { o[(i + 2) % n] *= 2; });
}

/// launches 1
@fuse
pipeline neighbours(o: i64[2 * n], n: i64) { twice(o, 2 * n, |i| i ^ 1); }

/// launches 1
pipeline butterfly(o: i64[128], n: i64, k: i64) { twice(o, n, |i| i ^ k); }

/// launches 1
pipeline rotated_neighbours(o: i64[n + 1], n: i64) { twice(o, n, |i| (i + 1) % n ^ 1); }

/// launches 2
pipeline key_that_varies(o: i64[128], n: i64) { twice(o, n, |i| i ^ (i & 1)); }

/// launches 2
pipeline neighbours_of_halves(o: i64[128], n: i64) { twice(o, n, |i| i / 2 ^ 1); }

/// launches 2
pipeline bit_set(o: i64[128], n: i64) { twice(o, n, |i| i | 1); }

/// launches 2
pipeline different_keys(o: i64[128], n: i64) {
    each(n, |i| { o[i ^ 1] += i; });
    each(n, |i| { o[i ^ 2] *= 2; });
}

/// launches 1
pipeline quotient_and_remainder(o: i64[4, n]) {
    each(4 * n, |i| { o[i % 4, i / 4] += i; });
    each(4 * n, |i| { o[i % 4, i / 4] *= 2; });
}

/// launches 2
pipeline quotient_by_another_divisor(o: i64[4, n]) {
    each(4 * n, |i| { atomic_add(o[i % 4, i / 8], 1); });
    each(4 * n, |i| { atomic_xor(o[i % 4, i / 8], 5); });
}

/// launches 1
@fuse
pipeline reversal_in_each_group(o: i64[n]) {
    tiled(n, |i, start| { o[start + min(start + 8, n) - 1 - i] += i; });
    tiled(n, |i, start| { o[start + min(start + 8, n) - 1 - i] *= 2; });
}

/// launches 1, barriers 1
pipeline reversal_in_each_group_then_in_order(o: i64[n]) {
    tiled(n, |i, start| { o[start + min(start + 8, n) - 1 - i] += i; });
    tiled(n, |i, _| { o[i] *= 2; });
}

/// launches 2
pipeline reversal_into_the_next_group(o: i64[n]) {
    tiled(n, |i, start| { atomic_add(o[start + min(start + 9, n) - 1 - i], 1); });
    tiled(n, |i, start| { atomic_xor(o[start + min(start + 9, n) - 1 - i], 5); });
}

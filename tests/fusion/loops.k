// Items and groups that own the cells which their loops go through.

kernel each(n: i64, f: fn(i64)) over (n) { f(@index(global)); }

kernel in_strides<T>(a: T[n], items: i64, stride: i64, from: i64) over (items) {
    for j in from + @index(global)..n step stride { a[j] = 3 * a[j] + 1; }
}

@workgroup(4)
kernel in_chunks<T>(a: T[n], length: i64) over groups(ceil_div(n, 8)) {
    let start = @index(group) * 8;
    forall j in start..min(n, start + length) { a[j] = 3 * a[j] + 1; }
}

kernel flattened(a: i64[z], m: i64, n: i64, k: i64) over (m, n, k) {
    let (i, j, l) = @index(global);
    let at = (i * n + j) * k + l;
    if at < z { a[at] = 3 * a[at] + 1; }
}

/// launches 1, barriers 0
pipeline strides(a: i64[n], @const x: i64[m]) {
    in_strides(a, m, m + 2, 0);
    in_strides(a, m, m + 2, 0);
}

/// launches 2
pipeline other_strides(a: i64[n]) {
    in_strides(a, 4, 4, 0);
    in_strides(a, 4, 5, 0);
}

/// launches 2
pipeline shifted_strides(a: i64[n]) {
    in_strides(a, 4, 4, 0);
    in_strides(a, 4, 4, 1);
}

/// launches 2
pipeline strides_that_meet(out: i64[8], a: i64[n]) {
    in_strides(a, 4, 4, 0);
    each(8, |i| { for j in i..n step 4 { out[i] += a[j]; } });
}

/// launches 1
pipeline chunks_of_groups(a: i64[n]) {
    in_chunks(a, 8);
    in_chunks(a, 5);
}

/// launches 1, barriers 0
pipeline chunks_of_items(out: i64[m], a: i64[n]) {
    each(m, |i| { for j in 4 * i..min(4 * i + 4, n) { a[j] += 1; } });
    each(m, |i| { for j in 4 * i + 1..min(4 * i + 4, n) { out[i] += a[j]; } });
}

/// launches 2
pipeline chunks_that_overlap(out: i64[m], a: i64[n]) {
    each(m, |i| { for j in 4 * i..min(4 * i + 4, n) { a[j] += 1; } });
    each(m, |i| { for j in 4 * i..min(4 * i + 5, n) { out[i] += a[j]; } });
}

/// launches 1
pipeline three_dimensions(a: i64[z], @const x: i64[m, n, k]) {
    flattened(a, m, n, k);
    flattened(a, m, n, k);
}

kernel in_runs(a: i64[n], length: i64) over (ceil_div(n, length)) {
    for j in 0..length {
        let at = @index(global) * length + j;
        if at < n { a[at] = 3 * a[at] + 1; }
    }
}

/// launches 1
pipeline runs_of_any_length(a: i64[n], @const x: i64[m]) {
    in_runs(a, m + 1);
    in_runs(a, m + 1);
}

@workgroup(4)
kernel in_rows(a: i64[rows, cols]) over groups(rows) {
    forall j in 0..cols { flat(a)[@index(group) * cols + j] += j; }
}

/// launches 1
pipeline rows_of_groups(a: i64[rows, cols]) {
    in_rows(a);
    in_rows(a);
}

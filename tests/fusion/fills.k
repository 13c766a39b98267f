// A temporary that stays in memory is filled only if something may see that.

kernel each(n: i64, f: fn(i64)) over (n) { f(@index(global)); }
kernel each2(h: i64, w: i64, f: fn(i64, i64)) over (h, w) { let (y, x) = @index(global); f(y, x); }

pipeline _total(out: i64[1], @const t: i64[n]) {
    for i in 0..n { out[0] += t[i] * (i + 1); }
}

/// in memory 1, fills 0
pipeline written_by_a_launch(out: i64[1], @const x: i64[h, w]) {
    var t: i64[w, h, 2];
    each2(h, w, |r, c| {
        t[c, r, 0] = x[r, c];
        if r > c { t[c, r, 1] = 1; } else { t[c, r, 1] = 2; }
    });
    _total(out, flat(t));
}

/// in memory 1, fills 0
pipeline written_by_loops(out: i64[1], @const x: i64[h, w]) {
    var t: i64[h, w];
    each(h, |r| { for c in 0..w { t[r, c] = x[r, c]; } });
    _total(out, flat(t));
}

/// in memory 1, fills 0
pipeline written_by_the_host(out: i64[1], n: i64) {
    var t: i64[n];
    for i in 0..n { t[i] = i; }
    _total(out, t);
}

/// in memory 1, fills 1
pipeline all_but_one(out: i64[1], n: i64) {
    var t: i64[n + 1];
    each(n, |i| { t[i] = 1; });
    _total(out, t);
}

/// in memory 1, fills 1
pipeline one_channel(out: i64[1], n: i64) {
    var t: i64[n, 2];
    each(n, |i| { t[i, 0] = 1; });
    _total(out, flat(t));
}

/// in memory 1, fills 1
pipeline range_may_be_empty(out: i64[1], n: i64, m: i64) {
    var t: i64[n];
    each2(n, m, |r, c| { t[r] = 1; });
    _total(out, t);
}

/// in memory 1, fills 1
pipeline loop_may_break(out: i64[1], @const x: i64[h, w]) {
    var t: i64[h, w];
    each(h, |r| { for c in 0..w { t[r, c] = 1; if x[r, c] == 2 { break; } } });
    _total(out, flat(t));
}

/// in memory 1, fills 1
pipeline read_first(out: i64[1], n: i64) {
    var t: i64[n];
    each(n, |i| { t[i] += 1; });
    _total(out, t);
}

/// in memory 1, fills 1
pipeline written_on_one_side(out: i64[1], n: i64) {
    var t: i64[n];
    if n % 2 == 0 { each(n, |i| { t[i] = 1; }); }
    _total(out, t);
}

/// launches 0, in memory 0
pipeline unused(n: i64) {
    var t: i64[n];
}

@workgroup(4, 8)
kernel by_one_item<const Y>(t: i64[rows, cols]) over groups(rows, cols) {
    let (row, col) = @index(group);
    let (y, x) = @index(local);
    if y == Y && x == 0 { t[row, col] = row + col + 1; }
}

/// in memory 1, fills 0
pipeline written_once_by_each_group(out: i64[1], h: i64, w: i64) {
    var t: i64[h, w];
    by_one_item::<0>(t);
    _total(out, flat(t));
}

/// in memory 1, fills 1
pipeline written_by_no_item(out: i64[1], h: i64, w: i64) {
    var t: i64[h, w];
    by_one_item::<4>(t);
    _total(out, flat(t));
}

@workgroup(8)
kernel by_the_last_item(t: i64[ceil_div(n, 8)], n: i64) over (n) {
    if @index(local) == 7 { t[@index(group)] = 1; }
}

/// in memory 1, fills 1
pipeline written_by_an_item_that_may_be_absent(out: i64[1], n: i64) {
    var t: i64[ceil_div(n, 8)];
    by_the_last_item(t, n);
    _total(out, t);
}

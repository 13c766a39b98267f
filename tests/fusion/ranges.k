// Launches of different sizes and ranks, each with its own indices, and views of one array.

const B = 8;

kernel number(out: i64[n]) over (n) { out[@index(global)] += 100 * @ndrange() + @index(global); }
kernel add(out: i64[n], @const x: i64[n]) over (n) { out[@index(global)] += x[@index(global)]; }
kernel each(n: i64, f: fn(i64)) over (n) { f(@index(global)); }

kernel number2(out: i64[h, w]) over (h, w) {
    let (r, c) = @index(global);
    out[r, c] += 100 * r + c + @index(global, linear);
}

kernel number3(out: i64[d, h, w]) over (d, h, w) {
    let (p, r, c) = @index(global);
    out[p, r, c] += 10000 * p + 100 * r + c;
}

@workgroup(B)
kernel block_sum(out: i64[ceil_div(n, B)], @const x: i64[n]) over (n) {
    let sum = group_sum(x[@index(global)] + 1);
    if @index(local) == 0 { out[@index(group)] = sum; }
}

@workgroup(B)
kernel count_items(out: i64[n]) over groups(n) {
    let count = group_sum(1);
    if @index(local) == 0 { out[@index(group)] = count + @groups(); }
}

@workgroup(2, 4)
kernel positions(out: i64[h, w]) over (h, w) {
    let (r, c) = @index(global);
    out[r, c] = 100 * @index(group, linear) + @index(local, linear);
}

/// launches 1
pipeline independent(a: i64[n], b: i64[m], c: i64[k]) {
    number(a);
    number(b);
    number(c);
}

/// launches 1, in memory 0
pipeline shorter_then_longer(out: i64[n + 3], @const x: i64[n]) {
    var t: i64[n + 3];
    add(t[0..n], x);
    add(out, t);
}

/// launches 1
pipeline lower_rank_second(a: i64[h, w], b: i64[n]) {
    number2(a);
    number(b);
}

/// launches 1
pipeline lower_rank_first(a: i64[h, w], b: i64[n], c: i64[m]) {
    number(b);
    number(c);
    number2(a);
}

/// launches 1, in memory 0
pipeline flattened(out: i64[h, w]) {
    var t: i64[h, w];
    number2(t);
    add(flat(out), flat(t));
}

/// launches 1
@fuse
pipeline every_rank(a: i64[d, h, w], b: i64[p, q], c: i64[n], e: i64[r, s]) {
    number2(b);
    number3(a);
    number(c);
    number2(e);
}

/// launches 1, in memory 0
@fuse
pipeline image_into_groups(out: i64[ceil_div(h * w, B)], @const x: i64[h, w]) {
    var t: i64[h, w];
    number2(t);
    block_sum(out, flat(t));
}

/// launches 1
@fuse
pipeline groups_and_another_rank(a: i64[h, w], b: i64[n]) {
    positions(a);
    number(b);
}

/// launches 1
@fuse
pipeline whole_groups_and_more(a: i64[n], b: i64[m], c: i64[k]) {
    count_items(a);
    number(b);
    count_items(c);
}

/// launches 2
pipeline partial_groups_stay_partial(out: i64[ceil_div(n, B)], @const x: i64[n], other: i64[m]) {
    block_sum(out, x);
    number(other);
}

/// launches 1
pipeline halves(x: i64[n]) {
    number(x[0..n / 2]);
    number(x[n / 2..n]);
}

/// launches 1, may fail
pipeline split_anywhere(x: i64[n], k: i64) {
    number(x[0..k]);
    number(x[k..n]);
    number(x[k..n]);
}

/// launches 2, may fail
pipeline overlapping_views(x: i64[n], j: i64, k: i64) {
    let head = x[0..j];
    each(j, |i| { head[i] *= 2; });
    number(x[k..n]);
}

/// launches 1
pipeline rows_of_one_array(x: i64[3, n]) {
    number(x[0]);
    number(x[2]);
    add(x[1], x[0]);
    each(n, |i| { x[2, i] += x[1, i]; });
}

// Dependences within one item: no barrier, and temporaries in registers.

struct Pair { a: i32, b: f64 }

kernel copy(out: i64[n], @const x: i64[n]) over (n) { out[@index(global)] = x[@index(global)] + 1; }
kernel add(out: i64[n], @const x: i64[n]) over (n) { out[@index(global)] += x[@index(global)]; }
kernel each(n: i64, f: fn(i64)) over (n) { f(@index(global)); }
kernel each2(h: i64, w: i64, f: fn(i64, i64)) over (h, w) { let (y, x) = @index(global); f(y, x); }

/// launches 1, in memory 0, barriers 0
pipeline chain(out: i64[n], @const x: i64[n]) {
    var a: i64[n];
    var b: i64[n];
    copy(a, x);
    copy(b, a);
    add(out, b);
}

/// launches 1, in memory 0
pipeline conditional(out: i64[n], @const x: i64[n]) {
    var t: i64[n];
    each(n, |i| { if x[i] % 2 == 1 { t[i] += x[i]; } });
    add(out, t);
}

/// launches 1, in memory 0
pipeline agreeing_extents(out: i64[n], @const x: i64[m], @const y: i64[k]) {
    var t: i64[k];
    add(t, y);
    add(t, x);
    add(out, t);
}

/// launches 1, in memory 0
pipeline reversed_twice(out: i64[n], @const x: i64[n]) {
    var t: i64[n];
    each(n, |i| { t[n - 1 - i] = x[i]; });
    each(n, |i| { out[i] = t[n - 1 - i]; });
}

/// launches 1, in memory 0
pipeline rows(out: i64[n], @const x: i64[n]) {
    var t: i64[n, 4];
    each(n, |i| { for j in 0..3 { t[i, j] = x[i] * j; } });
    each(n, |i| { out[i] = t[i, (x[i] * x[i] + 1) % 4]; });
}

/// launches 1, in memory 0
pipeline columns(out: i64[n], @const x: i64[n]) {
    var t: i64[3, n];
    each(n, |i| { t[0, i] = x[i]; t[2, i] = i; });
    each(n, |i| { for j in 0..3 { out[i] += t[j, i] << j; } });
}

/// launches 1, in memory 1
pipeline long_rows(out: i64[n], @const x: i64[n, m]) {
    var t: i64[n, m];
    each(n, |i| { for j in 0..m { t[i, m - 1 - j] = x[i, j]; } });
    each(n, |i| { for j in 0..m { out[i] += t[i, j] * j; } });
}

/// launches 1
pipeline flat_rows(out: i64[n], x: i64[n, m]) {
    each(n, |i| { for j in 0..m { flat(x)[i * m + j] += j; } });
    each(n, |i| { for j in 0..m { out[i] += x[i, j]; } });
}

/// launches 1, in memory 0
pipeline transposed(out: i64[h, w], @const x: i64[h, w]) {
    var t: i64[w, h];
    each2(h, w, |r, c| { t[c, r] = x[r, c]; });
    each2(h, w, |r, c| { out[r, c] = t[c, r] + r; });
}

/// launches 1, in memory 0
pipeline interleaved(out: i64[n], @const x: i64[n]) {
    var t: i64[2 * n];
    each(n, |i| { t[2 * i] = x[i]; t[2 * i + 1] = i; });
    each(n, |i| { out[i] = t[2 * i] - t[2 * i + 1]; });
}

/// launches 1, in memory 0
pipeline structs(out: Pair[n], @const x: i64[n]) {
    var t: Pair[n];
    each(n, |i| { t[i].a = i32(x[i]); out[i].b = 2.0; });
    each(n, |i| { out[i] = out[i] + t[i]; });
}

/// launches 1, in memory 0
pipeline atomics_of_one_item(out: i64[n], @const x: i64[n]) {
    var t: i64[n];
    each(n, |i| { atomic_add(t[i], x[i]); atomic_max(t[i], 2); atomic_cas(t[i], 3, 30); });
    each(n, |i| { out[i] = atomic_exchange(t[i], 5) + 100 * atomic_load(t[i]); });
}

/// launches 1, in memory 0
pipeline reused_in_a_loop(x: i64[n]) {
    var t: i64[n];
    for _ in 0..3 {
        copy(t, x);
        add(x, t);
    }
}

/// launches 1, in memory 1, fills 1
pipeline carried_around_a_loop(x: i64[n]) {
    var t: i64[n];
    for _ in 0..3 {
        add(t, x);
        add(x, t);
    }
}

/// launches 1, in memory 1, fills 1
pipeline partly_overwritten_in_a_loop(x: i64[n]) {
    var t: i64[n];
    for round in 0..3 {
        each(n, |i| { if round != 1 { t[i] = x[i]; } });
        add(x, t);
    }
}

/// launches 2, in memory 0
pipeline in_branches(out: i64[n], @const x: i64[n]) {
    var t: i64[n];
    if n % 2 == 0 {
        copy(t, x);
        add(out, t);
    } else {
        copy(t, out);
        copy(out, t);
    }
}

/// launches 1, in memory 0, may fail
pipeline failure_in_an_unread_result(out: i64[n], @const x: i64[n]) {
    var t: i64[n];
    each(n, |i| { t[i] = 100 / x[i]; });
    copy(out, x);
}

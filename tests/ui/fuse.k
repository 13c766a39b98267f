kernel double(x: i64[n]) over (n) { x[@index(global)] *= 2; }

kernel mirror(out: i64[n], @const x: i64[n]) over (n) {
    out[@index(global)] = x[n - 1 - @index(global)];
}

@fuse //~ E0701
pipeline crossing(a: i64[n], b: i64[n]) {
    double(a);
    mirror(b, a);
}

@fuse //~ E0702
pipeline looping(a: i64[n], rounds: i64) {
    for _ in 0..rounds { double(a); }
}

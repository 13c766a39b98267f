// What `host.c` calls.

kernel scale(out: f32[n], @const x: f32[n], by: f32) over (n) {
    out[@index(global)] = x[@index(global)] * by;
}

kernel pick(out: f32[n], at: i64) over (n) {
    out[@index(global) + at] = 1.0;
}

/// Its items take unequal times, so threads help each other.
kernel count_on(out: f32[n], @const x: f32[n]) over (n) {
    for _ in 0..i64(x[@index(global)]) % 4 { out[@index(global)] += 1.0; }
}

kernel _reverse(out: f32[n], @const x: f32[n]) over (n) {
    out[@index(global)] = x[n - 1 - @index(global)];
}

/// Leaves `x` as it is, by way of a temporary of `room` cells that stays in memory.
pipeline round_trip(x: f32[n], room: i64) {
    var mirror: f32[room];
    _reverse(mirror[0..n], x);
    _reverse(x, mirror[0..n]);
}

const SHARED_CELLS = 40000;

/// Holds far more local and private memory than a small stack.
@workgroup(64)
kernel roomy(out: i64[n], at: i64) over groups(n / 64) {
    @localmem shared: i64[SHARED_CELLS] = 2;
    @private own: i64[3000] = 1;
    own[at + @index(local)] += @index(global);
    shared[at + @index(local)] += own[at];
    @synchronize;
    out[@index(global)] = shared[at] + own[2 * at];
}

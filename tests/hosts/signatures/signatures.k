// Every kind of parameter, as each host language passes it.

struct Inner { tag: u8, weight: f64 }
struct Outer { flag: bool, inner: Inner, half: f16 }

kernel saxpy(y: f32[n], @const x: f32[n], a: f32) over (n) {
    y[@index(global)] += a * x[@index(global)];
}

kernel scalars(out: f64[6], a: i8, b: u16, c: u64, d: f16, e: f64, f: bool) over (1) {
    out[0] = f64(a);
    out[1] = f64(b);
    out[2] = f64(c);
    out[3] = f64(d);
    out[4] = e;
    out[5] = f64(f);
}

kernel fill(out: Outer[n], value: Outer) over (n) {
    out[@index(global)] = value;
}

kernel row_sums(sums: i32[rows], @const cells: i32[rows, cols]) over (rows) {
    for col in 0..cols {
        sums[@index(global)] += cells[@index(global), col];
    }
}

kernel pairs(out: i32[ceil_div(n, 2)], @const starts: i32[n + 1], @const x: i32[n]) over (n) {
    let i = @index(global);
    atomic_add(out[i / 2], x[i] + starts[i + 1]);
}

// The first size wraps in 32 bits, and the second is beyond the description's expressions.
kernel mark_last(area: u8[w * h], tree: u8[1 << depth], w: i32, h: i32, depth: i64) over (1) {
    area[w * h - 1] = 1;
    tree[(1 << depth) - 1] = 1;
}

kernel gather(out: i32[n], @const x: i32[m], @const at: i64[n]) over (n) {
    out[@index(global)] = x[at[@index(global)]];
}

@inbounds
kernel unchecked_first(out: i32[n]) over (1) {
    out[0] = 7;
}

struct Complex { re: f32, im: f32 }

kernel shift(z: Complex[n], by: Complex) over (n) {
    z[@index(global)] += by;
}

// Each form of fusion, run on every target against what the host computes by itself.

const B = 64;
const N = 333;
const H = 37;
const W = 150;

kernel each(n: i64, f: fn(i64)) over (n) { f(@index(global)); }

kernel each2(h: i64, w: i64, f: fn(i64, i64)) over (h, w) {
    let (y, x) = @index(global);
    f(y, x);
}

@workgroup(B)
kernel minus_first(out: i64[n], @const x: i64[n]) over (n) {
    out[@index(global)] = x[@index(global)] - x[@index(group) * B];
}

@workgroup(B)
kernel block_sum(out: i64[ceil_div(n, B)], @const x: i64[n]) over (n) {
    let sum = group_sum(x[@index(global)]);
    if @index(local) == 0 { out[@index(group)] = sum; }
}

fn noise(i: i64) -> i64 { return (i * i * 31 + 7 * i) % 101; }

fn window(y: i64, x: i64, reach: i64, at: fn(i64, i64) -> i64) -> i64 {
    var sum = 0;
    for dy in -reach..reach + 1 {
        for dx in -reach..reach + 1 {
            sum += (3 * dy + dx) * at(clamp(y + dy, 0, H - 1), clamp(x + dx, 0, W - 1));
        }
    }
    return sum;
}

@test
pipeline temporaries_in_registers_start_at_zero() {
    var rows: i64[N, 3];
    var out: i64[N];
    each(N, |i| { if i % 2 == 1 { rows[i, i % 3] += noise(i); } });
    each(N, |i| { out[i] = rows[i, 0] + 2 * rows[i, 1]; });
    for i in 0..N { @assert(out[i] == i % 2 * noise(i) * ((i % 3 + 1) % 3)); }
}

@test
pipeline temporaries_in_local_memory() {
    var values: i64[N];
    var offsets: i64[N];
    var sums: i64[ceil_div(N, B)];
    each(N, |i| { values[i] = noise(i); });
    minus_first(offsets, values);
    block_sum(sums, offsets);
    for g in 0..ceil_div(N, B) {
        var sum = 0;
        for i in g * B..min(g * B + B, N) { sum += noise(i) - noise(g * B); }
        @assert(sums[g] == sum);
    }
}

@test
@fuse
pipeline sizes_and_ranks() {
    var image: i64[5, 20];
    var long: i64[N];
    var wide: i64[2, W];
    each2(5, 20, |y, x| { image[y, x] += 100 * y + x; });
    each(N, |i| { long[i] += i; });
    each2(2, W, |y, x| { wide[y, x] += 1000 * y + x; });
    for i in 0..100 { @assert(flat(image)[i] == i / 20 * 100 + i % 20); }
    for i in 0..N { @assert(long[i] == i); }
    for i in 0..2 * W { @assert(flat(wide)[i] == i / W * 1000 + i % W); }
}

pipeline _stencil<const REACH>() {
    var cells: i64[H, W];
    var out: i64[H, W];
    each2(H, W, |y, x| { cells[y, x] = noise(y * W + x); });
    each2(H, W, |y, x| { out[y, x] = window(y, x, REACH, |r, c| cells[r, c]); });
    for y in 0..H {
        for x in 0..W { @assert(out[y, x] == window(y, x, REACH, |r, c| noise(r * W + c))); }
    }
}

@test
pipeline stencil_by_recomputing() { _stencil::<1>(); }

@test
pipeline stencil_through_a_tile() { _stencil::<3>(); }

// Barriers, and the memory that a group shares.
use support.arrays;

const GROUP = 64;

@workgroup(GROUP)
kernel tree_sums(sums: i64[ceil_div(n, GROUP)], @const x: i64[n]) over (n) {
    @localmem partial: i64[GROUP] = 0;
    let l = @index(local);
    partial[l] = x[@index(global)];
    @synchronize;
    @uniform half = GROUP / 2;
    while half > 0 {
        if l < half {
            partial[l] += partial[l + half];
        }
        @synchronize;
        half /= 2;
    }
    if l == 0 {
        sums[@index(group)] = partial[0];
    }
}

@test
pipeline barriers_in_a_loop_with_a_partial_group() {
    var x: i64[150];
    var sums: i64[3];
    tabulate(x, |i| i);
    tree_sums(sums, x);
    @assert(sums[0] == 2016 && sums[1] == 6112 && sums[2] == 3047);
}

fn from_the_next_item(value: i64) -> i64 {
    @localmem ring: i64[40];
    ring[@index(local)] = value;
    @synchronize;
    return ring[(@index(local) + 1) % 40];
}

@workgroup(40)
kernel pass_around(out: i64[80], rounds: i64) over groups(2) {
    let kept = 1000 * @index(global);
    var passed = @index(local);
    for _ in 0..rounds {
        passed = from_the_next_item(passed);
    }
    out[@index(global)] = kept + passed;
}

@test
pipeline values_live_across_barriers_in_functions() {
    var out: i64[80];
    pass_around(out, 7);
    expect(out, |i| 1000 * i + (i + 7) % 40);
}

const TILE = 8;

@workgroup(TILE, TILE)
kernel multiply(c: f32[m, n], @const a: f32[m, k], @const b: f32[k, n])
    over groups(ceil_div(m, TILE), ceil_div(n, TILE))
{
    @localmem left: f32[TILE, TILE];
    @localmem right: f32[TILE, TILE];
    let (row, col) = @index(global);
    let (i, j) = @index(local);
    var sum = 0.0;
    for start in 0..k step TILE {
        left[i, j] = if row < m && start + j < k { a[row, start + j] } else { 0.0 };
        right[i, j] = if start + i < k && col < n { b[start + i, col] } else { 0.0 };
        @synchronize;
        for t in 0..TILE {
            sum += left[i, t] * right[t, j];
        }
        @synchronize;
    }
    if row < m && col < n {
        c[row, col] = sum;
    }
}

fn product_cell(row: i64, col: i64) -> f32 {
    var sum = 0;
    for t in 0..21 {
        sum += scrambled(row * 21 + t) * scrambled(t * 13 + col);
    }
    return f32(sum);
}

@test
pipeline tiles() {
    var a: f32[10, 21];
    var b: f32[21, 13];
    var c: f32[10, 13];
    tabulate(flat(a), |i| f32(scrambled(i)));
    tabulate(flat(b), |i| f32(scrambled(i)));
    multiply(c, a, b);
    expect(flat(c), |i| product_cell(i / 13, i % 13));
}

// More than the 48 KiB that a GPU block has without asking.
@workgroup(32)
kernel large_table(out: i32[n]) over (n) {
    @localmem table: i32[13_000];
    forall k in 0..13_000 {
        table[k] = i32(3 * k);
    }
    @synchronize;
    out[@index(global)] = table[12_999 - @index(global)];
}

@test
pipeline forall_in_a_partial_group() {
    var out: i32[37];
    large_table(out);
    expect(out, |i| i32(3 * (12_999 - i)));
}

/// Has no edges, and so only one version.
@workgroup(64)
kernel overwrite_some(m: i64, out: i64[m * 64], @const x: i64[64], start: i64) over groups(m) {
    let l = @index(local);
    @localmem cells: i64[64] = start;
    if x[l] == 0 { cells[l] = l; }
    out[@index(global)] = cells[l];
}

@test
pipeline a_kernel_without_edges_keeps_its_fill() {
    var x: i64[64];
    for l in 0..64 { x[l] = l % 3; }
    var out: i64[x[2] * 64];
    overwrite_some(x[2], out, x, 77);
    for l in 0..64 { @assert(out[64 + l] == if l % 3 == 0 { l } else { 77 }); }
}

// The test of alignment for `shade` differs between threads. `start` must stay uniform beside it.
@workgroup(2, 32)
kernel segments(
    out: f32[h, w],
    @const shade: u8[h, w],
    @const starts: u8[ceil_div(h, 2)],
    @const x: f32[h + 572],
) over (h, w) {
    let (row, column) = @index(global);
    let (top, _) = @index(group);
    let (y, _) = @index(local);
    let (l, own) = (@index(local, linear), shade[row, column]);
    let start = i64(starts[top]);
    var sum = 1.0;
    for j in 0..8 {
        let at = start + l * 8 + j;
        if at < h + 572 { sum = sum * 3.0 + x[at]; }
    }
    @localmem tile: f32[64] = 0.0;
    tile[l] = sum;
    @synchronize;
    out[row, column] = f32(own) + tile[y] + sum;
}

@test
pipeline a_uniform_load_beside_wide_ones() {
    var out: f32[6, 66];
    var shade: u8[6, 66] = 2;
    var starts: u8[3] = 5;
    var x: f32[6 + 572] = 1.0;
    for rows in 5..7 {
        segments(out[0..rows], shade[0..rows], starts, x[0..rows + 572]);
    }
    expect(flat(out), |_| 2.0 + 2.0 * 9841.0);
}

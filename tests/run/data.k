// Structs, views, tables and private arrays.
use support.arrays;

struct Pair { x: f32, y: f32 }
struct Body { alive: bool, at: Pair, mass: f64 }

kernel advance(bodies: Body[n], by: Pair) over (n) {
    let i = @index(global);
    if bodies[i].alive {
        bodies[i].at = bodies[i].at + by * 2.0;
    }
}

@test
pipeline structs_with_padding() {
    var bodies: Body[21];
    tabulate(bodies, |i| Body(i % 2 == 0, Pair(f32(i), 0.0), 0.5));
    advance(bodies, Pair(1.0, -3.0));
    @assert(bodies[20].at.x == 22.0 && bodies[20].at.y == -6.0 && bodies[20].mass == 0.5);
    @assert(bodies[19].at.x == 19.0 && !bodies[19].alive);
}

fn sum(@const x: i64[n]) -> i64 {
    var total = 0;
    for i in 0..n {
        total += x[i];
    }
    return total;
}

kernel lower_triangle(out: i64[n], @const x: i64[n, n]) over (n) {
    let i = @index(global);
    out[i] = sum(x[i][0..i]);
}

@test
pipeline views_of_different_lengths() {
    var x: i64[23, 23];
    var out: i64[23];
    tabulate(flat(x), |i| i % 23);
    lower_triangle(out, x);
    expect(out, |i| i * (i - 1) / 2);
}

const CUBES: i64[101] = |i| i * i * i;

@test
pipeline tables() {
    var out: i64[60];
    tabulate(out, |i| CUBES[scrambled(i)]);
    expect(out, |i| scrambled(i) * scrambled(i) * scrambled(i));
}

kernel sort_privately(out: i64[n, 6]) over (n) {
    let i = @index(global);
    @private sorted: i64[6];
    for k in 0..6 {
        let value = i + (i + 5 * k) % 6;
        var at = k;
        while at > 0 && sorted[at - 1] > value {
            sorted[at] = sorted[at - 1];
            at -= 1;
        }
        sorted[at] = value;
    }
    for k in 0..6 {
        out[i, k] = sorted[k];
    }
}

@test
pipeline private_arrays_with_varying_indices() {
    var out: i64[45, 6];
    sort_privately(out);
    expect(flat(out), |i| i / 6 + i % 6);
}

/// The last item is alone in its vector.
@workgroup(9)
kernel narrow_rows(out: u8[rows, 16], x: u64[rows, 9]) over groups(rows) {
    let (row, l) = (@index(group), @index(local));
    x[row, l] = x[row, l] * x[row, l] - 1;
    out[row, l] = u8(x[row, l]);
}

@test
pipeline a_narrowed_store_leaves_its_neighbours() {
    var out: u8[2, 16];
    var x: u64[2, 9];
    narrow_rows(out, x);
    for col in 0..16 { @assert(out[1, col] == if col < 9 { 255 } else { 0 }); }
}

struct Nothing {}

kernel past_nothing(out: i64[n], _nothing: Nothing, value: i64) over (n) {
    out[@index(global)] = value;
}

@test
pipeline an_empty_struct_is_a_parameter() {
    var out: i64[3];
    past_nothing(out, Nothing(), 7);
    @assert(out[2] == 7);
}

// Launches give the result of running one after another, fused or not.
use support.arrays;

kernel affine(out: i64[n], @const x: i64[n], a: i64, b: i64) over (n) {
    out[@index(global)] = a * x[@index(global)] + b;
}

kernel rotate(out: i64[n], @const x: i64[n]) over (n) {
    out[@index(global)] = x[(@index(global) + 1) % n];
}

@fuse
pipeline twice(out: i64[n], @const x: i64[n]) {
    var between: i64[n];
    affine(between, x, 2, 1);
    affine(out, between, 3, -1);
}

@test
pipeline a_fused_chain() {
    var x: i64[1000];
    var out: i64[1000];
    tabulate(x, scrambled);
    twice(out, x);
    expect(out, |i| 6 * scrambled(i) + 2);
}

@test
pipeline neighbours_are_read_before_they_change() {
    var a: i64[3001];
    var b: i64[3001];
    tabulate(a, |i| i);
    for _ in 0..3 {
        rotate(b, a);
        rotate(a, b);
    }
    expect(a, |i| (i + 6) % 3001);
}

@test
pipeline temporaries_start_at_zero_each_time() {
    for round in 1..4 {
        var fresh: i64[100 * round];
        tabulate(fresh[0..50], |_i| round);
        expect(fresh, |i| if i < 50 { round } else { 0 });
    }
}

kernel add_pairs(out: i64[half], @const x: i64[n]) over (half) {
    let i = @index(global);
    out[i] = x[2 * i] + if 2 * i + 1 < n { x[2 * i + 1] } else { 0 };
}

pipeline total(out: i64[1], @const x: i64[n]) {
    if n == 1 {
        out[0] = x[0];
    } else {
        var halved: i64[ceil_div(n, 2)];
        add_pairs(halved, x);
        total(out, halved);
    }
}

@test
pipeline recursion() {
    var x: i64[777];
    var out: i64[1];
    tabulate(x, |i| i);
    total(out, x);
    @assert(out[0] == 777 * 776 / 2);
}

kernel double_and_add(to: i64[n], @const from: i64[n], amount: i64) over (n) {
    to[@index(global)] = 2 * from[n - 1 - @index(global)] + amount;
}

fn first_cell(@const cells: i64[n]) -> i64 { return cells[0]; }

@test
pipeline ping_pong() {
    var a: i64[100] = 1;
    var b: i64[100];
    for round in 0..5 {
        let even = round % 2 == 0;
        let from = if even { a } else { b };
        double_and_add(if !even { a } else { b }, from, round);
        @assert(first_cell(from) < first_cell(if even { b } else { a }));
    }
    @assert(a[99] == 27 && b[0] == 58);
}

@test
pipeline choices_among_views_of_three_arrays() {
    var a: i64[4];
    var b: i64[2, 3];
    var c: i64[5];
    var ones: i64[2] = 1;
    for k in 0..3 {
        let to = if k == 0 { a[1..4] } else if k == 1 { b[k] } else { c[k..5] };
        double_and_add(to[1..3], ones, k);
    }
    @assert(a[1] == 0 && a[2] == 2 && b[0, 1] == 0 && b[1, 1] == 3 && c[2] == 0 && c[4] == 4);
}

//~ FAILS chosen_arrays_overlap OVERLAP
@test
pipeline chosen_arrays_overlap() {
    var a: i64[4];
    var b: i64[4];
    for k in 0..2 { double_and_add(if k == 0 { b } else { a }, a, 0); }
}

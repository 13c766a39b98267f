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

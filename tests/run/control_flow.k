// Items of one vector or warp that go different ways.
use support.arrays;

kernel collatz(steps: i32[n]) over (n) {
    var x = @index(global) + 1;
    while x != 1 {
        x = if x % 2 == 0 { x / 2 } else { 3 * x + 1 };
        steps[@index(global)] += 1;
    }
}

@test
pipeline loops_of_different_lengths() {
    var steps: i32[100];
    collatz(steps);
    @assert(steps[0] == 0 && steps[5] == 8 && steps[26] == 111 && steps[96] == 118);
}

kernel odd_sums(out: i64[n]) over (n) {
    let i = @index(global);
    if i % 5 == 4 {
        return;
    }
    var sum = 0;
    for k in 0..1000 {
        if k % 2 == 0 {
            continue;
        }
        if k > 2 * i {
            break;
        }
        sum += k;
    }
    out[i] = sum + 1;
}

@test
pipeline break_continue_and_return() {
    var out: i64[77];
    odd_sums(out);
    expect(out, |i| if i % 5 == 4 { 0 } else { i * i + 1 });
}

kernel guarded(out: i64[n], @const x: i64[m]) over (n) {
    let i = @index(global);
    out[i] = if i < m && x[i] != 0 { 600 / x[i] } else { -1 };
}

@test
pipeline the_side_not_taken_cannot_fail() {
    var x: i64[7];
    var out: i64[40];
    tabulate(x, |i| i);
    guarded(out, x);
    expect(out, |i| if i > 0 && i < 7 { 600 / i } else { -1 });
}

kernel count_down(out: i64[n]) over (n) {
    for _ in @index(global)..0 step -3 {
        out[@index(global)] += 1;
    }
}

@test
pipeline negative_steps() {
    var out: i64[50];
    count_down(out);
    expect(out, |i| (i + 2) / 3);
}

@workgroup(64)
kernel strides(out: i64[64], @const x: i64[64], lo: i64, hi: i64) over groups(1) {
    var sum = 0;
    for j in lo + @index(local)..hi step 1000 { sum = 3 * sum + x[j & 63]; }
    out[@index(local)] = sum;
}

@workgroup(64)
kernel checked_strides(out: i64[64], @const x: i64[n], hi: i64) over groups(1) {
    var sum = 0;
    forall j in 0..hi { sum += x[j]; }
    out[@index(local)] = sum;
}

@test
pipeline strides_past_their_end_cannot_fail() {
    var x: i64[200] = 1;
    var out: i64[64];
    checked_strides(out, x, 200);
    expect(out, |i| if i < 8 { 4 } else { 3 });
}

//~ FAILS a_late_stride_fails OUT_OF_BOUNDS
@test
pipeline a_late_stride_fails() {
    var x: i64[200];
    var out: i64[64];
    checked_strides(out, x, 201);
}

fn sum_of_strides(first: i64, hi: i64) -> i64 {
    var sum = 0;
    for j in first..hi step 1000 { sum = 3 * sum + (j & 63); }
    return sum;
}

@test
pipeline strides_stop_at_their_end() {
    var x: i64[64];
    var out: i64[64];
    tabulate(x, |i| i);
    for length in 30..35000 step 2997 {
        for place in 0..3 {
            let lo = if place == 0 {
                0
            } else if place == 1 {
                min_of::<i64>()
            } else {
                max_of::<i64>() - length - 40
            };
            strides(out, x, lo, lo + length);
            expect(out, |i| sum_of_strides(lo + i, lo + length));
        }
    }
}

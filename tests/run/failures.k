// Each kind of failure, most of them in one item of many.

kernel store_shifted(out: i32[n], shift: i64) over (n) {
    out[@index(global) + shift] = 1;
}

//~ FAILS past_the_end OUT_OF_BOUNDS
@test
pipeline past_the_end() {
    var out: i32[5000];
    store_shifted(out, 1);
}

//~ FAILS before_the_start OUT_OF_BOUNDS
@test
pipeline before_the_start() {
    var out: i32[5000];
    store_shifted(out, -1);
}

kernel store_in_first_row(out: i32[2, 8], items: i64) over (items) {
    out[0, @index(global)] = 1;
}

//~ FAILS into_the_next_row OUT_OF_BOUNDS
@test
pipeline into_the_next_row() {
    var out: i32[2, 8];
    store_in_first_row(out, 9);
}

kernel divide(out: i64[n], pole: i64) over (n) {
    out[@index(global)] = 100 / (@index(global) - pole);
}

//~ FAILS zero_divisor ARITHMETIC
@test
pipeline zero_divisor() {
    var out: i64[300];
    divide(out, 299);
}

@workgroup(64)
kernel object_before_a_barrier(objector: i64) over groups(4) {
    @assert(@index(global) != objector, "100% \"sure\"");
    @synchronize;
}

//~ FAILS assertion ASSERTION
@test
pipeline assertion() {
    object_before_a_barrier(130);
}

//~ FAILS negative_range BAD_ARGUMENT
@test
pipeline negative_range() {
    var items: i64[1];
    var out: i32[2, 8];
    store_in_first_row(out, items[0] - 1);
}

pipeline descend(depth: i64) {
    if depth > 1 {
        descend(depth - 1);
    }
}

//~ FAILS too_deep NO_MEMORY
@test
pipeline too_deep() {
    descend(65);
}

@test
pipeline the_next_call_works() {
    var out: i64[300];
    divide(out, 300);
    descend(60);
    object_before_a_barrier(256);
    @assert(out[299] == -100);
}

@workgroup(4)
kernel give_up(out: i64[4], rounds: i64) over groups(1) {
    for round in 0..rounds {
        out[@index(local)] += round;
        @assert(false);
    }
}

//~ FAILS certain_failure_in_a_loop ASSERTION
@test
pipeline certain_failure_in_a_loop() {
    var out: i64[4];
    give_up(out, 20);
}

kernel shared_out(n: i64, parts: i64) over (n / parts) {}

//~ FAILS a_range_divides_by_zero ARITHMETIC
@test
pipeline a_range_divides_by_zero() {
    var zero: i64[1];
    shared_out(4, zero[0]);
}

pipeline negative_temporary_if(wanted: bool) {
    if wanted {
        var t: i32[-1];
        store_shifted(t, 0);
    }
}

@test
pipeline negative_temporary_that_is_skipped() {
    var wanted: bool[1];
    negative_temporary_if(wanted[0]);
}

//~ FAILS negative_temporary_that_is_reached BAD_ARGUMENT
@test
pipeline negative_temporary_that_is_reached() {
    var wanted: bool[1] = true;
    negative_temporary_if(wanted[0]);
}

//~ FAILS negative_temporary_from_a_variable BAD_ARGUMENT
@test
pipeline negative_temporary_from_a_variable() {
    var size = 1;
    size -= 2;
    var t: i32[size];
    store_shifted(t, 0);
}

//~ FAILS overflowing_temporary_from_a_variable BAD_ARGUMENT
@test
pipeline overflowing_temporary_from_a_variable() {
    var size = 1 << 40;
    var t: i32[size, size];
    store_shifted(t[1], 0);
    @print("{}", t[1, 0]);
}

/// The arguments are data, so that the compiler cannot see them.
kernel strided_sum(out: i32[m], @const x: i32[n], @const given: i64[3]) over (m) {
    let (first, stride, rounds) = (given[0], given[1], given[2]);
    var sum = i32(0);
    for k in 0..rounds { sum += x[first + @index(global) + k * stride]; }
    out[@index(global)] = sum;
}

pipeline _stride_through_1000_cells(first: i64, stride: i64, rounds: i64) {
    var out: i32[40];
    var x: i32[1000] = 1;
    var given: i64[3];
    (given[0], given[1], given[2]) = (first, stride, rounds);
    strided_sum(out, x, given);
    @assert(out[0] == i32(rounds) && out[39] == i32(rounds));
}

@test
pipeline strides_that_just_fit() {
    _stride_through_1000_cells(0, 96, 11);
    _stride_through_1000_cells(960, -96, 11);
    _stride_through_1000_cells(960, 0, 500);
    _stride_through_1000_cells(0, min_of::<i64>(), 1);
    _stride_through_1000_cells(-5, 7, 0);
}

//~ FAILS a_stride_past_the_end OUT_OF_BOUNDS
@test
pipeline a_stride_past_the_end() {
    _stride_through_1000_cells(1, 96, 11);
}

//~ FAILS a_stride_before_the_start OUT_OF_BOUNDS
@test
pipeline a_stride_before_the_start() {
    _stride_through_1000_cells(959, -96, 11);
}

//~ FAILS a_stride_that_wraps_back OUT_OF_BOUNDS
@test
pipeline a_stride_that_wraps_back() {
    _stride_through_1000_cells(0, 1 << 62, 5);
}

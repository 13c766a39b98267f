// The corners of arithmetic. Operands come from memory, so that the machine computes the results.

kernel integer_corners(@const x: i32[4]) over (19) {
    let (least, minus_one, seven, zero) = (x[0], x[1], x[2], x[3]);
    @assert(least / minus_one == least && least % minus_one == 0 && abs(least) == least);
    @assert(-seven / 2 == -3 && -seven % 2 == -1 && ceil_div(-seven, 2) == -3);
    @assert(seven << (seven + 26) == 14 && least >> 31 == -1 && u32(least) >> 31 == 1);
    @assert(clz(zero) == 32 && ctz(least) == 31 && popcount(minus_one) == 32);
    @assert(u8(minus_one) + u8(seven) == 6 && mul_hi(u32(minus_one), u32(seven)) == 6);
}

@test
pipeline integers() {
    var x: i32[4];
    (x[0], x[1], x[2]) = (min_of::<i32>(), -1, 7);
    integer_corners(x);
}

kernel float_corners(@const x: f32[5]) over (19) {
    let (near_one, nan, huge, tiny, zero) = (x[0], x[1], x[2], x[3], x[4]);
    let square = near_one * near_one;
    @assert(near_one * near_one - square == 0x1.0p-24, "a product fuses with its sum");
    @assert(i32(nan) == 0 && i8(huge) == 127 && u16(-huge) == 0);
    @assert(min(nan, huge) == huge && bitcast::<u32>(min(zero, -zero)) == 0x8000_0000);
    @assert(min(f32(huge > 0.0), nan) == 1.0 && max(nan, 3.0) == 3.0, "a NaN is ignored");
    @assert(tiny / 2.0 > 0.0 && tiny / 2.0 * 2.0 == tiny, "subnormals are kept");
    @assert(round(zero + 2.5) == 2.0 && (zero - 7.5) % 2.0 == -1.5);
    @assert(f32(f16(near_one)) == 1.0 && is_inf(f32(f16(huge))));
    @assert(f32(bf16(zero + 257.0)) == 256.0 && f32(bf16(zero + 259.0)) == 260.0);
}

@test
pipeline floats() {
    var x: f32[5];
    (x[0], x[1], x[2], x[3]) = (0x1.001p0, NAN, 1e30, 0x1.0p-140);
    float_corners(x);
}

kernel identities(items: i64) over (items) {
    let x = f64(@index(global)) / 8.0 + 0.125;
    @assert(abs(log(exp(x)) - x) < 1e-14 && abs(hypot(sin(x), cos(x)) - 1.0) < 1e-15);
    @assert(abs(pow(f32(x), 3.0) / f32(x * x * x) - 1.0) < 1e-6 && pow(x, 2.0) == x * x);
}

@test
pipeline the_math_library() {
    identities(70);
}

kernel negate_shorts(out: i32[4, n], @const x: i16[n]) over (n) {
    let i = @index(global);
    let v = x[i] + 1;
    (out[0, i], out[1, i]) = (i32(-v), i32(abs(v) >> 2));
    (out[2, i], out[3, i]) = (i32(i16(i / 4) - v < 0), i32(5 - v - 5));
}

@test
pipeline the_least_short_is_its_own_negation() {
    var x: i16[1];
    var out: i32[4, 1];
    x[0] = 32767;
    negate_shorts(out, x);
    @assert(out[0, 0] == -32768 && out[1, 0] == -8192 && out[2, 0] == 1 && out[3, 0] == -32768);
}

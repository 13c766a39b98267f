const BYTE = 200;
const THIRD = 1.0 / 3.0;
const MASK = !0;
const WIDE: i32 = 7;
const HUGE = 1 << 100;
const PAIR = (1, 2.5);
const CHOSEN = if BYTE > 100 { 3 } else { 4 };

fn is<T, U>(_value: U) -> bool { return T == U; }
fn scaled<const N>(x: u8) -> u8 { return x * N; }
fn halved<const N>(x: f32) -> f32 { return x / N; }

@test
pipeline places_ask_for_types() {
    let (byte, double, flag) = (u8(55), f64(1), true);
    @assert(is::<i64>(1) && is::<f32>(1.0) && is::<f32>(PI) && is::<f32>(1 + 0.5));
    @assert(is::<u8>(byte + BYTE) && is::<f64>(double * THIRD) && is::<i32>(WIDE + 1));
    @assert(is::<u8>(if flag { 1 } else { byte }) && is::<u8>(min(byte, 3)) && is::<u8>(byte & !1));
    @assert(is::<u8>(byte | 1 << byte) && is::<i64>(1 << byte) && is::<u8>(byte << i64(1)));
    @assert(is::<f64>(double * sqrt(2)) && is::<f64>(double + exp(1.0)) && is::<u8>(byte + CHOSEN));
    @assert(double * THIRD == double / 3 && f64(PI) != f64(f32(PI)));
    @assert(double * sqrt(2.0) == sqrt(2 * double));
    let pair: (u8, f64) = if flag { (255, 0.1) } else { PAIR };
    let (low, tenth) = pair;
    @assert(low == 255 && tenth == f64(0.1));
    let all: u32 = MASK;
    @assert(all == 0xFFFF_FFFF && scaled::<2>(byte) == 110 && halved::<2>(1) == 0.5);
}

@test
pipeline integers_are_exact() {
    let fits: i8 = 100 + 28 - 1;
    let whole: f32 = 4 / 2;
    let least = -9223372036854775808;
    let most: u64 = (1 << 64) - 1;
    @assert(fits == 127 && whole == 2.0 && HUGE >> 98 == 4 && least - 1 > 0 && most + 1 == 0);
    @assert(7 / 2 == 3 && -7 / 2 == -3 && -7 % 2 == -1 && ceil_div(7, 2) == 4);
    @assert(ceil_div(-7, 2) == -3 && ceil_div(0, 2) == 0 && 1.0 / 2 == 0.5);
}

@test
pipeline conversions() {
    @assert(u8(300) == 44 && i8(200) == -56 && u32(-1) == 0xFFFF_FFFF && u64(HUGE) == 0);
    @assert(i32(16777217.0) == 16777217 && u8(300.0) == 255 && i32(NAN) == 0 && i32(-1.9) == -1);
    @assert(i32(true) == 1 && f32(false) == 0 && f32(16777217) == 16777216 && i64(1e39) > 0);
    @assert(bitcast::<f32>(0xBF80_0000) == -1 && bitcast::<u64>(1.0) == 0x3FF0 << 48);
    @assert(bitcast::<u16>(1.0) == 0x3C00 && bitcast::<i32>(0xFFFF_FFFF) == -1);
    let (signed, unsigned) = (i32(-1), u32(1));
    let wide: i32 = u8(255);
    @assert(is::<i64>(signed + unsigned) && signed < unsigned && is::<i16>(i8(1) * u8(1)));
    @assert(wide == 255 && clz(u8(0)) == 8 && is::<u16>(popcount(u16(3))) && u8(1) << 9 == 2);
}

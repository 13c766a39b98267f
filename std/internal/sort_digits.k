// What the schedules of a sort share. A stable sort has one result, so each target may get there in
// the way that suits it.
//
// The two radix sorts take a byte at a time, the lowest first, and move the keys to `spare` and back
// in turn. They call `there(to, from)` or `back(to, from)` for each key. A group has an item for each
// digit.

const DIGITS = 256;

/// The number that sorts as `key` does. It has no more bytes than the key.
fn order_of<K>(key: K) -> u64 {
    if K == f64 {
        return _float_order(key, bitcast::<i64>(key));
    } else if K == f32 {
        return _float_order(key, bitcast::<i32>(key));
    } else if K == f16 || K == bf16 {
        return _float_order(key, bitcast::<i16>(key));
    } else {
        return _unsigned(key ^ min_of::<K>());
    }
}

fn digit_of<K>(key: K, byte: i64) -> u8 {
    return u8(order_of(key) >> 8 * byte);
}

fn _float_order<F, I>(key: F, bits: I) -> u64 {
    return _unsigned(
        if key != key { I(-1) } else if bits < 0 { !bits } else { bits ^ min_of::<I>() }
    );
}

fn _unsigned<I>(bits: I) -> u64 {
    return u64(bits) & max_of::<u64>() >> 64 - 8 * size_of::<I>();
}

/// A key of which every digit is the greatest.
fn last_key<K>() -> K {
    return if K == f64 || K == f32 || K == f16 || K == bf16 { K(NAN) } else { max_of::<K>() };
}

fn _assert_before<K>(a: K, b: K) {
    @assert(order_of(a) < order_of(b));
    @assert(order_of(b) >> 8 * size_of::<K>() - 1 <= 1);
    @assert(digit_of(last_key::<K>(), size_of::<K>() - 1) == DIGITS - 1);
}

fn _assert_integers_in_order<K>() {
    _assert_before(min_of::<K>(), min_of::<K>() + 1);
    _assert_before(min_of::<K>() / 2, K(1));
    _assert_before(K(1), max_of::<K>() / 2 + 1);
    _assert_before(max_of::<K>() - 1, last_key::<K>());
}

const _ASCENDING: f32[9] = [-INF, -2.0, -0.5, -0.0, 0.0, 0.5, 2.0, INF, -NAN];

fn _assert_floats_in_order<K>() {
    for i in 1..9 { _assert_before(K(_ASCENDING[i - 1]), K(_ASCENDING[i])); }
    @assert(order_of(K(-NAN)) == order_of(last_key::<K>()));
}

@test
pipeline _every_type_of_key_is_in_order() {
    _assert_integers_in_order::<i8>();
    _assert_integers_in_order::<i16>();
    _assert_integers_in_order::<i32>();
    _assert_integers_in_order::<i64>();
    _assert_integers_in_order::<u8>();
    _assert_integers_in_order::<u16>();
    _assert_integers_in_order::<u32>();
    _assert_integers_in_order::<u64>();
    _assert_floats_in_order::<f16>();
    _assert_floats_in_order::<bf16>();
    _assert_floats_in_order::<f32>();
    _assert_floats_in_order::<f64>();
}

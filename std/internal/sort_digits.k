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

// What the two schedules of a radix sort share. A stable sort has one result, so each target may get
// there in the way that suits it.
//
// Both take a byte at a time, the lowest first, and move the keys to `spare` and back in turn. They
// call `there(to, from)` or `back(to, from)` for each key. A group has an item for each digit.

const DIGITS = 256;

/// A byte of the unsigned number that sorts as `key` does.
fn digit_of<K>(key: K, byte: i64) -> u8 {
    if K == f64 {
        return _float_digit(key, bitcast::<i64>(key), byte);
    } else if K == f32 {
        return _float_digit(key, bitcast::<i32>(key), byte);
    } else if K == f16 || K == bf16 {
        return _float_digit(key, bitcast::<i16>(key), byte);
    } else {
        return u8((key ^ min_of::<K>()) >> 8 * byte);
    }
}

fn _float_digit<F, I>(key: F, bits: I, byte: i64) -> u8 {
    let ordered = if key != key { I(-1) } else if bits < 0 { !bits } else { bits ^ min_of::<I>() };
    return u8(ordered >> 8 * byte);
}

/// A key of which every digit is the greatest.
fn last_key<K>() -> K {
    return if K == f64 || K == f32 || K == f16 || K == bf16 { K(NAN) } else { max_of::<K>() };
}

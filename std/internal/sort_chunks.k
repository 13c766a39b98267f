// The sort for a CPU. Each pass counts the digits of each chunk, and one item then deals out the
// chunk's keys.

use std.algorithm;
use std.internal.chunks;
use std.internal.sort_digits;

pipeline sort_in_chunks<K>(keys: K[n], spare: K[n], there: fn(i64, i64), back: fn(i64, i64)) {
    for byte in 0..size_of::<K>() {
        if byte % 2 == 0 {
            _pass(spare, keys, byte, there);
        } else {
            _pass(keys, spare, byte, back);
        }
    }
}

pipeline _pass<K>(out: K[n], @const keys: K[n], byte: i64, moved: fn(i64, i64)) {
    let length = chunk_length(n);
    var counts: i64[DIGITS, ceil_div(n, length)];
    var starts: i64[DIGITS, ceil_div(n, length)];
    _count_digits(counts, keys, length, byte);
    exclusive_scan(flat(starts), flat(counts), 0, |a, b| a + b);
    _deal_out(out, keys, starts, length, byte, moved);
}

@workgroup(DIGITS)
kernel _count_digits<K>(counts: i64[DIGITS, chunks], @const keys: K[n], length: i64, byte: i64)
    over groups(chunks)
{
    @localmem own: u32[DIGITS] = 0;
    let (start, end) = chunk(n, length);
    forall i in start..end { atomic_add(own[digit_of(keys[i], byte)], 1); }
    @synchronize;
    counts[@index(local), @index(group)] = own[@index(local)];
}

@workgroup(DIGITS)
kernel _deal_out<K>(
    out: K[n],
    @const keys: K[n],
    @const starts: i64[DIGITS, chunks],
    length: i64,
    byte: i64,
    moved: fn(i64, i64),
) over groups(chunks) {
    @localmem next: i64[DIGITS];
    next[@index(local)] = starts[@index(local), @index(group)];
    @synchronize;
    let (start, end) = chunk(n, length);
    if @index(local) == 0 {
        for i in start..end {
            let digit = digit_of(keys[i], byte);
            let to = next[digit];
            next[digit] = to + 1;
            out[to] = keys[i];
            moved(to, i);
        }
    }
}

// Whole-array algorithms, to be launched from a pipeline or exported as instances.
//
// All take any length. The order in which values are combined depends on the length alone, so
// float results have the same bits on every target and with any number of threads.
//
// An `identity` must leave any value as it is under `op`, as 0 does in a sum. It is no starting
// value: it may be combined any number of times.

use std.internal.chunks;
use std.internal.scan_look_back;
use std.internal.scan_slabs;
use std.internal.scan_tiles;
use std.internal.sort_chunks;
use std.internal.sort_ranks;
use std.internal.sort_sweeps;

/// Sets `out[i]` to `element(i)`.
kernel tabulate<T>(out: T[n], element: fn(i64) -> T) over (n) {
    let i = @index(global);
    out[i] = element(i);
}

/// Sets every cell to `value`.
pipeline fill<T>(out: T[n], value: T) {
    tabulate(out, |_| value);
}

/// Copies `x` to `out`.
pipeline copy<T>(out: T[n], @const x: T[n]) {
    tabulate(out, |i| x[i]);
}

/// Sets `out[i]` to `f(x[i])`.
pipeline map<T, U>(out: U[n], @const x: T[n], f: fn(T) -> U) {
    tabulate(out, |i| f(x[i]));
}

/// Combines all of `x`. `op` must be associative and commute; an empty `x` gives `identity`.
pipeline reduce<T>(out: T[1], @const x: T[n], identity: T, op: fn(T, T) -> T) {
    map_reduce(out, n, |i| x[i], identity, op);
}

/// As `reduce`, over `element(0)` to `element(n - 1)`, which are never stored.
pipeline map_reduce<T>(out: T[1], n: i64, element: fn(i64) -> T, identity: T, op: fn(T, T) -> T) {
    _reduce(n, element, identity, op, |total| { out[0] = total; });
}

/// The sum of `x`.
pipeline sum<T>(out: T[1], @const x: T[n]) {
    var zero: T;
    reduce(out, x, zero, |a, b| a + b);
}

/// The sum of `x[i] * y[i]`.
pipeline dot<T>(out: T[1], @const x: T[n], @const y: T[n]) {
    map_reduce(out, n, |i| x[i] * y[i], T(0), |a, b| a + b);
}

/// The first index of the least value. NaNs are ignored; with nothing else it is -1.
pipeline arg_min<T>(out: i64[1], @const x: T[n]) {
    _arg_best(out, x, max_of::<T>(), |a, b| a < b);
}

/// The first index of the greatest value. NaNs are ignored; with nothing else it is -1.
pipeline arg_max<T>(out: i64[1], @const x: T[n]) {
    _arg_best(out, x, min_of::<T>(), |a, b| a > b);
}

/// Sets `out[i]` to `x[0]` to `x[i]` combined. `op` must be associative, and need not commute.
pipeline inclusive_scan<T>(out: T[n], @const x: T[n], identity: T, op: fn(T, T) -> T) {
    scan_with(n, |i| x[i], identity, op, |i, _, through| { out[i] = through; });
}

/// Sets `out[i]` to `x[0]` to `x[i - 1]` combined, and `out[0]` to `identity`.
pipeline exclusive_scan<T>(out: T[n], @const x: T[n], identity: T, op: fn(T, T) -> T) {
    scan_with(n, |i| x[i], identity, op, |i, before, _| { out[i] = before; });
}

/// Scans `element(0)` to `element(n - 1)`, calling `consume(i, exclusive, inclusive)` once for each
/// `i`. An element may be asked for twice.
pipeline scan_with<T>(
    n: i64,
    element: fn(i64) -> T,
    identity: T,
    op: fn(T, T) -> T,
    consume: fn(i64, T, T),
) {
    if n <= SHORT_SCAN {
        scan_short(n, element, identity, op, consume);
    } else {
        _scan_long(n, element, identity, op, consume);
    }
}

/// Copies the values that `keep` accepts to the front of `out`, in order, and counts them.
pipeline compact<T>(out: T[n], count: i64[1], @const x: T[n], keep: fn(T) -> bool) {
    if n == 0 { count[0] = 0; }
    if n <= SHORT_SCAN {
        scan_short(n, |i| u32(keep(x[i])), u32(0), |a, b| a + b, |i, before, through| {
            if through > before { out[before] = x[i]; }
            if i == n - 1 { count[0] = i64(through); }
        });
    } else {
        _compact_in_parts(out, count, x, 1 << 31, keep);
    }
}

/// Sets `counts[b]` to the number of values whose `bin_of` is `b`. Values whose bin is outside
/// `counts` are left out. `C` is a 32- or 64-bit integer.
pipeline histogram<T, C>(counts: C[bins], @const x: T[n], bin_of: fn(T) -> i64) {
    fill(counts, C(0));
    if bins <= _LOCAL_BINS {
        _count_locally(counts, x, chunk_length(n), bin_of);
    } else {
        _count_globally(counts, x, bin_of);
    }
}

/// Sorts integers or floats into ascending order, with -0 before +0 and NaNs last.
pipeline sort<K>(keys: K[n]) {
    _sort(keys, |_, _| {}, |_, _| {});
}

/// Sorts `keys` as `sort` does, and moves `values` with them. Equal keys keep their order.
pipeline sort_by_key<K, V>(keys: K[n], values: V[n]) {
    var spare: V[n];
    _sort(keys, |to, from| { spare[to] = values[from]; }, |to, from| { values[to] = spare[from]; });
}

pipeline _sort<K>(keys: K[n], there: fn(i64, i64), back: fn(i64, i64)) {
    var spare: K[n];
    // Up to these lengths, ranks are faster than passes.
    let is_short = n <= if _targets_gpu() { 4096 } else { 128 };
    if is_short {
        sort_by_rank(spare, keys, there);
    } else if _targets_gpu() {
        sort_in_sweeps(keys, spare, there, back);
    } else {
        sort_in_chunks(keys, spare, there, back);
    }
    if is_short || size_of::<K>() == 1 { _move_back(keys, spare, back); }
}

kernel _move_back<K>(keys: K[n], @const spare: K[n], moved: fn(i64, i64)) over (n) {
    let i = @index(global);
    keys[i] = spare[i];
    moved(i, i);
}

const _GROUP = 256;

pipeline _reduce<T>(n: i64, element: fn(i64) -> T, identity: T, op: fn(T, T) -> T, finish: fn(T)) {
    let length = chunk_length(n);
    let chunks = ceil_div(n, length);
    if chunks <= 1 {
        _reduce_chunks(1, n, length, element, identity, op, |_, total| { finish(total); });
    } else {
        var totals: T[chunks];
        _reduce_chunks(chunks, n, length, element, identity, op, |c, total| { totals[c] = total; });
        _reduce_chunks(1, chunks, chunks, |c| totals[c], identity, op, |_, total| {
            finish(total);
        });
    }
}

@workgroup(_GROUP)
kernel _reduce_chunks<T>(
    chunks: i64,
    n: i64,
    length: i64,
    element: fn(i64) -> T,
    identity: T,
    op: fn(T, T) -> T,
    consume: fn(i64, T),
) over groups(chunks) {
    _require_pure(op, identity);
    let (start, end) = chunk(n, length);
    var own = identity;
    forall i in start..end { own = op(own, element(i)); }
    // As `group_reduce` does it, but only one item needs the total: that takes one barrier.
    for level in 0..5 { own = op(own, shuffle_xor(own, 1 << level)); }
    @localmem parts: T[_GROUP / 32];
    if @index(lane) == 0 { parts[@index(subgroup)] = own; }
    @synchronize;
    if @index(local) == 0 {
        for level in 0..ctz(_GROUP / 32) {
            for s in 0.._GROUP / 32 step 2 << level {
                parts[s] = op(parts[s], parts[s + (1 << level)]);
            }
        }
        consume(@index(group), parts[0]);
    }
}

pipeline _arg_best<T>(out: i64[1], @const x: T[n], worst: T, better: fn(T, T) -> bool) {
    // As an unsigned number, the index of no value comes after all others.
    let none = max_of::<u64>();
    _reduce(
        n,
        |i| if x[i] == x[i] { (x[i], u64(i)) } else { (worst, none) },
        (worst, none),
        |a, b| {
            let (a_value, a_index) = a;
            let (b_value, b_index) = b;
            return if better(b_value, a_value) || (b_value == a_value && b_index < a_index) {
                b
            } else {
                a
            };
        },
        |best| {
            let (_, index) = best;
            out[0] = i64(index);
        },
    );
}

pipeline _scan_long<T>(
    n: i64,
    element: fn(i64) -> T,
    identity: T,
    op: fn(T, T) -> T,
    consume: fn(i64, T, T),
) {
    if _targets_gpu() {
        scan_looking_back(n, element, identity, op, consume);
    } else {
        scan_in_slabs(n, element, identity, op, consume);
    }
}

/// Parts of at most 2^31 values can count in 32 bits, which is far faster.
pipeline _compact_in_parts<T>(
    out: T[n],
    count: i64[1],
    @const x: T[n],
    part_length: i64,
    keep: fn(T) -> bool,
) {
    var starts: i64[ceil_div(n, part_length) + 1];
    for part in 0..ceil_div(n, part_length) {
        let length = min(n - part * part_length, part_length);
        let some = x[part * part_length..part * part_length + length];
        _scan_long(length, |i| u32(keep(some[i])), u32(0), |a, b| a + b, |i, before, through| {
            if through > before { out[starts[part] + before] = some[i]; }
            if i == length - 1 {
                starts[part + 1] = starts[part] + through;
                count[0] = starts[part] + through;
            }
        });
    }
}

const _LOCAL_BINS = 2048;

@workgroup(_GROUP)
kernel _count_locally<T, C>(counts: C[bins], @const x: T[n], length: i64, bin_of: fn(T) -> i64)
    over groups(ceil_div(n, length))
{
    @localmem own: u32[_LOCAL_BINS] = 0;
    let (start, end) = chunk(n, length);
    forall i in start..end {
        let bin = bin_of(x[i]);
        if bin >= 0 && bin < bins { atomic_add(own[bin], 1); }
    }
    @synchronize;
    forall bin in 0..bins {
        if own[bin] > 0 { atomic_add(counts[bin], C(own[bin])); }
    }
}

kernel _count_globally<T, C>(counts: C[bins], @const x: T[n], bin_of: fn(T) -> i64) over (n) {
    let bin = bin_of(x[@index(global)]);
    if bin >= 0 && bin < bins { atomic_add(counts[bin], 1); }
}

// Tests. tests/std compares with NumPy at many more lengths.

const _TEST_LENGTH = 8192 + 77;

fn _scrambled(i: i64) -> i32 {
    return i32(u32(i) * 2654435761);
}

@test
pipeline _reductions_cover_every_element() {
    var x: i64[_TEST_LENGTH];
    var result: i64[1];
    tabulate(x, |i| i - 5);
    sum(result, x);
    @assert(result[0] == _TEST_LENGTH * (_TEST_LENGTH - 11) / 2);
    dot(result, x[0..3], x[1..4]);
    @assert(result[0] == 20 + 12 + 6);
    reduce(result, x[0..0], 7, |a, b| max(a, b));
    @assert(result[0] == 7);
}

@test
pipeline _arg_min_takes_the_first_and_skips_nan() {
    var x: f32[300];
    var at: i64[1];
    tabulate(x, |i| if i % 100 == 0 { NAN } else { f32(i % 100) });
    arg_min(at, x);
    @assert(at[0] == 1);
    arg_max(at, x);
    @assert(at[0] == 99);
    arg_max(at, x[0..1]);
    @assert(at[0] == -1);
}

@test
pipeline _scans_keep_the_order() {
    var marks: i64[_TEST_LENGTH];
    var latest: i64[_TEST_LENGTH];
    tabulate(marks, |i| if i % 1000 == 0 { i } else { -1 });
    inclusive_scan(latest, marks, -1, |a, b| if b < 0 { a } else { b });
    for i in 0.._TEST_LENGTH { @assert(latest[i] == i / 1000 * 1000); }
}

@fuse
pipeline _scan_in_one_launch(out: i32[200], @const x: i32[200]) {
    exclusive_scan(out, x, 0, |a, b| a + b);
}

@fuse
pipeline _compact_in_one_launch(out: i32[500], count: i64[1], @const x: i32[500]) {
    compact(out, count, x, |v| v % 7 == 2);
}

@test
pipeline _an_exclusive_scan_starts_with_the_identity() {
    var x: i32[200];
    var before: i32[200];
    fill(before, 3);
    copy(x, before);
    _scan_in_one_launch(before, x);
    for i in 0..200 { @assert(before[i] == 3 * i); }
}

@test
pipeline _compaction_and_histogram_agree() {
    var x: i32[500];
    var kept: i32[500];
    var count: i64[1];
    var counts: i64[3];
    tabulate(x, |i| i32(i));
    _compact_in_one_launch(kept, count, x);
    histogram(counts, x, |v| v % 7);
    @assert(count[0] == 72 && counts[2] == 72);
    for i in 0..72 { @assert(kept[i] == 7 * i + 2); }
}

@test
pipeline _compaction_goes_on_from_part_to_part() {
    var x: i32[500];
    var kept: i32[500];
    var count: i64[1];
    tabulate(x, |i| i32(i));
    _compact_in_parts(kept, count, x, 150, |v| v % 3 == 1);
    @assert(count[0] == 167);
    for i in 0..167 { @assert(kept[i] == 3 * i + 1); }
}

@test
pipeline _sorting_is_stable() {
    for way in 0..2 {
        let (n, shift) = if way == 0 { (100, 27) } else { (_TEST_LENGTH, 22) };
        var keys: i16[n];
        var places: i64[n];
        tabulate(keys, |i| i16(_scrambled(i) >> shift));
        tabulate(places, |i| i);
        sort_by_key(keys, places);
        for i in 1..n {
            @assert(keys[i] == _scrambled(places[i]) >> shift);
            @assert(keys[i - 1] < keys[i] || (keys[i - 1] == keys[i] && places[i - 1] < places[i]));
        }
    }
}

@test
pipeline _floats_sort_with_nan_last() {
    var x: f32[6];
    (x[0], x[1], x[2], x[3], x[4], x[5]) = (0.0, -NAN, 2.0, -0.0, -INF, -1.0);
    for copies in 1..1000 step 700 {
        var repeated: f32[6 * copies];
        var keys: f16[6 * copies];
        tabulate(repeated, |i| x[i % 6]);
        map(keys, repeated, |v| f16(v));
        sort(keys);
        for i in 0..copies {
            @assert(keys[i] == -INF && keys[copies + i] == -1.0 && keys[4 * copies + i] == 2.0);
            @assert(bitcast::<u16>(keys[2 * copies + i]) == 0x8000);
            @assert(bitcast::<u16>(keys[3 * copies + i]) == 0);
            @assert(keys[5 * copies + i] != keys[5 * copies + i]);
        }
    }
}

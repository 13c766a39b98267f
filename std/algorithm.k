// Whole-array algorithms, to be launched from a pipeline or exported as instances.
//
// All take any length. The order in which values are combined depends on the length alone, so
// float results have the same bits on every target and with any number of threads.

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
    let length = _length_for(n, _SCAN_UNIT, _MOST_SCAN_CHUNKS);
    let chunks = ceil_div(n, length);
    var starts: T[chunks];
    if chunks > 1 {
        _total_chunks(starts, n, length, element, identity, op);
        _scan_chunks::<T, _GROUP>(chunks, chunks, |c| starts[c], |_| identity, identity, op, |c, before, _| {
            starts[c] = before;
        });
    }
    _scan_chunks::<T, _SCAN_GROUP>(
        n,
        length,
        element,
        |c| if c > 0 { starts[c] } else { identity },
        identity,
        op,
        consume
    );
}

/// Copies the values that `keep` accepts to the front of `out`, in order, and counts them.
pipeline compact<T>(out: T[n], count: i64[1], @const x: T[n], keep: fn(T) -> bool) {
    if n == 0 { count[0] = 0; }
    scan_with(n, |i| i64(keep(x[i])), i64(0), |a, b| a + b, |i, before, through| {
        if through > before { out[before] = x[i]; }
        if i == n - 1 { count[0] = through; }
    });
}

/// Sets `counts[b]` to the number of values whose `bin_of` is `b`. Values whose bin is outside
/// `counts` are left out. `C` is a 32- or 64-bit integer.
pipeline histogram<T, C>(counts: C[bins], @const x: T[n], bin_of: fn(T) -> i64) {
    fill(counts, C(0));
    if bins <= _LOCAL_BINS {
        _count_locally(counts, x, _chunk_length(n), bin_of);
    } else {
        _count_globally(counts, x, bin_of);
    }
}

/// Sorts integers or floats into ascending order, with -0 before +0 and NaNs last.
pipeline sort<K>(keys: K[n]) {
    var spare: K[n];
    for byte in 0..size_of::<K>() {
        if byte % 2 == 0 {
            _radix_pass(spare, keys, byte, |_, _| {});
        } else {
            _radix_pass(keys, spare, byte, |_, _| {});
        }
    }
    if size_of::<K>() == 1 { copy(keys, spare); }
}

/// Sorts `keys` as `sort` does, and moves `values` with them. Equal keys keep their order.
pipeline sort_by_key<K, V>(keys: K[n], values: V[n]) {
    var spare_keys: K[n];
    var spare_values: V[n];
    for byte in 0..size_of::<K>() {
        if byte % 2 == 0 {
            _radix_pass(spare_keys, keys, byte, |to, from| { spare_values[to] = values[from]; });
        } else {
            _radix_pass(keys, spare_keys, byte, |to, from| { values[to] = spare_values[from]; });
        }
    }
    if size_of::<K>() == 1 {
        copy(keys, spare_keys);
        copy(values, spare_values);
    }
}

// An array is cut into chunks, a group to each. Their number is bounded, so that one group can
// deal with what they all leave.

const _GROUP = 256;
const _CHUNK_UNIT = 4096;
const _MOST_CHUNKS = 2048;

fn _chunk_length(n: i64) -> i64 {
    return _length_for(n, _CHUNK_UNIT, _MOST_CHUNKS);
}

/// The least multiple of `unit` that cuts `n` elements into at most `most` chunks.
fn _length_for(n: i64, unit: i64, most: i64) -> i64 {
    return unit * max(ceil_div(n, unit * most), 1);
}

/// Where this group's chunk starts and ends.
fn _chunk(n: i64, length: i64) -> (i64, i64) {
    let start = @index(group) * length;
    return (start, min(start + length, n));
}

pipeline _reduce<T>(n: i64, element: fn(i64) -> T, identity: T, op: fn(T, T) -> T, finish: fn(T)) {
    let length = _chunk_length(n);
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
    let (start, end) = _chunk(n, length);
    var own = identity;
    forall i in start..end { own = op(own, element(i)); }
    let total = group_reduce(own, identity, op);
    if @index(local) == 0 { consume(@index(group), total); }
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

// A scan keeps the order of its elements, so each item takes a run of neighbouring ones. Its groups
// are small, so that a tile stays in the registers of a core or of one warp.

const _RUN = 4;
const _SCAN_GROUP = 64;
const _SCAN_UNIT = 1024;
const _MOST_SCAN_CHUNKS = 4096;

/// Scans the run that starts at `first` into `run`.
fn _scan_run<T>(
    run: T[_RUN],
    first: i64,
    end: i64,
    element: fn(i64) -> T,
    identity: T,
    op: fn(T, T) -> T
) {
    for k in 0.._RUN {
        let value = if first + k < end { element(first + k) } else { identity };
        run[k] = if k == 0 { value } else { op(run[k - 1], value) };
    }
}

@workgroup(_SCAN_GROUP)
kernel _total_chunks<T>(
    totals: T[chunks],
    n: i64,
    length: i64,
    element: fn(i64) -> T,
    identity: T,
    op: fn(T, T) -> T,
) over groups(chunks) {
    let (start, end) = _chunk(n, length);
    var total = identity;
    for tile in start..end step _SCAN_GROUP * _RUN {
        @private run: T[_RUN];
        _scan_run(run, tile + @index(local) * _RUN, end, element, identity, op);
        total = op(total, group_reduce(run[_RUN - 1], identity, op));
    }
    if @index(local) == 0 { totals[@index(group)] = total; }
}

@workgroup(GROUP)
kernel _scan_chunks<T, const GROUP>(
    n: i64,
    length: i64,
    element: fn(i64) -> T,
    before_chunk: fn(i64) -> T,
    identity: T,
    op: fn(T, T) -> T,
    consume: fn(i64, T, T),
) over groups(ceil_div(n, length)) {
    let (start, end) = _chunk(n, length);
    var carry = before_chunk(@index(group));
    for tile in start..end step GROUP * _RUN {
        let first = tile + @index(local) * _RUN;
        @private run: T[_RUN];
        _scan_run(run, first, end, element, identity, op);
        let before_run = op(carry, group_scan_exclusive(run[_RUN - 1], identity, op));
        var before = before_run;
        for k in 0.._RUN {
            let through = op(before_run, run[k]);
            if first + k < end { consume(first + k, before, through); }
            before = through;
        }
        carry = group_broadcast(before, GROUP - 1);
    }
}

const _LOCAL_BINS = 2048;

@workgroup(_GROUP)
kernel _count_locally<T, C>(counts: C[bins], @const x: T[n], length: i64, bin_of: fn(T) -> i64)
    over groups(ceil_div(n, length))
{
    @localmem own: u32[_LOCAL_BINS] = 0;
    let (start, end) = _chunk(n, length);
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

// The sort takes a byte at a time, the lowest first. A group has an item for each digit.

const _DIGITS = _GROUP;
const _SUBGROUPS = _GROUP / 32;
const _KEYS_PER_ITEM = _CHUNK_UNIT / _GROUP;

/// A byte of the unsigned number that sorts as `key` does.
fn _digit<K>(key: K, byte: i64) -> u8 {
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
fn _last_key<K>() -> K {
    return if K == f64 || K == f32 || K == f16 || K == bf16 { K(NAN) } else { max_of::<K>() };
}

/// Orders the keys by one byte, stably, and calls `moved(to, from)` for each.
pipeline _radix_pass<K>(out: K[n], @const keys: K[n], byte: i64, moved: fn(i64, i64)) {
    let length = _chunk_length(n);
    var counts: i64[_DIGITS, ceil_div(n, length)];
    var starts: i64[_DIGITS, ceil_div(n, length)];
    _count_digits(counts, keys, length, byte);
    exclusive_scan(flat(starts), flat(counts), 0, |a, b| a + b);
    _distribute(out, keys, starts, length, byte, moved);
}

@workgroup(_GROUP)
kernel _count_digits<K>(counts: i64[_DIGITS, chunks], @const keys: K[n], length: i64, byte: i64)
    over groups(chunks)
{
    @localmem own: u32[_DIGITS] = 0;
    let (start, end) = _chunk(n, length);
    forall i in start..end { atomic_add(own[_digit(keys[i], byte)], 1); }
    @synchronize;
    counts[@index(local), @index(group)] = own[@index(local)];
}

/// A stable sort has one result, so each target may get there in the way that suits it.
@workgroup(_GROUP)
kernel _distribute<K>(
    out: K[n],
    @const keys: K[n],
    @const starts: i64[_DIGITS, chunks],
    length: i64,
    byte: i64,
    moved: fn(i64, i64),
) over groups(chunks) {
    @localmem next: i64[_DIGITS];
    next[@index(local)] = starts[@index(local), @index(group)];
    @synchronize;
    let (start, end) = _chunk(n, length);
    if _on_gpu() {
        _distribute_by_tiles(out, keys, next, start, end, byte, moved);
    } else if @index(local) == 0 {
        for i in start..end {
            let digit = _digit(keys[i], byte);
            let to = next[digit];
            next[digit] = to + 1;
            out[to] = keys[i];
            moved(to, i);
        }
    }
}

/// Sorts each tile in local memory first, so that neighbouring items write neighbouring cells. What
/// pads the last tile ends up behind its keys.
fn _distribute_by_tiles<K>(
    out: K[n],
    @const keys: K[n],
    next: i64[_DIGITS],
    start: i64,
    end: i64,
    byte: i64,
    moved: fn(i64, i64),
) {
    let subgroup = @index(subgroup);
    let own_first = subgroup * 32 * _KEYS_PER_ITEM + @index(lane);
    @localmem holders: u32[_SUBGROUPS, _DIGITS];
    @localmem sorted: K[_CHUNK_UNIT];
    @localmem origins: u16[_CHUNK_UNIT];
    for first in start..end step _CHUNK_UNIT {
        @private own: K[_KEYS_PER_ITEM];
        for k in 0.._KEYS_PER_ITEM {
            let at = first + own_first + 32 * k;
            own[k] = if at < n { keys[at] } else { _last_key::<K>() };
        }
        @localmem seen: u32[_SUBGROUPS, _DIGITS];
        @private ranks: u32[_KEYS_PER_ITEM];
        for k in 0.._KEYS_PER_ITEM {
            ranks[k] = _rank_in_subgroup(seen[subgroup], holders[subgroup], _digit(own[k], byte));
        }
        @synchronize;
        @localmem shift: i64[_DIGITS];
        _lay_out_tile(seen, shift, next);
        @synchronize;
        for k in 0.._KEYS_PER_ITEM {
            let at = seen[subgroup, _digit(own[k], byte)] + ranks[k];
            // The remainder changes nothing, and costs less than a bounds check.
            let at = at % _CHUNK_UNIT;
            (sorted[at], origins[at]) = (own[k], u16(own_first + 32 * k));
        }
        @synchronize;
        forall at in 0.._CHUNK_UNIT {
            if first + at < n {
                let to = shift[_digit(sorted[at], byte)] + at;
                out[to] = sorted[at];
                moved(to, first + origins[at]);
            }
        }
    }
}

/// Turns the counts in `seen` into places in the sorted tile. `shift` takes those to the output.
fn _lay_out_tile(seen: u32[_SUBGROUPS, _DIGITS], shift: i64[_DIGITS], next: i64[_DIGITS]) {
    let digit = @index(local);
    var total: u32 = 0;
    for s in 0.._SUBGROUPS { total += seen[s, digit]; }
    var place = group_scan_exclusive(total, 0, |a, b| a + b);
    shift[digit] = next[digit] - place;
    next[digit] += total;
    for s in 0.._SUBGROUPS { (seen[s, digit], place) = (place, place + seen[s, digit]); }
}

/// Counts `digit` in `seen`, and gives how often the subgroup has seen it before this item. The
/// items with one digit find each other by their bits in `holders`, which is left clear.
fn _rank_in_subgroup(seen: u32[_DIGITS], holders: u32[_DIGITS], digit: u8) -> u32 {
    let own_bit = u32(1) << @index(lane);
    atomic_or(holders[digit], own_bit);
    @synchronize(subgroup);
    let (alike, before) = (holders[digit], seen[digit]);
    let earlier = popcount(alike & (own_bit - 1));
    @synchronize(subgroup);
    if earlier == 0 { (holders[digit], seen[digit]) = (0, before + popcount(alike)); }
    @synchronize(subgroup);
    return before + earlier;
}

// Tests. tests/std compares with NumPy at many more lengths.

const _TEST_LENGTH = _CHUNK_UNIT + 77;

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

@test
pipeline _compaction_and_histogram_agree() {
    var x: i32[500];
    var kept: i32[500];
    var count: i64[1];
    var counts: i64[3];
    tabulate(x, |i| i32(i));
    compact(kept, count, x, |v| v % 7 == 2);
    histogram(counts, x, |v| v % 7);
    @assert(count[0] == 72 && counts[2] == 72);
    for i in 0..72 { @assert(kept[i] == 7 * i + 2); }
}

@test
pipeline _sorting_is_stable() {
    var keys: i16[_TEST_LENGTH];
    var places: i64[_TEST_LENGTH];
    tabulate(keys, |i| i16(_scrambled(i) >> 22));
    tabulate(places, |i| i);
    sort_by_key(keys, places);
    for i in 1.._TEST_LENGTH {
        @assert(keys[i] == _scrambled(places[i]) >> 22);
        @assert(keys[i - 1] < keys[i] || (keys[i - 1] == keys[i] && places[i - 1] < places[i]));
    }
}

@test
pipeline _floats_sort_with_nan_last() {
    var x: f32[6];
    var keys: f16[6];
    (x[0], x[1], x[2], x[3], x[4], x[5]) = (0.0, -NAN, 2.0, -0.0, -INF, -1.0);
    map(keys, x, |v| f16(v));
    sort(keys);
    @assert(keys[0] == -INF && keys[1] == -1.0 && keys[4] == 2.0 && keys[5] != keys[5]);
    @assert(bitcast::<u16>(keys[2]) == 0x8000 && bitcast::<u16>(keys[3]) == 0);
}

/// Runs the GPU's way of distributing keys on every target.
@workgroup(_GROUP)
kernel _distribute_evenly(out: u8[n], @const keys: u8[n]) over groups(1) {
    @localmem next: i64[_DIGITS];
    next[@index(local)] = @index(local) * (n / _DIGITS);
    _distribute_by_tiles(out, keys, next, 0, n, 0, |to, from| {
        @assert(to % (n / _DIGITS) == from / _DIGITS);
    });
}

@test
pipeline _tiles_are_distributed_stably() {
    var keys: u8[19 * _DIGITS];
    var out: u8[19 * _DIGITS];
    tabulate(keys, |i| u8(37 * i));
    _distribute_evenly(out, keys);
    for i in 0..19 * _DIGITS { @assert(out[i] == i / 19); }
}

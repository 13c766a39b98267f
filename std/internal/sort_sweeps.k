// The sort for a GPU. All digits are counted at the start. A pass is then one sweep, in which each
// group learns from the groups before it where the keys of its tile go.

use std.algorithm;
use std.internal.chunks;
use std.internal.sort_chunks;
use std.internal.sort_digits;

const _SUBGROUPS = DIGITS / 32;
const _KEYS_PER_ITEM = 16;
const _TILE = _KEYS_PER_ITEM * DIGITS;

pipeline sort_in_sweeps<K>(keys: K[n], spare: K[n], there: fn(i64, i64), back: fn(i64, i64)) {
    var starts: i64[size_of::<K>(), DIGITS];
    var posted: i64[ceil_div(n, _TILE), DIGITS];
    var tickets: u32[size_of::<K>()];
    _find_starts(starts, keys, chunk_length(n));
    for byte in 0..size_of::<K>() {
        if byte % 2 == 0 {
            _sweep(spare, keys, starts[byte], posted, tickets, byte, there);
        } else {
            _sweep(keys, spare, starts[byte], posted, tickets, byte, back);
        }
    }
}

/// For each byte and digit, counts the keys that have a lower digit there.
@workgroup(DIGITS)
kernel _find_starts<K>(starts: i64[bytes, DIGITS], @const keys: K[n], length: i64)
    over groups(ceil_div(n, length))
{
    @localmem counts: u32[size_of::<K>(), DIGITS] = 0;
    let (start, end) = chunk(n, length);
    forall i in start..end {
        for byte in 0..size_of::<K>() { atomic_add(counts[byte, digit_of(keys[i], byte)], 1); }
    }
    @synchronize;
    for byte in 0..size_of::<K>() {
        let lower = group_scan_exclusive(counts[byte, @index(local)], 0, |a, b| a + b);
        atomic_add(starts[byte, @index(local)], i64(lower));
    }
}

/// Sorts a tile in local memory first, so that neighbouring items write neighbouring cells. What
/// pads the last tile ends up behind its keys.
@workgroup(DIGITS)
kernel _sweep<K>(
    out: K[n],
    @const keys: K[n],
    @const starts: i64[DIGITS],
    posted: i64[tiles, DIGITS],
    tickets: u32[bytes],
    byte: i64,
    moved: fn(i64, i64),
) over groups(tiles) {
    let (digit, subgroup) = (@index(local), @index(subgroup));
    let tile = i64(group_broadcast(if digit == 0 { atomic_add(tickets[byte], 1) } else { 0 }, 0));
    let (first, own_first) = (tile * _TILE, subgroup * 32 * _KEYS_PER_ITEM + @index(lane));
    @private own: K[_KEYS_PER_ITEM];
    for k in 0.._KEYS_PER_ITEM {
        let at = first + own_first + 32 * k;
        own[k] = if at < n { keys[at] } else { last_key::<K>() };
    }
    @localmem holders: u32[_SUBGROUPS, DIGITS];
    @localmem seen: u32[_SUBGROUPS, DIGITS];
    @private ranks: u32[_KEYS_PER_ITEM];
    for k in 0.._KEYS_PER_ITEM {
        ranks[k] = _rank_in_subgroup(seen[subgroup], holders[subgroup], digit_of(own[k], byte));
    }
    @synchronize;
    var count: u32 = 0;
    for s in 0.._SUBGROUPS { count += seen[s, digit]; }
    atomic_store(posted[tile, digit], _post(i64(count), byte, _OF_TILE));
    let digit_start = group_scan_exclusive(count, 0, |a, b| a + b);
    var place = digit_start;
    for s in 0.._SUBGROUPS { (seen[s, digit], place) = (place, place + seen[s, digit]); }
    @synchronize;
    @localmem sorted: K[_TILE];
    @localmem origins: u16[_TILE];
    for k in 0.._KEYS_PER_ITEM {
        // The remainder changes nothing, and costs less than a bounds check.
        let at = (seen[subgroup, digit_of(own[k], byte)] + ranks[k]) % _TILE;
        (sorted[at], origins[at]) = (own[k], u16(own_first + 32 * k));
    }
    let before = _look_back(posted, tile, byte);
    atomic_store(posted[tile, digit], _post(before + count, byte, _SO_FAR));
    @localmem shift: i64[DIGITS];
    shift[digit] = starts[digit] + before - digit_start;
    @synchronize;
    forall at in 0.._TILE {
        if first + at < n {
            let to = shift[digit_of(sorted[at], byte)] + at;
            out[to] = sorted[at];
            moved(to, first + origins[at]);
        }
    }
}

/// Counts `digit` in `seen`, and gives how often the subgroup has seen it before this item. The
/// items with one digit find each other by their bits in `holders`, which is left clear.
fn _rank_in_subgroup(seen: u32[DIGITS], holders: u32[DIGITS], digit: u8) -> u32 {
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

// A posted count is of one tile, or of it and all before it. Its low byte says which, in a way that
// makes the posts of earlier sweeps look like none.

const _OF_TILE = 1;
const _SO_FAR = 2;

fn _post(count: i64, byte: i64, kind: i64) -> i64 {
    return count << 8 | 2 * byte + kind;
}

/// How many keys of the tiles before `tile` have the item's digit.
fn _look_back(@const posted: i64[tiles, DIGITS], tile: i64, byte: i64) -> i64 {
    var (count, left) = (0, tile);
    while left > 0 {
        let post = atomic_load(posted[left - 1, @index(local)]);
        let kind = (post & 255) - 2 * byte;
        if kind >= _OF_TILE {
            (count, left) = (count + (post >> 8), if kind == _SO_FAR { 0 } else { left - 1 });
        }
    }
    return count;
}

@test
pipeline _both_schedules_sort_stably() {
    let n = 3 * _TILE + 77;
    var keys: i16[2, n];
    var places: i64[2, 2, n];
    var spare: i16[n];
    for way in 0..2 {
        let front = places[way, 0];
        let rear = places[way, 1];
        tabulate(keys[way], |i| i16(u32(i) * 2654435761 >> 16) & -64);
        tabulate(front, |i| i);
        if way == 0 {
            sort_in_chunks(keys[0], spare, |to, from| { rear[to] = front[from]; }, |to, from| {
                front[to] = rear[from];
            });
        } else {
            sort_in_sweeps(keys[1], spare, |to, from| { rear[to] = front[from]; }, |to, from| {
                front[to] = rear[from];
            });
        }
    }
    _assert_alike(keys, places[0, 0], places[1, 0]);
}

kernel _assert_alike(@const keys: i16[2, n], @const places: i64[n], @const others: i64[n])
    over (n)
{
    let i = @index(global);
    @assert(keys[0, i] == keys[1, i] && places[i] == others[i]);
    if i > 0 {
        let (earlier, key) = (keys[0, i - 1], keys[0, i]);
        @assert(earlier < key || (earlier == key && places[i - 1] < places[i]));
    }
}

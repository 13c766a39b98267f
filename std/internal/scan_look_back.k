// The scan for a GPU. A group holds its chunk in local memory, while it looks back at the totals that
// earlier groups post.

use std.internal.scan_slabs;
use std.internal.scan_tiles;

pipeline scan_looking_back<T>(
    n: i64,
    element: fn(i64) -> T,
    identity: T,
    op: fn(T, T) -> T,
    consume: fn(i64, T, T),
) {
    let nodes = 2 * ceil_div(n, elements_per_chunk::<T>());
    var totals: T[nodes];
    var posted: u64[_words::<T>() * nodes + 1];
    _scan_chunk(totals, posted, n, element, identity, op, consume);
}

fn _subgroups<T>() -> i64 {
    return min(tiles_per_chunk::<T>(), 8);
}

/// The last cell of `posted` gives out the chunks.
@workgroup(32 * _subgroups::<T>())
kernel _scan_chunk<T>(
    totals: T[nodes],
    posted: u64[cells],
    n: i64,
    element: fn(i64) -> T,
    identity: T,
    op: fn(T, T) -> T,
    consume: fn(i64, T, T),
) over groups(nodes / 2) {
    let (item, tiles, subgroups) = (@index(local), tiles_per_chunk::<T>(), _subgroups::<T>());
    let ticket = if item == 0 { u32(atomic_add(posted[cells - 1], 1)) } else { 0 };
    let chunk = i64(group_broadcast(ticket, 0));
    @localmem runs: T[tiles / subgroups, 32 * subgroups, RUN];
    @localmem tile_starts: T[tiles];
    @localmem earlier: T[MOST_LEVELS];
    @localmem fetched: T[subgroups, BRANCHES];
    let own_row = fetched[@index(subgroup)];
    @private before_run: T[tiles / subgroups];
    for round in 0..tiles / subgroups {
        let tile = round * subgroups + @index(subgroup);
        scan_run(runs[round, item], (chunk * tiles + tile) * TILE, n, element, identity, op);
    }
    for round in 0..tiles / subgroups {
        let (before, all) = scan_lanes(runs[round, item, RUN - 1], identity, op);
        before_run[round] = before;
        if @index(lane) == 0 { tile_starts[round * subgroups + @index(subgroup)] = all; }
    }
    @synchronize;
    if @index(subgroup) == subgroups - 1 {
        var total = identity;
        if @index(lane) == 0 {
            for tile in 0..tiles {
                (tile_starts[tile], total) = (total, op(total, tile_starts[tile]));
            }
        }
        _post_upwards(own_row, totals, posted, chunk, total, identity, op);
    }
    let levels = ceil_div(64 - clz(chunk), BRANCH_BITS);
    for level in @index(subgroup)..levels step subgroups {
        let siblings = _earlier_siblings(own_row, totals, posted, chunk, level, identity, op);
        if @index(lane) == 0 { earlier[level] = siblings; }
    }
    @synchronize;
    var before_chunk = identity;
    for level in 0..levels { before_chunk = op(earlier[level], before_chunk); }
    for round in 0..tiles / subgroups {
        let tile = round * subgroups + @index(subgroup);
        let before = op(op(before_chunk, tile_starts[tile]), before_run[round]);
        hand_over(runs[round, item], (chunk * tiles + tile) * TILE, n, before, op, consume);
    }
}

/// Where the node of `level` that is above `chunk` has its cell.
fn _cell_of(chunk: i64, level: i64, nodes: i64) -> i64 {
    return nodes - (nodes >> level) + (chunk >> BRANCH_BITS * level);
}

/// How many siblings come before that node.
fn _place_of(chunk: i64, level: i64) -> i64 {
    return (chunk >> BRANCH_BITS * level) % BRANCHES;
}

/// Posts the first lane's `own` total, and those of the nodes that `chunk` is the last of.
fn _post_upwards<T>(
    fetched: T[BRANCHES],
    totals: T[nodes],
    posted: u64[cells],
    chunk: i64,
    own: T,
    identity: T,
    op: fn(T, T) -> T,
) {
    var (total, level) = (own, 0);
    while true {
        if @index(lane) == 0 { _post(totals, posted, _cell_of(chunk, level, nodes), total); }
        if _place_of(chunk, level) < BRANCHES - 1 { break; }
        total = op(_earlier_siblings(fetched, totals, posted, chunk, level, identity, op), total);
        level += 1;
    }
}

/// Waits for them with a lane each, and combines them.
fn _earlier_siblings<T>(
    fetched: T[BRANCHES],
    @const totals: T[nodes],
    @const posted: u64[cells],
    chunk: i64,
    level: i64,
    identity: T,
    op: fn(T, T) -> T,
) -> T {
    let (lane, place) = (@index(lane), _place_of(chunk, level));
    let at = _cell_of(chunk, level, nodes) - place + lane;
    if lane < place { fetched[lane] = _wait_for(totals, posted, at); }
    @synchronize(subgroup);
    var all = identity;
    for sibling in 0..place { all = op(all, fetched[sibling]); }
    @synchronize(subgroup);
    return all;
}

/// A number goes in halves of words whose other halves say that it is there. That saves the fences
/// which any other value needs.
fn _words<T>() -> i64 {
    return if T == f64 || T == i64 || T == u64 { 2 } else { 1 };
}

fn _is_packed<T>() -> bool {
    return _words::<T>() == 2 || T == f32 || T == i32 || T == u32;
}

fn _post<T>(totals: T[nodes], posted: u64[cells], at: i64, total: T) {
    if !_is_packed::<T>() {
        totals[at] = total;
        @fence(device);
        atomic_store(posted[at], 1);
    } else if _words::<T>() == 1 {
        atomic_store(posted[at], u64(bitcast::<u32>(total)) << 32 | 1);
    } else {
        atomic_store(posted[2 * at], bitcast::<u64>(total) << 32 | 1);
        atomic_store(posted[2 * at + 1], bitcast::<u64>(total) | 1);
    }
}

fn _wait_for<T>(@const totals: T[nodes], @const posted: u64[cells], at: i64) -> T {
    var (low, high) = (u64(0), u64(0));
    while low == 0 || high == 0 {
        low = atomic_load(posted[_words::<T>() * at]);
        high = if _words::<T>() == 2 { atomic_load(posted[2 * at + 1]) } else { low };
    }
    if !_is_packed::<T>() {
        @fence(device);
        return totals[at];
    } else if _words::<T>() == 1 {
        return bitcast::<T>(u32(low >> 32));
    } else {
        return bitcast::<T>(high >> 32 << 32 | low >> 32);
    }
}

fn _scrambled<T>(i: i64) -> T {
    return T(i32(u32(i) * 2654435761)) / 1000.0;
}

kernel _assert_same<T>(@const x: T[2, n]) over (n) {
    @assert(x[0, @index(global)] == x[1, @index(global)]);
}

pipeline _assert_sums_alike<T>() {
    let n = 2 * elements_per_chunk::<T>() + 77;
    var sums: f64[2, n];
    scan_in_slabs(n, |i| _scrambled::<T>(i), T(0), |a, b| a + b, |i, before, _| {
        sums[0, i] = f64(before);
    });
    scan_looking_back(n, |i| _scrambled::<T>(i), T(0), |a, b| a + b, |i, before, _| {
        sums[1, i] = f64(before);
    });
    _assert_same(sums);
}

@test
pipeline _both_schedules_round_alike() {
    _assert_sums_alike::<f32>();
    _assert_sums_alike::<f64>();
}

/// The map `x -> scale * x + shift`. Its padding makes chunks short.
struct _Line { scale: f32, shift: f32, a: f64, b: f64, c: f64 }

fn _then(first: _Line, second: _Line) -> _Line {
    return _Line(second.scale * first.scale, second.scale * first.shift + second.shift, 0, 0, 0);
}

fn _line(i: i64) -> _Line {
    return _Line(if i % 7 == 0 { -1.0 } else { 1.0 }, _scrambled::<f32>(i), 0, 0, 0);
}

@test
pipeline _both_schedules_climb_the_tree_alike() {
    let n = (BRANCHES + 1) * elements_per_chunk::<_Line>() + 77;
    let same = _Line(1, 0, 0, 0, 0);
    var shifts: f32[2, n];
    scan_in_slabs(n, _line, same, _then, |i, _, through| { shifts[0, i] = through.shift; });
    scan_looking_back(n, _line, same, _then, |i, _, through| { shifts[1, i] = through.shift; });
    _assert_same(shifts);
}

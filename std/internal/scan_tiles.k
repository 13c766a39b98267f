// What the two schedules of a scan share. Each reads its input from memory once, and both combine
// values in the same order.
//
// An item scans a *run* of elements, and a subgroup a *tile* of runs. The tiles of a *chunk* follow
// each other. What comes before a chunk is combined along a tree: each node has the total of
// `BRANCHES` nodes of the level below, and the chunks are its leaves.

const RUN = 4;
const TILE = 32 * RUN;
const BRANCH_BITS = 5;
const BRANCHES = 1 << BRANCH_BITS;
const MOST_LEVELS = 13;

/// A chunk takes at most 32 KiB, unless one tile is larger.
fn tiles_per_chunk<T>() -> i64 {
    return 1 << 63 - clz(clamp(32768 / (TILE * size_of::<T>()), 1, 64));
}

fn elements_per_chunk<T>() -> i64 {
    return tiles_per_chunk::<T>() * TILE;
}

/// Scans the item's run of the tile that starts at `tile`.
fn scan_run<T>(
    run: T[RUN],
    tile: i64,
    n: i64,
    element: fn(i64) -> T,
    identity: T,
    op: fn(T, T) -> T,
) {
    for k in 0..RUN {
        let i = tile + @index(lane) * RUN + k;
        let value = if i < n { element(i) } else { identity };
        run[k] = if k == 0 { value } else { op(run[k - 1], value) };
    }
}

/// The values of the lanes before this one, and of all lanes, combined as `group_scan` does it.
fn scan_lanes<T>(value: T, identity: T, op: fn(T, T) -> T) -> (T, T) {
    let lane = @index(lane);
    var through = value;
    for level in 0..5 {
        let width = 1 << level;
        let lower = shuffle(through, (lane & -2 * width) + width - 1);
        if lane & width != 0 { through = op(lower, through); }
    }
    let before = shuffle_up(through, 1);
    return (if lane == 0 { identity } else { before }, shuffle(through, 31));
}

fn hand_over<T>(
    @const run: T[RUN],
    tile: i64,
    n: i64,
    before_run: T,
    op: fn(T, T) -> T,
    consume: fn(i64, T, T),
) {
    var before = before_run;
    for k in 0..RUN {
        let (i, through) = (tile + @index(lane) * RUN + k, op(before_run, run[k]));
        if i < n { consume(i, before, through); }
        before = through;
    }
}

/// Scans a tile and hands it over. `within` is what comes before it in its chunk; the result is that
/// for the next tile.
fn scan_tile<T>(
    tile: i64,
    n: i64,
    before_chunk: T,
    within: T,
    element: fn(i64) -> T,
    identity: T,
    op: fn(T, T) -> T,
    consume: fn(i64, T, T),
) -> T {
    @private run: T[RUN];
    scan_run(run, tile, n, element, identity, op);
    let (before, all) = scan_lanes(run[RUN - 1], identity, op);
    hand_over(run, tile, n, op(op(before_chunk, within), before), op, consume);
    return op(within, all);
}

/// A scan of at most this length needs neither schedule: it is one launch, without temporaries.
const SHORT_SCAN = 1024;

@workgroup(32)
kernel scan_short<T>(
    n: i64,
    element: fn(i64) -> T,
    identity: T,
    op: fn(T, T) -> T,
    consume: fn(i64, T, T),
) over groups(1) {
    var within = identity;
    for tile in 0..n step TILE {
        within = scan_tile(tile, n, identity, within, element, identity, op, consume);
    }
}

// The scan for a CPU. Its threads must not wait for each other, since they may outnumber the cores.
// They total one slab of chunks while they scan the slab before, which is still in the cache.

use std.internal.scan_tiles;

const _SLAB = 192;

pipeline scan_in_slabs<T>(
    n: i64,
    element: fn(i64) -> T,
    identity: T,
    op: fn(T, T) -> T,
    consume: fn(i64, T, T),
) {
    let chunks = ceil_div(n, elements_per_chunk::<T>());
    var marks: T[chunks] = identity;
    var open: T[MOST_LEVELS] = identity;
    // Nothing comes after the last chunk, so it needs no total.
    let totalled = max(chunks - 1, 0);
    _advance::<T, 0, 1>(marks, 0, min(_SLAB, totalled), n, element, identity, op, consume);
    for from in 0..chunks step _SLAB {
        let to = min(from + _SLAB, chunks);
        let leading = clamp(totalled - _SLAB, from, to);
        _totals_to_starts(marks, open, from, to, identity, op);
        _advance::<T, 1, 1>(marks, from, leading, n, element, identity, op, consume);
        _advance::<T, 1, 0>(marks, leading, to, n, element, identity, op, consume);
    }
}

/// Scans the chunks `from..to`, or totals them, or scans them and totals those a slab ahead.
@workgroup(32)
kernel _advance<T, const SCANS, const TOTALS>(
    marks: T[chunks],
    from: i64,
    to: i64,
    n: i64,
    element: fn(i64) -> T,
    identity: T,
    op: fn(T, T) -> T,
    consume: fn(i64, T, T),
) over groups(to - from) {
    let (chunk, length, lead) = (from + @index(group), elements_per_chunk::<T>(), SCANS * _SLAB);
    let before_chunk = if SCANS == 1 { marks[chunk] } else { identity };
    var within = identity;
    var total = identity;
    for tile in chunk * length..min((chunk + 1) * length, n) step TILE {
        if SCANS == 1 {
            within = scan_tile(tile, n, before_chunk, within, element, identity, op, consume);
        }
        if TOTALS == 1 {
            @private run: T[RUN];
            scan_run(run, tile + lead * length, n, element, identity, op);
            total = op(total, group_reduce(run[RUN - 1], identity, op));
        }
    }
    if TOTALS == 1 && @index(local) == 0 { marks[chunk + lead] = total; }
}

/// Replaces the totals of the chunks `from..to` with what comes before each. `open` has the total
/// so far of each level's unfinished node.
kernel _totals_to_starts<T>(
    marks: T[chunks],
    open: T[MOST_LEVELS],
    from: i64,
    to: i64,
    identity: T,
    op: fn(T, T) -> T,
) over (1) {
    for chunk in from..to {
        var total = marks[chunk];
        var before = identity;
        var (node, level, closes) = (chunk, 0, true);
        while node > 0 || closes {
            let earlier = open[level];
            if node > 0 { before = op(earlier, before); }
            if closes {
                total = op(earlier, total);
                closes = node % BRANCHES == BRANCHES - 1;
                open[level] = if closes { identity } else { total };
            }
            (node, level) = (node / BRANCHES, level + 1);
        }
        marks[chunk] = before;
    }
}

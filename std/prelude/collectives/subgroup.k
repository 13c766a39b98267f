// Shuffles, votes and reductions among the 32 items of a subgroup.

/// The `v` of the subgroup's item `lane`, or one's own if there is no such item in range.
fn shuffle<T>(v: T, lane: i64) -> T {
    _require_subgroup();
    return _shuffle(v, lane);
}

/// The `v` of the item whose lane differs from this one's in the bits of `mask`.
fn shuffle_xor<T>(v: T, mask: i64) -> T {
    return shuffle(v, @index(lane) ^ mask);
}

/// The `v` of the item `distance` lanes before this one.
fn shuffle_up<T>(v: T, distance: i64) -> T {
    return shuffle(v, @index(lane) - distance);
}

/// The `v` of the item `distance` lanes after this one.
fn shuffle_down<T>(v: T, distance: i64) -> T {
    return shuffle(v, @index(lane) + distance);
}

/// A bit for each lane of the subgroup, set where the item is in range and `vote` is true.
fn ballot(vote: bool) -> u32 {
    _require_subgroup();
    return _ballot(vote);
}

/// Whether `vote` is true for some item of the subgroup.
fn subgroup_any(vote: bool) -> bool {
    return ballot(vote) != 0;
}

/// Whether `vote` is true for every item of the subgroup.
fn subgroup_all(vote: bool) -> bool {
    return ballot(!vote) == 0;
}

/// The sum of the subgroup's values.
fn subgroup_sum<T>(v: T) -> T {
    return _butterfly(v, |a, b| a + b);
}

/// The least of the subgroup's values.
fn subgroup_min<T>(v: T) -> T {
    return _butterfly(v, |a, b| min(a, b));
}

/// The greatest of the subgroup's values.
fn subgroup_max<T>(v: T) -> T {
    return _butterfly(v, |a, b| max(a, b));
}

/// Reduces with an `op` that commutes. Before the step of each `width`, the items of every aligned
/// run of that many lanes all hold the run's total, so any of them that is in range can supply it.
fn _butterfly<T>(v: T, op: fn(T, T) -> T) -> T {
    _require_subgroup();
    let whole = _present_count() == @groupsize(linear) && @groupsize(linear) % 32 == 0;
    let present = _ballot(true);
    var total = v;
    for level in 0..5 {
        let width = 1 << level;
        let partner = @index(lane) ^ width;
        let run = partner & -width;
        let suppliers = i64(present >> run) & ((1 << width) - 1);
        let other = _shuffle(total, if whole { partner } else { run + ctz(suppliers) });
        if whole || suppliers != 0 { total = op(total, other); }
    }
    return _subgroup_first(total);
}

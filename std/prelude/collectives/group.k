// Reductions, scans, votes and broadcasts among the items of a group.

// The items in range keep their values in local memory by rank. In a full group the rank is the
// local index and the count a constant, so these loops unroll into shuffles of registers.

/// The sum of the group's values.
fn group_sum<T>(v: T) -> T {
    return _fold_halves(v, |a, b| a + b);
}

/// The least of the group's values.
fn group_min<T>(v: T) -> T {
    return _fold_halves(v, |a, b| min(a, b));
}

/// The greatest of the group's values.
fn group_max<T>(v: T) -> T {
    return _fold_halves(v, |a, b| max(a, b));
}

/// Whether `vote` is true for some item of the group.
fn group_any(vote: bool) -> bool {
    _require_group();
    @localmem found: bool = false;
    if vote { found = true; }
    @synchronize;
    return found;
}

/// Whether `vote` is true for every item of the group.
fn group_all(vote: bool) -> bool {
    return !group_any(!vote);
}

/// The group's values combined in local order. `op` is associative, and need not commute.
fn group_reduce<T>(v: T, identity: T, op: fn(T, T) -> T) -> T {
    _require_operator(identity, op);
    @localmem cells: T[@groupsize(linear)] = identity;
    let rank = _present_rank();
    cells[rank] = v;
    @synchronize;
    for level in 0.._tree_depth() {
        let width = 1 << level;
        if rank & (2 * width - 1) == 0 && rank + width < _present_count() {
            cells[rank] = op(cells[rank], cells[rank + width]);
        }
        @synchronize;
    }
    return cells[0];
}

/// The values of the group's items up to and including this one, combined in local order.
fn group_scan<T>(v: T, identity: T, op: fn(T, T) -> T) -> T {
    _require_operator(identity, op);
    @localmem cells: T[@groupsize(linear)] = identity;
    _scan_into(cells, v, op);
    return cells[_present_rank()];
}

/// The values of the group's items before this one, combined in local order; `identity` for the
/// first.
fn group_scan_exclusive<T>(v: T, identity: T, op: fn(T, T) -> T) -> T {
    _require_operator(identity, op);
    @localmem cells: T[@groupsize(linear)] = identity;
    _scan_into(cells, v, op);
    let rank = _present_rank();
    return if rank > 0 { cells[rank - 1] } else { identity };
}

/// The `v` of the item whose local linear index is `source`. That item must be in range.
fn group_broadcast<T>(v: T, source: i64) -> T {
    _require_group();
    _require_uniform(source);
    var zero: T;
    @localmem value: T = zero;
    @localmem sent: bool = false;
    if @index(local, linear) == source {
        value = v;
        sent = true;
    }
    @synchronize;
    let size = _present_count();
    let senders = if size == @groupsize(linear) { size } else if sent { source + 1 } else { 0 };
    _fail_out_of_bounds_unless(source, senders);
    return value;
}

/// How many halvings bring the group down to one item.
fn _tree_depth() -> i64 {
    return 64 - clz(@groupsize(linear) - 1);
}

fn _require_operator<T>(identity: T, op: fn(T, T) -> T) {
    _require_group();
    _require_uniform(identity);
    _require_pure(op, identity);
}

/// Reduces with an `op` that commutes, by folding the upper half onto the lower: the items at work
/// stay together, so each step has half the work of the one before.
fn _fold_halves<T>(v: T, op: fn(T, T) -> T) -> T {
    _require_group();
    var zero: T;
    @localmem cells: T[@groupsize(linear)] = zero;
    let rank = _present_rank();
    cells[rank] = v;
    @synchronize;
    for level in 0.._tree_depth() {
        let half = 1 << (_tree_depth() - 1 - level);
        if rank < half && rank + half < _present_count() {
            cells[rank] = op(cells[rank], cells[rank + half]);
        }
        @synchronize;
    }
    return cells[0];
}

/// Sklansky's scan: the upper of two neighbouring runs takes in the last cell of the lower. No step
/// writes a cell that it reads elsewhere, so each needs one barrier.
fn _scan_into<T>(cells: T[size], v: T, op: fn(T, T) -> T) {
    let rank = _present_rank();
    cells[rank] = v;
    @synchronize;
    for level in 0.._tree_depth() {
        let width = 1 << level;
        if rank & width != 0 { cells[rank] = op(cells[(rank & -width) - 1], cells[rank]); }
        @synchronize;
    }
}

// Which pairs of accesses of one cell race.

struct Pair { a: i32, b: i32 }

const STORE = 0;
const OTHER_STORE = 1;
const BOTH_STORES = 2;
const LOAD = 3;
const ADD = 4;
const ATOMIC_LOAD = 5;
const OTHER_FIELD = 6;

kernel touch(cell: Pair[1], seen: i32[2], first: i64, second: i64) over (2) {
    let i = @index(global);
    let kind = if i == 0 { first } else { second };
    if kind == OTHER_STORE || kind == BOTH_STORES { cell[0].a = 2; }
    if kind == STORE || kind == BOTH_STORES { cell[0].a = 1; }
    if kind == LOAD { seen[i] = cell[0].a; }
    if kind == ADD { atomic_add(cell[0].a, 1); }
    if kind == ATOMIC_LOAD { seen[i] = atomic_load(cell[0].a); }
    if kind == OTHER_FIELD { cell[0].b = 3; }
}

pipeline both(first: i64, second: i64) {
    var cell: Pair[1];
    var seen: i32[2];
    touch(cell, seen, first, second);
}

@test pipeline stores_of_the_same_bits() { both(STORE, STORE); }
@test pipeline racy_stores() { both(STORE, OTHER_STORE); }
@test pipeline racy_with_an_overwritten_store() { both(BOTH_STORES, STORE); }
@test pipeline racy_load_then_store() { both(LOAD, STORE); }
@test pipeline racy_store_then_load() { both(STORE, LOAD); }
@test pipeline atomics() { both(ADD, ADD); both(ADD, ATOMIC_LOAD); }
@test pipeline only_reads() { both(LOAD, ATOMIC_LOAD); }
@test pipeline racy_atomic_and_load() { both(ADD, LOAD); }
@test pipeline racy_atomic_load_and_store() { both(ATOMIC_LOAD, STORE); }
@test pipeline different_fields() { both(STORE, OTHER_FIELD); }

// The one item of the last group decides for the items outside the range too.
@workgroup(4)
kernel decide(flags: i64[ceil_div(n, 4)], n: i64, wait: bool) over (n) {
    let g = @index(group);
    if @index(local) == 0 { flags[g] = 1; }
    if wait { @synchronize; }
    if flags[g] == 1 { @synchronize; }
}

@test pipeline a_deciding_load_after_a_barrier() { var flags: i64[1]; decide(flags, 1, true); }
@test pipeline racy_with_absent_items() { var flags: i64[1]; decide(flags, 1, false); }

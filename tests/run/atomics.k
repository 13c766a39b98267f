// Many items updating one cell.
use support.arrays;

kernel tally(bins: u32[101], extremes: i64[2], total: f64[1], items: i64) over (items) {
    let value = scrambled(@index(global));
    atomic_add(bins[value], 1);
    atomic_min(extremes[0], -value);
    atomic_max(extremes[1], value);
    atomic_add(total[0], f64(value));
}

@test
pipeline in_global_memory() {
    var bins: u32[101];
    var extremes: i64[2];
    var total: f64[1];
    tally(bins, extremes, total, 101 * 300);
    expect(bins, |_i| u32(300));
    @assert(extremes[0] == -100 && extremes[1] == 100 && total[0] == 5050.0 * 300.0);
}

@workgroup(48)
kernel take_tickets(holders: i32[n]) over (n) {
    @localmem next: i32[1] = 0;
    let ticket = atomic_add(next[0], 1);
    holders[@index(group) * 48 + ticket] += 1;
}

@test
pipeline old_values_are_all_different() {
    var holders: i32[130];
    take_tickets(holders);
    expect(holders, |_i| i32(1));
}

kernel triple(cell: u64[1], items: i64) over (items) {
    var seen = atomic_load(cell[0]);
    var done = false;
    while !done {
        let found = atomic_cas(cell[0], seen, 3 * seen);
        done = found == seen;
        seen = found;
    }
}

@test
pipeline a_retried_exchange_ends() {
    var cell: u64[1];
    cell[0] = 1;
    triple(cell, 39);
    @assert(cell[0] == 4_052_555_153_018_976_267);
}

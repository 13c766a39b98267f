// What fences around atomics order.

const NONE = 0;
const GROUP = 1;
const DEVICE = 2;

fn fence(scope: i64) {
    if scope == GROUP { @fence(group); }
    if scope == DEVICE { @fence(device); }
}

// Item 0 hands a value to item `last`, by way of every item between them.
@workgroup(4)
kernel relay(data: i64[2], flags: i32[8], last: i64, release: i64, acquire: i64) over groups(2) {
    let i = @index(global);
    if i <= last {
        if i == 0 {
            data[0] = 42;
        } else {
            while atomic_load(flags[i - 1]) == 0 {}
            // This also comes before the item's own store, so it must not be the wider one.
            fence(if i == last { acquire } else { min(acquire, release) });
        }
        if i == last { data[1] = data[0]; }
        fence(release);
        atomic_store(flags[i], 1);
    }
}

pipeline relayed(last: i64, release: i64, acquire: i64) {
    var data: i64[2];
    var flags: i32[8];
    relay(data, flags, last, release, acquire);
    @assert(data[1] == 42);
}

@test pipeline within_a_group() { relayed(3, GROUP, GROUP); relayed(1, DEVICE, GROUP); }
@test pipeline between_groups() { relayed(7, DEVICE, DEVICE); }
@test pipeline racy_without_the_first_fence() { relayed(1, NONE, DEVICE); }
@test pipeline racy_without_the_second_fence() { relayed(1, DEVICE, NONE); }
@test pipeline racy_with_a_narrow_first_fence() { relayed(4, GROUP, DEVICE); }
@test pipeline racy_with_a_narrow_second_fence() { relayed(4, DEVICE, GROUP); }

// Barriers carry the order on, on both sides of the counter.
@workgroup(8)
kernel last_one_sums(total: i64[1], parts: i64[g, 8], done: i64[1], early: bool) over groups(g) {
    let l = @index(local);
    parts[@index(group), l] = l;
    if !early { @synchronize; }
    var last = false;
    if l == 0 {
        @fence(device);
        last = atomic_add(done[0], 1) == g - 1;
        @fence(device);
    }
    if group_any(last) {
        forall j in 0..8 * g { atomic_add(total[0], flat(parts)[j]); }
    }
}

pipeline summed(early: bool) {
    var total: i64[1];
    var parts: i64[300, 8];
    var done: i64[1];
    last_one_sums(total, parts, done, early);
    @assert(total[0] == 300 * 28);
}

@test pipeline through_barriers() { summed(false); }
@test pipeline racy_when_the_leader_does_not_wait() { summed(true); }

// An item that waits for a later one does not keep it from running.
@workgroup(2)
kernel wait_for_later(flag: i32[1]) over groups(1) {
    if @index(local) == 0 { while atomic_load(flag[0]) == 0 {} } else { atomic_store(flag[0], 1); }
}

@test pipeline turns_are_fair() { var flag: i32[1]; wait_for_later(flag); }

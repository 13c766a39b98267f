// Operations over a subgroup or a group, with items missing from the last.
use support.arrays;

@workgroup(96)
kernel across_groups(sums: i64[n], scans: i64[n], firsts: i64[n]) over (n) {
    let i = @index(global);
    sums[i] = group_sum(i);
    scans[i] = group_scan(1, 0, |a, b| a + b);
    firsts[i] = group_broadcast(10 * i, 2);
    let (least, most) = (group_min(i), group_max(i));
    @assert(least == i / 96 * 96 && most == min(least + 95, n - 1));
    @assert(group_any(@index(local) == 3) && !group_all(@index(local) == 3));
}

@test
pipeline groups() {
    var sums: i64[106];
    var scans: i64[106];
    var firsts: i64[106];
    across_groups(sums, scans, firsts);
    expect(sums, |i| if i < 96 { 4560 } else { 1005 });
    expect(scans, |i| i % 96 + 1);
    expect(firsts, |i| 10 * (i / 96 * 96 + 2));
}

@workgroup(64)
kernel across_subgroups(next: i64[n], odd: u32[n], most: i64[n]) over (n) {
    let i = @index(global);
    next[i] = shuffle_down(i, 1);
    odd[i] = ballot(i % 2 == 1);
    most[i] = subgroup_max(i);
    let (least, all_are_early) = (subgroup_min(i), subgroup_all(i < 39));
    @assert(least == i / 32 * 32 && all_are_early == (i < 32));
}

@test
pipeline subgroups() {
    var next: i64[40];
    var odd: u32[40];
    var most: i64[40];
    across_subgroups(next, odd, most);
    expect(next, |i| if i == 31 || i == 39 { i } else { i + 1 });
    expect(odd, |i| if i < 32 { u32(0xAAAA_AAAA) } else { u32(0xAA) });
    expect(most, |i| if i < 32 { 31 } else { 39 });
}

@workgroup(50)
kernel latest(out: i64[n]) over (n) {
    let i = @index(global);
    let mine = if i % 7 == 0 { i } else { -1 };
    out[i] = group_scan(mine, -1, |earlier, later| if later < 0 { earlier } else { later });
}

@test
pipeline an_operation_that_does_not_commute() {
    var out: i64[50];
    latest(out);
    expect(out, |i| i / 7 * 7);
}

// In a branch, an item knows which lane it is. That must not change what the other lanes give it.
// The tile's bank conflicts send a GPU's code through the simplifier after its shuffles are made.
@workgroup(64)
kernel total_under_a_branch(out: i64[n], @const x: i64[n]) over (n) {
    let (i, l) = (@index(global), @index(local));
    @localmem tile: i64[512] = 0;
    if n % 2 == 0 { tile[8 * l] = x[i]; }
    var total = group_reduce(tile[8 * l], 0, |a, b| a + b);
    if l >= 31 {
        for _ in 102..n { total = 3 * total + 1; }
    }
    out[i] = total;
}

@test
pipeline a_branch_tells_nothing_of_other_items() {
    var length: i64[1];
    tabulate(length, |_| 104);
    let n = length[0];
    var x: i64[n];
    var out: i64[n];
    tabulate(x, |i| i);
    total_under_a_branch(out, x);
    expect(out, |i| {
        let total = if i < 64 { 2016 } else { 3340 };
        return if i % 64 < 31 { total } else { 9 * total + 4 };
    });
}

// Barriers under control flow that is uniform, and accesses that only look like races.

struct Pair { same: i64, own: i64 }

const ROUNDS: i64[2] = [1, 2];

fn sign(x: i64) -> i64 {
    if x < 0 { return -1; }
    return 1;
}

fn wait_if(flag: bool) {
    if flag { @synchronize; }
}

@workgroup(64)
kernel values(out: i64[n], @const x: i64[n], a: i64) over (n) {
    let l = @index(local);
    @localmem shared: i64 = a;
    let pair = Pair(a, l);
    let (same, own) = (a, l);
    if pair.same > same || @index(group) < @groups() || @ndrange() > 0 { @synchronize; }
    if x[@index(group)] + x[0..1][0] + ROUNDS[a % 2] + shared > 0 { @synchronize; }
    if group_any(l > 3) && group_sum(l) > group_broadcast(l, 0) { @synchronize; }
    if @index(subgroup) == 0 || subgroup_sum(l) > 0 || ballot(l > 0) == 0 { @synchronize(subgroup); }
    if @index(subgroup) == 1 { out[@index(global)] = shuffle(own, 0); }
    wait_if(sign(a) > 0);
    var reused = sign(l) + pair.own;
    reused = a;
    if reused > 0 { @synchronize; }
    var fields = Pair(a, a);
    for j in 0..l { fields.own += j; }
    if l > 2 { fields.own = 0; }
    if fields.same > 0 { @synchronize; }
}

@workgroup(64)
kernel paths_meet_again(out: i64[n], a: i64) over (n) {
    let (i, l) = (@index(global), @index(local));
    for j in 0..a {
        @synchronize;
        if l > j { continue; }
        out[i] += 1;
    }
    for j in 0..a {
        for k in 0..l {
            if k > j { break; }
        }
        if j == 2 { break; }
        @synchronize;
    }
    @uniform left = a;
    while group_any(l < left) { left -= 1; }
    if @index(group) == 1 { return; }
    @synchronize;
    if l == 0 { return; }
    out[i] += 1;
}

@workgroup(64)
kernel no_races(out: i64[64], a: i64) over (64) {
    let l = @index(local);
    @localmem cells: i64[128];
    @localmem pairs: Pair[64];
    @localmem flag: i64;
    @localmem count: i64;
    cells[2 * l] = l;
    out[l] = cells[2 * l] + cells[2 * l + 1] + pairs[63 - l].same;
    pairs[l].own = l;
    flag = a;
    atomic_add(count, 1);
    @synchronize(subgroup);
    out[l] += cells[2 * (l ^ 1)];
    out[l] += group_sum(l);
    if a > 0 { cells[l] = flag + count; }
    if a <= 0 { out[l] += cells[63 - l]; }
    for _ in 0..a {
        @localmem fresh: i64[64];
        fresh[l] = l;
        @synchronize;
        out[l] += fresh[63 - l];
    }
}

@workgroup(64)
kernel tiles_without_values(out: i64[n]) over (n) {
    @localmem shared_out: i64[8];
    @localmem counts: i64[8];
    forall j in 0..8 { shared_out[j] = j; }
    atomic_add(counts[@index(local) % 8], 1);
    @synchronize;
    out[@index(global)] = shared_out[7] + counts[0];
}

@test
pipeline all_run_without_a_race() {
    var out: i64[100];
    var x: i64[100];
    values(out, x, 3);
    paths_meet_again(out, 3);
    no_races(out[0..64], 2);
    tiles_without_values(out);
    @assert(out[0] == 15 && out[99] == 12);
}

fn sum_of_two(a: i64, b: i64) -> i64 {
    @private both: i64[2] = [a, b];
    return both[0] + both[1];
}

@workgroup(64)
kernel depends_on_its_arguments(out: i64[64], apart: i64) over (64) {
    let l = @index(local);
    @localmem cells: i64[128];
    @localmem same: i64;
    cells[apart + l] = l;
    out[l] = cells[l + 3] * 0 + 5;
    same = out[l];
    out[l] = group_reduce(l, 0, sum_of_two) + same;
}

@test
pipeline arguments_can_rule_a_race_out() {
    var out: i64[64];
    depends_on_its_arguments(out, 3);
    @assert(out[9] == 2016 + 5);
}

fn wait() { @synchronize; } //~ E0601

fn leaves_early(l: i64) -> i64 {
    if l == 0 { return 0; }
    return group_sum(l); //~ E0601
}

@workgroup(64)
kernel branches(x: i64[n], count: i64[1]) over (n) {
    let l = @index(local);
    @private mine: i64[2];
    var flag = false;
    if l == 0 { flag = true; }
    if l < 32 { @synchronize; } //~ E0601
    if l < 16 { wait(); }
    if flag { @synchronize; } //~ E0601
    if @index(subgroup) == 0 { @synchronize; } //~ E0601
    if @index(lane) == 0 { @synchronize(subgroup); } //~ E0601
    if x[@index(global)] > 0 { @synchronize; } //~ E0601
    if mine[0] == 0 { @synchronize; } //~ E0601
    if atomic_load(count[0]) == 0 { @synchronize; } //~ E0601
    if shuffle(n, 0) > 0 { @synchronize(subgroup); } //~ E0601
    if subgroup_any(l > 40) { @synchronize; } //~ E0601
    if l == 1 { @localmem cells: i64[4] = 0; } //~ E0601
    if l == 2 { forall j in 0..4 { } } //~ E0601
    if l == 3 { x[0] = subgroup_sum(l); } //~ E0601
    flag = l == 4 && group_any(true); //~ E0601
    x[0] = leaves_early(l);
}

@workgroup(64)
kernel loops(n: i64) over (n) {
    let l = @index(local);
    for j in 0..l { @synchronize; } //~ E0601
    for j in l..64 step 64 { @synchronize; } //~ E0601
    forall j in 0..64 { @synchronize; } //~ E0601
    for j in 0..3 { if l > j { continue; } @synchronize; } //~ E0601
    for j in 0..3 { @synchronize; if l == j { break; } } //~ E0601
    var left = n;
    while left > 0 { @synchronize; left -= l + 1; } //~ E0601
}

@workgroup(64)
kernel guarded(x: f32[n]) over groups(ceil_div(n, 64)) {
    let i = @index(global);
    if i >= n { return; }
    x[i] = 1.0;
    @synchronize; //~ E0601
}

@workgroup(64)
kernel returns_in_a_loop(n: i64) over (n) {
    for j in 0..n { if @index(local) == j { return; } }
    @synchronize; //~ E0601
}

@workgroup(64)
kernel read_after_write(x: f32[g, 64]) over groups(g) {
    @localmem tile: f32[64];
    let l = @index(local);
    tile[l] = x[@index(group), l];
    x[@index(group), l] = tile[63 - l]; //~ E0605
}

@workgroup(8, 8)
kernel around_a_loop(x: f32[n, n]) over (n, n) {
    @localmem tile: f32[8, 8] = 0.0;
    let (r, c) = @index(local);
    var sum = 0.0;
    for k in 0..n {
        tile[r, c] = x[k, c]; //~ E0605
        @synchronize;
        sum += tile[c, r];
    }
    x[r, c] = sum;
}

@workgroup(64)
kernel counts_without_an_atomic(out: i64[1]) over groups(1) {
    @localmem count: i64;
    count += 1; //~ E0605
    @synchronize;
    out[0] = count;
}

@workgroup(64)
kernel waits_only_for_its_subgroup(out: i64[64]) over groups(1) {
    @localmem cells: i64[64];
    let l = @index(local);
    cells[l] = l;
    @synchronize(subgroup);
    out[l] = cells[l ^ 32]; //~ E0605
}

fn neighbour(@const cells: i64[m]) -> i64 { return cells[@index(local) + 1]; } //~ E0605

@workgroup(64)
kernel in_a_function(out: i64[64]) over groups(1) {
    @localmem cells: i64[65];
    cells[@index(local)] = 1;
    out[@index(local)] = neighbour(cells);
}

@workgroup(64)
kernel two_stores(out: i64[1]) over groups(1) {
    @localmem last: i64;
    last = @index(local); //~ W0601
    @synchronize;
    out[0] = last;
}

@workgroup(64)
kernel a_fence_is_no_barrier(out: i64[64]) over groups(1) {
    @localmem cells: i64[64];
    let l = @index(local);
    cells[l] = l;
    @fence(group);
    out[l] = cells[63 - l]; //~ E0605
}

@workgroup(64)
kernel shifted(out: i64[64], start: i64) over groups(1) {
    @localmem cells: i64[128];
    let l = @index(local);
    cells[start + l] = l;
    out[l] = cells[start + l + 1]; //~ E0605
}

@workgroup(64)
kernel after_a_long_loop_and_an_assertion(out: i64[n]) over (n) {
    @localmem cells: i64[64] = 0;
    let l = @index(local);
    @assert(n == 777);
    for j in 0..100_000 { cells[l] += j; }
    out[l] = cells[63 - l]; //~ E0605
}

@workgroup(64)
kernel stores_what_it_loads(x: i64[64]) over groups(1) {
    @localmem any: i64;
    any = x[@index(local)]; //~ W0601
    @synchronize;
    x[@index(local)] = any;
}

@workgroup(64)
kernel in_a_middle_round(out: i64[64]) over groups(1) {
    @localmem cells: i64[20_000];
    let l = @index(local);
    cells[l + 5000] = 1;
    for j in 0..10_000 { out[l] += cells[j]; } //~ E0605
}

@workgroup(64)
kernel after_a_middle_round(out: i64[64]) over groups(1) {
    @localmem cells: i64[20_000];
    let l = @index(local);
    @uniform j = 0;
    while j < 4000 {
        out[l] += cells[j + l];
        j += 1;
    }
    cells[l + 2000] = 1; //~ E0605
}

@workgroup(64)
kernel one_round_without_its_barrier(out: i64[64]) over groups(1) {
    @localmem cells: i64[64];
    let l = @index(local);
    for j in 0..2000 {
        cells[l] = j;
        if j != 1000 { @synchronize; }
        out[l] += cells[63 - l]; //~ E0605
        @synchronize;
    }
}

@workgroup(64)
kernel a_barrier_just_in_time(out: i64[64]) over groups(1) {
    @localmem cells: i64[20_000];
    let l = @index(local);
    cells[l + 2000] = 1;
    for j in 0..4000 {
        if j == 2000 { @synchronize; }
        out[l] += cells[j];
    }
}

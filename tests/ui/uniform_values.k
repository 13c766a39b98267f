struct Pair { same: i64, own: i64 }

@workgroup(64)
kernel k(out: i64[n], a: i64) over (n) {
    let l = @index(local);
    @uniform total = a;
    @uniform mine = @index(global); //~ E0602
    total = @index(subgroup); //~ E0602
    total = group_scan(a, 0, |p, q| p + q); //~ E0602
    total = Pair(a, l).own; //~ E0602
    @localmem filled: i64[4] = l; //~ E0602
    forall j in 0..l { } //~ E0602
    out[0] = group_broadcast(a, l); //~ E0602
    out[0] = group_reduce(a, l, |p, q| p + q); //~ E0602
    out[0] = group_reduce(a, 0, |p, q| p + q + l); //~ E0602
    if l == 0 { total += 1; } //~ E0601
}

kernel ungrouped(n: i64) over (n) {
    @uniform mine = @index(global); //~ E0602
}

@workgroup(64)
kernel effects(out: i64[n]) over (n) {
    var calls = 0;
    group_reduce(n, 0, |p, q| { out[0] = 1; return p + q; }); //~ E0409
    group_scan(n, 0, |p, q| { calls += 1; return p + q; }); //~ E0409
}

@workgroup(64)
kernel chooses_by_the_item(out: i64[n]) over (n) {
    let l = @index(local);
    out[0] = group_reduce(l, 0, |p, q| if l > 0 { p } else { q }); //~ E0602
}

@workgroup(64)
kernel reads_its_own_array(out: i64[n]) over (n) {
    @private own: i64[2];
    out[0] = group_reduce(n, 0, |p, q| p + q + own[0]); //~ E0602
}

kernel double(x: i64[n]) over (n) { x[@index(global)] *= 2; }

pipeline host_code(a: i64[n]) {
    a[@index(global)] = 1; //~ E0502
    @synchronize; //~ E0502
    @fence(device); //~ E0502
    atomic_add(a[0], 1); //~ E0502
    a[0] = group_sum(1); //~ E0502
    @localmem cells: i64[4] = 0; //~ E0502
    forall i in 0..n { } //~ E0502
}

pipeline read_only(@const a: i64[n]) { double(a); } //~ E0307

pipeline deeper<const N>(a: i64[n]) {
    if n > 1 { deeper::<(N + 1)>(a); } //~ E0403
}
export deepest = deeper::<0>;

fn call_once(f: fn()) { f(); }

pipeline chosen(s: f32[n], t: f32[n], c: bool) {
    let either = if c { s } else { t };
    either[0] = 1; //~ E0301
    call_once(|| { either[0] = 1; }); //~ E0301
    var negative: f32[-1]; //~ E0309
}

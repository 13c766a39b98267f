use std.algorithm;

fn same<T>(a: T, b: T) -> T { return a; }
fn zero<T>() -> T { return 0; }
fn sized<const N>(@const a: f32[N]) { }
fn apply(f: fn(f32) -> f32) -> f32 { return f(1); }
fn low_bit<T>(x: T) -> T { return x & 1; } //~ E0302
fn is_odd<T>(x: T) -> bool { return low_bit(x) == 1; }

fn ping(x: i64) { pong(x - 1); }
fn pong(x: i64) { ping(x); } //~ E0403
fn maybe(x: i64) -> i64 { if x > 0 { return 1; } } //~ E0404
fn bare() -> i64 { return; } //~ E0301
fn undeclared() { return 1; } //~ E0301

kernel other(out: f32[n]) over (n) { }

kernel k(out: f32[n], ints: i32[3]) over (n) {
    same(1); //~ E0401
    same::<f32, f32>(1, 2); //~ E0401
    same(out[0], ints[0]); //~ E0301
    same::<3>(1, 2); //~ E0206
    zero(); //~ E0402
    sized(out); //~ E0402
    sized::<n>(out); //~ E0405
    bitcast(1); //~ E0402
    apply(|x, y| x); //~ E0401
    apply(|x| x > 0); //~ E0301
    apply(|x| { if x > 0 { return x; } }); //~ E0404
    apply(1.0); //~ E0301
    is_odd(out[0]);
    exp(ints[0]); //~ E0302
    ping(maybe(1));
    other(out); //~ E0502
    for _ in 0..2 { apply(|x| { break; }); } //~ E0502
    continue; //~ E0502
}

pipeline library(@const keys: f32[n]) {
    sort(keys); //~ E0307
}

fn result_of<U>(f: fn(i64) -> U) -> U { return f(1); }

kernel one_error_for_a_faulty_result(out: f32[1]) over (1) {
    out[0] = result_of(|_| { return missing; }); //~ E0201
}

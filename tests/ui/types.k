struct A { x: f32 }
struct B { x: f32 }

fn nothing() {}

kernel k(out: i32[n], single: f32, double: f64, long: i64, huge: u64, flag: bool) over (n) {
    var count: i32 = 0;
    count = single; //~ E0301
    count += long; //~ E0301
    count = flag; //~ E0301
    let unsigned: u64 = count; //~ E0301
    let mixed = single + double; //~ E0301
    let product = single * count; //~ E0301
    let scaled = 0.5 * long; //~ E0301
    let no_common = long + huge; //~ E0301
    if count { } //~ E0301
    let truth = bool(count); //~ E0301
    let sides = if flag { single } else { long }; //~ E0301
    let sum = A(1) + B(1); //~ E0301
    let (p, q) = (1, 2, 3); //~ E0301
    let none = nothing(); //~ E0301
    out[single] = 1; //~ E0301
    for i in 0..single { } //~ E0301
    let bits = single & single; //~ E0302
    let more = flag + flag; //~ E0302
    let root = sqrt(long); //~ E0302
    let ones = popcount(single); //~ E0302
    let wrong_width = bitcast::<f32>(long); //~ E0302
    let squared = A(1) * A(1); //~ E0302
    let same = A(1) == A(1); //~ E0302
    let whole = out + 1; //~ E0302
    let field = A(1).y; //~ E0304
    // What is made from a mistake raises no more.
    out[mixed] = product + sides + sum.z + p;
}

kernel plane(out: i32[n, n]) over (n, n) {
    let i: i64 = @index(global); //~ E0301
    out[@index(global), 0] = 1; //~ E0301
}

// Each mistake gets one error, and the parser goes on after it.

kernel k(out: i64[n], a: i64) over (n) {
    let i = @index(global) //~ E0101
    out[i] = a;
    let chained = 0 < a < n; //~ E0108
    let open = (a + 1; //~ E0101
    let half = if a > 0 { 1 }; //~ E0101
    let while = 1; //~ E0101
    let odd = a $ 2; //~ E0102
    let quoted = “a”; //~ E0102
    let suffix = 1.0f; //~ E0104
    let digits = 0b12; //~ E0104
    @print("\q"); //~ E0105
    if a > 0 out[i] = 1; //~ E0101
    const INNER = 1; //~ E0101
    @synchronise; //~ E0106
    out[i] = chained + open + half + odd;
    out[i] = missing; //~ E0201
}

let outside = 1; //~ E0101
kernel no_range(out: i64[1]) { } //~ E0101
struct Pair { a: i64; b: i64 } //~ E0101

fn uses_broken_items(p: Pair) -> i64 { return p.a; }

fn stores_a_lambda() { let twice = |x| 2 * x; } //~ E0101
fn types_a_lambda() { apply(|x: i64| x); } //~ E0101
fn leaves_an_end_open(x: f32[n]) { apply(x[1..]); } //~ E0107
fn asks_for_a_length(x: f32[n]) -> i64 { return x.len(); } //~ E0107
fn holds_tuples(x: (i64, f32)[n]) { } //~ E0101

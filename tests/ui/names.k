use modules.left;
use modules.right;

const WIDTH = 4;
const WIDTH = 5; //~ E0203

struct Point { x: f32, x: f32 } //~ E0203
struct Span { start: i64, length: i64 }

fn twice(a: i64, a: i64) { } //~ E0203
fn never_called<T>(x: T) -> T { return absent(x); } //~ E0201

kernel größe(out: i64[1]) over (1) { } //~ E0207
kernel fill(out: i64[1], f: fn() -> i64) over (1) { out[0] = f(); }
export filled = fill; //~ E0207
export width = never_called; //~ E0207
export nothing = absent; //~ E0201

kernel k(out: i64[n], span: Span) over (n) {
    let index = @index(global);
    { let inner = 1; }
    out[0] = inner; //~ E0201
    out[indx] = 0; //~ E0201
    out[0] = LFET; //~ E0201
    out[0] = span.lenght; //~ E0304
    out[0] = _; //~ E0201
    out[0] = _HIDDEN; //~ E0201
    out[0] = BOTH; //~ E0202
    out[0] = out(1); //~ E0206
    var sized: LEFT; //~ E0206
    let z = ComplexF32(1, 2); //~ E0201
    let (p, p) = (1, 2); //~ E0203
}

kernel clear<T>(out: T[n]) over (n) { out[@index(global)] = 0; }
export clear_words = clear::<u32>;

pipeline launches_an_export(out: u32[n]) {
    clear_words(out); //~ E0201
}

kernel pairs(out: f32[2 * count]) over (1) { out[0] = 1.0; } //~ E0201

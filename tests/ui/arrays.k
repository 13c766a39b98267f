const SHORT: f32[3] = [1, 2]; //~ E0306
const UNTYPED = [1, 2]; //~ E0309

struct Holder { cells: f32[3] } //~ E0308
struct Paired { both: (f32, f32) } //~ E0308

fn three(@const v: f32[3]) -> f32 { return v[0]; }
fn one_more(@const a: f32[m], @const b: f32[m + 1]) { }
fn row(v: f32[3, 3]) -> f32[3] { return v[0]; } //~ E0308

kernel tupled(pair: (f32, f32)) over (1) { } //~ E0308

kernel k(out: f32[n], @const four: f32[4], @const grid: f32[3, 3], a: f32) over (n) {
    three(four); //~ E0306
    three(four[0..2]); //~ E0306
    one_more(out, out); //~ E0306
    three(grid); //~ E0301
    out[0] = grid[0]; //~ E0301
    out[0] = grid[0, 0, 0]; //~ E0305
    out[0] = a[0]; //~ E0305
    let pair = (out, 1); //~ E0301
    let either = if a > 0.0 { four } else { out }; //~ E0301
    var view = grid[0]; //~ E0309
    var unknown; //~ E0309
    var homeless: f32[4]; //~ E0309
    let list = [1, 2]; //~ E0309
    @private negative: f32[-1]; //~ E0309
    @private sized: f32[n]; //~ E0405
}

fn visit(@const a: f32[4], f: fn(f32[3])) { f(a); } //~ E0306
fn lend(@const a: f32[4], f: fn(f32[4])) { f(a); }

kernel lambdas(a: f32[4]) over (1) {
    visit(a, |_| {});
    lend(a, |row| { row[0] = 1; }); //~ E0307
}

const LIMIT = 3;
const TABLE: i64[2] = [1, 2];
struct P { x: i64 }

fn clear(cells: i64[m]) { cells[0] = 0; }

kernel k(out: i64[n, 2], @const x: i64[n, 2], a: i64) over (n) {
    let i = @index(global);
    let p = P(1);
    let row = x[i];
    i = 0; //~ E0307
    p.x = 2; //~ E0307
    a += 1; //~ E0307
    n = 1; //~ E0307
    LIMIT = 4; //~ E0307
    TABLE[0] = 1; //~ E0307
    for j in 0..3 { j += 1; } //~ E0307
    row[0] = 1; //~ E0307
    flat(x)[0] = 1; //~ E0307
    atomic_add(x[i, 0], 1); //~ E0307
    clear(row); //~ E0307
    out[i] = row; //~ E0307
}

kernel each(n: i64, f: fn(i64)) over (n) { f(@index(global)); }

pipeline across_a_launch(n: i64) {
    var total = 0;
    each(n, |i| { total += i; }); //~ E0307
}

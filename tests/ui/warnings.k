use modules.left; //~ W0201

const SPARE = 1; //~ W0201
const _KEPT = 2;
struct Unused { x: f32 } //~ W0201
fn idle() {} //~ W0201
kernel generic<T>(x: T[n]) over (n) { x[0] = 0; } //~ W0201

kernel k(out: f32[n], x: f32[n], scale: f32, _spare: f32) over (n) { //~ W0301 W0201
    let i = @index(global);
    let half = x[i] / 2.0; //~ W0201
    var last = 0.0; //~ W0201
    last = x[i];
    for round in 0..2 { out[i] += x[i]; } //~ W0201
}

const DEEP = false;

kernel failures(out: i64[3], @const x: i64[n]) over (1) {
    out[3] = 1; //~ W0302
    out[0] = x[-1]; //~ W0302
    out[1] = n % 0; //~ W0302
    if DEEP { out[7] = n / 0; }
}

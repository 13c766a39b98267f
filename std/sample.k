// Reading a 2-D array at any position, inside it or not.
//
// `image[y, x]` lies at the whole coordinates `y`, `x`. A `border` is one of the four constants,
// shown here for a row `a b c`. An empty image can be read only with `ZERO`.

/// `a a | a b c | c c`
const CLAMP = 0;

/// `b c | a b c | a b`
const WRAP = 1;

/// `b a | a b c | c b`
const MIRROR = 2;

/// `0 0 | a b c | 0 0`
const ZERO = 3;

/// The cell at whole coordinates.
fn pixel<T>(@const image: T[h, w], y: i64, x: i64, border: i64) -> T {
    @assert(border >= CLAMP && border <= ZERO, "a border is CLAMP, WRAP, MIRROR or ZERO");
    if y >= 0 && y < h && x >= 0 && x < w { return image[y, x]; }
    var zero: T;
    return if border == ZERO { zero } else { image[_inside(y, h, border), _inside(x, w, border)] };
}

/// The cell nearest to a position; halfway between two, the later one. `F` is a float type.
fn nearest<T, F>(@const image: T[h, w], y: F, x: F, border: i64) -> T {
    let (row, down) = _split(y);
    let (col, across) = _split(x);
    return pixel(image, row + i64(down >= 0.5), col + i64(across >= 0.5), border);
}

/// The four cells around a position, converted to `F` and weighted by nearness.
fn bilinear<T, F>(@const image: T[h, w], y: F, x: F, border: i64) -> F {
    let (row, down) = _split(y);
    let (col, across) = _split(x);
    let upper = _mix(
        F(pixel(image, row, col, border)),
        F(pixel(image, row, col + 1, border)),
        across
    );
    let lower = _mix(
        F(pixel(image, row + 1, col, border)),
        F(pixel(image, row + 1, col + 1, border)),
        across
    );
    return _mix(upper, lower, down);
}

/// The index in `0..size` that stands for `i`.
fn _inside(i: i64, size: i64, border: i64) -> i64 {
    if border == CLAMP { return clamp(i, 0, size - 1); }
    let period = if border == MIRROR { 2 * size } else { size };
    let remainder = i % period;
    let place = if remainder < 0 { remainder + period } else { remainder };
    return if place < size { place } else { period - 1 - place };
}

/// The whole part, which leaves room to add 1, and the fraction.
fn _split<F>(position: F) -> (i64, F) {
    let whole = floor(position);
    return (
        min(i64(whole), max_of::<i64>() - 1),
        if is_inf(position) { 0.0 } else { position - whole }
    );
}

/// A cell without weight has no effect, even if it is infinite.
fn _mix<F>(a: F, b: F, share: F) -> F {
    return if share == 0.0 { a } else if is_inf(a) { a + b * share } else { a + share * (b - a) };
}

const _IMAGE: u8[2, 3] = [[1, 2, 3], [4, 5, 6]];
const _BORDERED: u8[4, 7] = [
    [1, 1, 1, 2, 3, 3, 3],
    [2, 3, 1, 2, 3, 1, 2],
    [2, 1, 1, 2, 3, 3, 2],
    [0, 0, 1, 2, 3, 0, 0],
];

@test
pipeline _borders_are_as_drawn() {
    for border in 0..4 {
        for x in -2..5 { @assert(pixel(_IMAGE, 0, x, border) == _BORDERED[border, x + 2]); }
    }
}

@test
pipeline _positions_between_cells() {
    @assert(nearest(_IMAGE, 0.5, 1.4, CLAMP) == 5);
    @assert(nearest(_IMAGE, -0.6, 0.0, WRAP) == 4);
    @assert(bilinear(_IMAGE, 0.5, 0.25, CLAMP) == 2.75);
    @assert(bilinear(_IMAGE, 1.5, 2.5, ZERO) == 1.5);
}

const _DEPTHS: f32[1, 4] = [[1.0, 2.0, INF, 4.0]];

@test
pipeline _infinities_spread_only_where_they_weigh() {
    @assert(bilinear(_DEPTHS, 0.0, 1.0, CLAMP) == 2.0);
    for half in 3..6 { @assert(bilinear(_DEPTHS, 0.25, 0.5 * f32(half), CLAMP) == INF); }
    @assert(bilinear(_DEPTHS, -INF, INF, CLAMP) == 4.0);
}

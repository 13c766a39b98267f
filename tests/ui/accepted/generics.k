struct Vec2 { x: f32, y: f32 }
struct Body { at: Vec2, mass: f64 }

const SQUARE: i64[8] = |i| i * i;
const GRID: i32[2, 3] = |r, c| i32(10 * r + c);
const NESTED: f32[2, 2] = [[1, 2], [3, 4]];
const CORNERS: Vec2[2] = [Vec2(0, 1), Vec2(2, 3)];
const LEVELS = log_two(TILE);
const TILE = SQUARE[4];
const ORIGIN = Vec2(1, 2) * 2;

fn log_two(n: i64) -> i64 {
    var count = 0;
    while 1 << count < n { count += 1; }
    return count;
}

fn bits<T>(x: T) -> u64 {
    if T == f32 { return bitcast::<u32>(x); }
    if size_of::<T>() == 8 { return bitcast::<u64>(x); } else { return u64(x & 0xFF); }
}

fn negated<T>(x: T) -> T { return if T == bool { !x } else { -x }; }
fn length<T, const N>(@const _a: T[N]) -> i64 { return N; }

fn reversed_first(@const a: i64[n]) -> i64 {
    @private copy: i64[n];
    for i in 0..n { copy[n - 1 - i] = a[i]; }
    return copy[0];
}

fn fold<T, U>(n: i64, start: U, element: fn(i64) -> T, op: fn(U, T) -> U) -> U {
    var all = start;
    for i in 0..n { all = op(all, element(i)); }
    return all;
}

fn each(n: i64, visit: fn(i64)) {
    for i in 0..n { visit(i); }
}

fn twice<T>(f: fn(T) -> T, x: T) -> T { return f(f(x)); }
fn add<T>(a: T, b: T) -> T { return a + b; }

fn first_square_above(limit: i64) -> i64 {
    var i = 0;
    while true {
        if i * i > limit { return i; }
        i += 1;
    }
}

// Its own names hide the built-in ones.
fn clamp(x: i64) -> i64 { return min(x, 9); }

kernel constants_in_callees(out: i64[2]) over (1) {
    @private own: i64[LEVELS] = [1, 2, 3, 4];
    out[0] = reversed_first(own) + reversed_first(SQUARE[1..3]);
    out[1] = length(GRID[0]) + length(flat(NESTED));
}

kernel offsets(out: i64[rows + extra], @const _widths: i64[rows], extra: i32) over (rows + extra) {
    out[@index(global)] = rows;
}

kernel map<T>(out: T[n], f: fn(i64) -> T) over (n) { out[@index(global)] = f(@index(global)); }

pipeline halve(a: i64[n]) {
    if n > 1 {
        a[0] += 1;
        halve(a[0..n / 2]);
    }
}

@test
pipeline constants() {
    @assert(LEVELS == 4 && GRID[1, 2] == 12 && NESTED[1][0] == 3 && CORNERS[1].y == 3);
    @assert(ORIGIN.y == 4 && size_of::<Body>() == 16 && size_of::<bool>() == 1);
    @assert(min_of::<i8>() == -128 && max_of::<f16>() == INF && max_of::<u64>() + 1 == 0);
    var out: i64[2];
    constants_in_callees(out);
    @assert(out[0] == 8 && out[1] == 7);
}

@test
pipeline only_the_side_taken_is_checked() {
    @assert(bits(1.0) == 0x3F80_0000 && bits(f64(0)) == 0 && bits(i32(257)) == 1);
    @assert(negated(false) && negated(2.0) == -2);
}

@test
pipeline functions_as_arguments() {
    @assert(fold(4, 0, |i| SQUARE[i], add) == 14 && fold(4, 0, |i| SQUARE[i], max) == 9);
    @assert(fold(2, Vec2(0, 0), |i| CORNERS[i], |a, b| a + b / 2).y == 2);
    @assert(twice(sqrt, 16.0) == 2 && twice(|x| twice(|y| y + x, x), 1) == 9);
    var odd = 0;
    each(5, |i| {
        if i % 2 == 0 { return; }
        odd += i;
    });
    @assert(odd == 4 && first_square_above(10) == 4 && clamp(12) == 9);
}

@test
pipeline launches() {
    var (from, scale) = (2, 3);
    var wide: i64[6];
    var narrow: i64[from * 2];
    offsets(wide, narrow, 2);
    scale += 1;
    map(narrow, |i| wide[i + from] * scale);
    let back = wide[3..6];
    map(wide[0..3], |i| back[i] + 1);
    halve(narrow);
    @assert(narrow[0] == 18 && narrow[3] == 16);
}

fn of_last_row<T, U>(a: T[rows, cols], f: fn(T[cols]) -> U) -> U { return f(a[rows - 1]); }
fn last(@const row: f32[n]) -> f32 { return row[n - 1]; }
fn at_one<T>(f: fn(i64) -> T) -> T { return f(1); }

pipeline each_pair(a: f32[n], visit: fn(f32[2])) {
    if n >= 2 {
        visit(a[0..2]);
        each_pair(a[2..n], visit);
    }
}

@test
pipeline functions_take_views_and_give_tuples() {
    var a: f32[2, 3];
    each_pair(flat(a), |pair| { pair[1] = 5; });
    @assert(of_last_row(a, |row| row[0] + row[1]) == 5 && of_last_row(a, last) == 5);
    let (index, half) = at_one(|i| (i, 0.5));
    @assert(index == 1 && half == 0.5);
}

fn same<T>(x: T) -> T { return x; }
fn both<T, U>(x: T, y: U) -> (T, U) { return (x, y); }
fn result_for<U>(i: i64, f: fn(i64) -> U) -> U { return f(i); }
fn tenth() -> f64 { return same(0.1); }
fn is_tenth(x: f64) -> bool { return x == 0.1; }

fn logged<T>(log: i64[1], digit: i64, x: T) -> T {
    log[0] = 10 * log[0] + digit;
    return x;
}

const SAME_TENTH: f64 = same(0.1);

@test
pipeline literals_take_the_type_of_the_result() {
    var wide: f64[1] = same(0.1);
    var bytes: u8[1];
    bytes[0] = same(same(200));
    bytes[0] += same(100);
    @assert(bytes[0] == 44 && wide[0] == same(0.1) && wide[0] == 0.1);
    @assert(is_tenth(tenth()) && is_tenth(same(0.1)) && is_tenth(SAME_TENTH));
    (wide[0], bytes[0]) = both(0.1, 3);
    let sum: f64 = if bytes[0] == 3 { -same(0.1) * 2 + abs(same(0.7)) } else { 0 };
    @assert(is_tenth(wide[0]) && sum == -0.1 * 2 + 0.7);
    // The count of a shift is asked for nothing.
    bytes[0] <<= same(257);
    @assert(bytes[0] == 6);
    // An integer widens to meet the result, which stays an `i64`.
    @assert(bytes[0] + same(300) == 306 && bytes[0] * same(50) == 300);
}

@test
pipeline calls_with_literals_keep_their_order() {
    var log: i64[1];
    let x: f64 = logged(log, 1, 0.1) + logged(log, 2, f64(0));
    @assert(is_tenth(x) && log[0] == 12);
}

@test
pipeline the_returns_of_a_lambda_decide_together() {
    let wide: f64 = 0.7;
    let late = result_for(1, |i| { if i > 0 { return 0.1; } return wide; });
    let (a, b) = result_for(1, |i| {
        for j in 0..i { return (0.1, u8(j)); }
        return (wide, 9);
    });
    let literals: f64 = result_for(0, |i| { if i > 0 { return 1; } return 0.1; });
    @assert(is_tenth(late) && is_tenth(a) && b - 1 == 255 && is_tenth(literals));
}

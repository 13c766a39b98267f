// Names and comments that mean something in a host language.

/// Ends */ and starts /* comments, has """quotes""", %s and {braces}, and a trigraph ??/
/// and ends in a backslash \
struct Error { class: i32, type: i32, größe: i32, self: i32 }

struct Point { x: i32, y: i32 }

/// Two lines, and the first ends in *\
/// / "
kernel match(int: i32[lambda], int_: i32, stream: i32, None: Error, größe: i32, I: i32, _at: i32)
over (lambda) {
    int[@index(global)] = int_ + stream + None.class + None.type + None.größe + None.self + größe + I + _at;
}

kernel min(out: Point[max(n, 1)], @const x: i32[n]) over (1) {
    out[0] = Point(x[0], 2);
}

kernel isinstance(out: i32[1]) over (1) {
    out[0] = 1;
}

pipeline pass() {}

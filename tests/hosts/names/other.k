// `Point` is the same as in names.k, and `Error` is not.

struct Point { x: i32, y: i32 }
struct Error { size: f64 }

kernel shift(points: Point[n], by: Error) over (n) {
    points[@index(global)].y += i32(by.size);
}

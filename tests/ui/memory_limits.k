//~ FLAGS --target cuda --arch sm_75

@workgroup(2)
kernel tiles(out: f32[2], at: i64) over groups(1) {
    @localmem large: f32[12_000]; //~ E0603
    @localmem small: f32[8_000];
    out[@index(local)] = large[at] + small[at];
}

kernel own(out: u8[1], at: i64) over (1) {
    @private cells: u8[262_145]; //~ E0604
    out[0] = cells[at];
}

struct Point { x: f64, y: f64, z: f64 }

@workgroup(2)
kernel points(out: Point[2], at: i64) over groups(1) {
    @localmem cloud: Point[3_000] = Point(1.0, 2.0, 3.0); //~ E0603
    out[@index(local)] = cloud[at];
}

kernel chatty(i: i64) over (1) {
    @print("{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}{}", //~ E0606
        i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i);
}

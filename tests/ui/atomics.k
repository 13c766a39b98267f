const TABLE: i32[1] = [1];

kernel k(bytes: u8[1], floats: f32[1], ints: i32[2, 2], long: i64) over (8) {
    var mine: i32 = 0;
    @private cells: i32[2];
    atomic_add(bytes[0], 1); //~ E0311
    atomic_or(floats[0], 1); //~ E0311
    atomic_add(mine, 1); //~ E0311
    atomic_load(TABLE[0]); //~ E0311
    atomic_add(cells[0], 1); //~ E0311
    atomic_add(ints[0], 1); //~ E0311
    atomic_add(ints[0, 0], long); //~ E0301
    atomic_cas(ints[0, 0], 1); //~ E0401
}

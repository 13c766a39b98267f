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

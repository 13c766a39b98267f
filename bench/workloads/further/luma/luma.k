/// The brightness of each pixel of an interleaved colour image, in fixed point.
kernel luma(out: u8[h, w], @const rgb: u8[h, w, 3]) over (h, w) {
    let (y, x) = @index(global);
    let weighted = 77 * u32(rgb[y, x, 0]) + 150 * u32(rgb[y, x, 1]) + 29 * u32(rgb[y, x, 2]);
    out[y, x] = u8((weighted + 128) >> 8);
}

__kernel void luma(__global uchar *restrict out, __global const uchar *restrict rgb, const int h,
                   const int w) {
    const idx y = get_global_id(1), x = get_global_id(0);
    if (y >= h || x >= w) return;
    const idx at = y * w + x;
    const uint weighted = 77u * rgb[3 * at] + 150u * rgb[3 * at + 1] + 29u * rgb[3 * at + 2];
    out[at] = (weighted + 128) >> 8;
}

__kernel void median(__global ushort *restrict out, __global const ushort *restrict image,
                     const int h, const int w) {
    const idx y = get_global_id(1), x = get_global_id(0);
    if (y >= h || x >= w) return;
    ushort window[9];
    for (idx dy = 0; dy < 3; dy++) {
        for (idx dx = 0; dx < 3; dx++) {
            const idx row = clamp(y + dy - 1, (idx)0, (idx)h - 1);
            window[3 * dy + dx] = image[row * w + clamp(x + dx - 1, (idx)0, (idx)w - 1)];
        }
    }
    for (idx i = 0; i < 5; i++) {
        for (idx j = i + 1; j < 9; j++) {
            const ushort a = window[i], b = window[j];
            window[i] = min(a, b);
            window[j] = max(a, b);
        }
    }
    out[y * w + x] = window[4];
}

__kernel void diffuse(__global double *restrict out, __global const double *restrict u, const int d,
                      const int h, const int w) {
    const idx z = get_global_id(2), y = get_global_id(1), x = get_global_id(0);
    if (z >= d || y >= h || x >= w) return;
    const idx at = (z * h + y) * w + x;
    double value = u[at];
    if (z > 0 && z < d - 1 && y > 0 && y < h - 1 && x > 0 && x < w - 1) {
        const double around =
            u[at - h * w] + u[at + h * w] + u[at - w] + u[at + w] + u[at - 1] + u[at + 1];
        value = 0.25 * value + 0.125 * around;
    }
    out[at] = value;
}

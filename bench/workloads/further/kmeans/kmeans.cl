#define DIMS 8

__kernel void kmeans(__global int *restrict out, __global const double *restrict points,
                     __global const double *restrict centres, const int n, const int k) {
    const idx i = get_global_id(0);
    if (i >= n) return;
    double point[DIMS];
    for (idx d = 0; d < DIMS; d++) point[d] = points[i * DIMS + d];
    double least = INFINITY;
    int nearest = 0;
    for (idx c = 0; c < k; c++) {
        double distance = 0.0;
        for (idx d = 0; d < DIMS; d++) {
            const double apart = point[d] - centres[c * DIMS + d];
            distance += apart * apart;
        }
        if (distance < least) {
            least = distance;
            nearest = c;
        }
    }
    out[i] = nearest;
}

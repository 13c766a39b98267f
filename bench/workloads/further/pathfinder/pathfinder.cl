#define WIDTH 256

__kernel __attribute__((reqd_work_group_size(WIDTH, 1, 1)))
void pathfinder(__global int *restrict out, __global const int *restrict costs, const int grids,
                const int rows) {
    __local int above[WIDTH];
    const idx grid = get_group_id(0), x = get_local_id(0);
    int best = 0;
    for (idx y = 0; y < rows; y++) {
        above[x] = best;
        barrier(CLK_LOCAL_MEM_FENCE);
        best = min(min(above[max(x - 1, (idx)0)], above[x]), above[min(x + 1, (idx)WIDTH - 1)]);
        best += costs[(grid * rows + y) * WIDTH + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[grid * WIDTH + x] = best;
}

#define TILE 32
#define STEPS 4
#define CORE (TILE - 2 * STEPS)

__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void life(__global uchar *restrict out, __global const uchar *restrict cells, const int h,
          const int w) {
    __local uchar tile[TILE][TILE];
    const idx gy = get_group_id(1), gx = get_group_id(0);
    const idx ly = get_local_id(1), lx = get_local_id(0);
    const idx y = gy * CORE + ly - STEPS, x = gx * CORE + lx - STEPS;
    uchar alive = cells[(y + h) % h * w + (x + w) % w];
    for (idx step = 0; step < STEPS; step++) {
        tile[ly][lx] = alive;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (ly > 0 && ly < TILE - 1 && lx > 0 && lx < TILE - 1) {
            uchar count = 0;
            for (idx dy = -1; dy < 2; dy++)
                for (idx dx = -1; dx < 2; dx++) count += tile[ly + dy][lx + dx];
            alive = count == 3 || (count == 4 && alive == 1);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    const bool in_core = ly >= STEPS && ly < TILE - STEPS && lx >= STEPS && lx < TILE - STEPS;
    if (in_core && y < h && x < w) out[y * w + x] = alive;
}

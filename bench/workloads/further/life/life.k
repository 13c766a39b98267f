const TILE = 32;
const STEPS = 4;
const CORE = TILE - 2 * STEPS;

/// Four generations of Conway's game on a torus. Each spoils one more ring of the tile.
@workgroup(TILE, TILE)
kernel life(out: u8[h, w], @const cells: u8[h, w])
    over groups(ceil_div(h, CORE), ceil_div(w, CORE))
{
    @localmem tile: u8[TILE, TILE];
    let (gy, gx) = @index(group);
    let (ly, lx) = @index(local);
    let y = gy * CORE + ly - STEPS;
    let x = gx * CORE + lx - STEPS;
    var alive = cells[(y + h) % h, (x + w) % w];
    for _ in 0..STEPS {
        tile[ly, lx] = alive;
        @synchronize;
        if ly > 0 && ly < TILE - 1 && lx > 0 && lx < TILE - 1 {
            var count: u8 = 0;
            for dy in -1..2 {
                for dx in -1..2 { count += tile[ly + dy, lx + dx]; }
            }
            alive = u8(count == 3 || (count == 4 && alive == 1));
        }
        @synchronize;
    }
    let in_core = ly >= STEPS && ly < TILE - STEPS && lx >= STEPS && lx < TILE - STEPS;
    if in_core && y < h && x < w { out[y, x] = alive; }
}

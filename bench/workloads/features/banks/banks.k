const TILE = 32;
const PADDING = 0;

/// Transposes through a tile whose columns, without padding, each lie in one bank.
@workgroup(TILE, TILE)
kernel banks(out: f32[w, h], @const x: f32[h, w])
    over groups(ceil_div(h, TILE), ceil_div(w, TILE))
{
    @localmem tile: f32[TILE, TILE + PADDING];
    let (gy, gx) = @index(group);
    let (ly, lx) = @index(local);
    let (top, left) = (gy * TILE, gx * TILE);
    if top + ly < h && left + lx < w { tile[ly, lx] = x[top + ly, left + lx]; }
    @synchronize;
    if left + ly < w && top + lx < h { out[left + ly, top + lx] = tile[lx, ly]; }
}

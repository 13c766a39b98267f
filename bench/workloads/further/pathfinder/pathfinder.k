const WIDTH = 256;

/// The cheapest way down each grid to each cell of its last row, moving a column at most a row.
@workgroup(WIDTH)
kernel pathfinder(out: i32[grids, WIDTH], @const costs: i32[grids, rows, WIDTH])
    over groups(grids)
{
    @localmem above: i32[WIDTH];
    let grid = @index(group);
    let x = @index(local);
    var best: i32 = 0;
    for y in 0..rows {
        above[x] = best;
        @synchronize;
        best = min(min(above[max(x - 1, 0)], above[x]), above[min(x + 1, WIDTH - 1)]);
        best += costs[grid, y, x];
        @synchronize;
    }
    out[grid, x] = best;
}

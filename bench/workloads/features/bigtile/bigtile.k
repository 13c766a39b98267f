const CELLS = 200 * 1024 / 4;

/// Permutes each row through 200 KiB of local memory.
@workgroup(1024)
kernel bigtile(out: f32[rows, CELLS], @const x: f32[rows, CELLS], @const from: i32[CELLS])
    over groups(rows)
{
    @localmem tile: f32[CELLS];
    let row = @index(group);
    forall j in 0..CELLS { tile[j] = x[row, j]; }
    @synchronize;
    forall j in 0..CELLS { out[row, j] = tile[from[j]]; }
}

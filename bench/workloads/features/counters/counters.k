const BINS = 32;

/// How often the commonest value occurs in each column: private counters, indexed by data.
kernel counters(out: u32[n], @const values: u8[rows, n]) over (n) {
    let i = @index(global);
    @private counts: u32[BINS];
    for row in 0..rows { counts[values[row, i] % BINS] += 1; }
    var most: u32 = 0;
    for bin in 0..BINS { most = max(most, counts[bin]); }
    out[i] = most;
}

const LENGTH = 24;

/// The Levenshtein distance of each pair of words, keeping one row of the table.
kernel editdistance(out: i32[n], @const a: u8[n, LENGTH], @const b: u8[n, LENGTH]) over (n) {
    let pair = @index(global);
    @private row: i32[LENGTH + 1];
    for j in 0..LENGTH + 1 { row[j] = i32(j); }
    for i in 0..LENGTH {
        let letter = a[pair, i];
        var diagonal = row[0];
        row[0] = i32(i + 1);
        for j in 0..LENGTH {
            let replaced = diagonal + i32(letter != b[pair, j]);
            diagonal = row[j + 1];
            row[j + 1] = min(replaced, min(row[j], diagonal) + 1);
        }
    }
    out[pair] = row[LENGTH];
}

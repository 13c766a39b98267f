// Entries that `hosts.py` launches from their description alone.

struct Line { slope: i8, offset: i64 }

kernel interior(out: i64[rows, cols], line: Line) over (rows - 2, cols - 2) {
    let (row, col) = @index(global);
    out[row + 1, col + 1] = line.slope * row + col + line.offset;
}

// It needs dynamic shared memory.
@workgroup(128)
kernel reversed_table(out: i64[n]) over groups(ceil_div(n, 128)) {
    @localmem table: i64[7000];
    forall k in 0..7000 {
        table[k] = k;
    }
    @synchronize;
    if @index(global) < n {
        out[@index(global)] = table[6999 - @index(global)];
    }
}

kernel count(out: i64[n]) over (n) {
    out[@index(global)] = @index(global);
}

kernel scale(out: i64[n], @const x: i64[n], by: i16) over (n) {
    out[@index(global)] = by * x[@index(global)];
}

@fuse
pipeline multiples(out: i64[n], by: i16) {
    var counted: i64[n];
    count(counted);
    scale(out, counted, by);
}

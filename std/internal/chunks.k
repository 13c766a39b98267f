// Cuts an array into chunks, a group to each. Their number is bounded, so that one group can deal
// with what they all leave.

const _UNIT = 4096;
const _MOST_CHUNKS = 2048;

fn chunk_length(n: i64) -> i64 {
    return _UNIT * max(ceil_div(n, _UNIT * _MOST_CHUNKS), 1);
}

/// Where this group's chunk starts and ends.
fn chunk(n: i64, length: i64) -> (i64, i64) {
    let start = @index(group) * length;
    return (start, min(start + length, n));
}

const N = 128;

/// The softmax of each row, a group to a row.
@workgroup(N)
kernel softmax(out: f32[rows, cols], @const x: f32[rows, cols]) over groups(rows) {
    let row = @index(group);
    var most: f32 = -INF;
    forall j in 0..cols { most = max(most, x[row, j]); }
    most = group_max(most);
    var sum = 0.0;
    forall j in 0..cols { sum += exp(x[row, j] - most); }
    let scale = 1.0 / group_sum(sum);
    forall j in 0..cols { out[row, j] = exp(x[row, j] - most) * scale; }
}

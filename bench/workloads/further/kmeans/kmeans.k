const DIMS = 8;

/// The number of the centre nearest to each point.
kernel kmeans(out: i32[n], @const points: f64[n, DIMS], @const centres: f64[k, DIMS]) over (n) {
    let i = @index(global);
    @private point: f64[DIMS];
    for d in 0..DIMS { point[d] = points[i, d]; }
    var least: f64 = INF;
    var nearest: i32 = 0;
    for c in 0..k {
        var distance: f64 = 0.0;
        for d in 0..DIMS {
            let apart = point[d] - centres[c, d];
            distance += apart * apart;
        }
        if distance < least {
            least = distance;
            nearest = i32(c);
        }
    }
    out[i] = nearest;
}

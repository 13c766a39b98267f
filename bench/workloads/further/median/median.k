/// The median of each pixel's 3 x 3 neighbourhood, with the edges repeated.
kernel median(out: u16[h, w], @const image: u16[h, w]) over (h, w) {
    let (y, x) = @index(global);
    @private window: u16[9];
    for dy in 0..3 {
        for dx in 0..3 {
            window[3 * dy + dx] = image[clamp(y + dy - 1, 0, h - 1), clamp(x + dx - 1, 0, w - 1)];
        }
    }
    for i in 0..5 {
        for j in i + 1..9 {
            (window[i], window[j]) = (min(window[i], window[j]), max(window[i], window[j]));
        }
    }
    out[y, x] = window[4];
}

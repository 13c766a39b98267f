/// One step of the heat equation on a strip of a plate. The first and the last row of both arrays
/// are a halo, which the caller fills. The left and right edges keep their temperature.
kernel step(next: f64[rows, cols], @const now: f64[rows, cols], rate: f64)
over (rows - 2, cols - 2) {
    let (i, j) = @index(global);
    let (row, col) = (i + 1, j + 1);
    let around = now[row - 1, col] + now[row + 1, col] + now[row, col - 1] + now[row, col + 1];
    next[row, col] = now[row, col] + rate * (around - 4.0 * now[row, col]);
}

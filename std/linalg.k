// Dense and sparse linear algebra on row-major arrays of any shape.

const _TRANSPOSE_TILE = 32;

/// Sets `out[j, i]` to `a[i, j]`.
@workgroup(_TRANSPOSE_TILE, _TRANSPOSE_TILE)
kernel transpose<T>(out: T[cols, rows], @const a: T[rows, cols])
    over groups(ceil_div(rows, _TRANSPOSE_TILE), ceil_div(cols, _TRANSPOSE_TILE))
{
    @localmem tile: T[_TRANSPOSE_TILE, _TRANSPOSE_TILE];
    let (group_y, group_x) = @index(group);
    let (top, left) = (group_y * _TRANSPOSE_TILE, group_x * _TRANSPOSE_TILE);
    let (y, x) = @index(local);
    if top + y < rows && left + x < cols { tile[y, x] = a[top + y, left + x]; }
    @synchronize;
    if left + y < cols && top + x < rows { out[left + y, top + x] = tile[x, y]; }
}

/// The product of a matrix and a vector: `out = a x`.
@workgroup(128)
kernel matvec<T>(out: T[rows], @const a: T[rows, cols], @const x: T[cols]) over groups(rows) {
    let row = @index(group);
    var own: T;
    forall j in 0..cols { own += a[row, j] * x[j]; }
    let total = group_sum(own);
    if @index(local) == 0 { out[row] = total; }
}

/// `out = a x` for a matrix in compressed sparse rows: row `r` has `values[k]` in `columns[k]`, for
/// `k` in `offsets[r]..offsets[r + 1]`. `I` is an integer type.
kernel csr_matvec<T, I>(
    out: T[rows],
    @const offsets: I[rows + 1],
    @const columns: I[entries],
    @const values: T[entries],
    @const x: T[cols],
) over (rows) {
    let row = @index(global);
    var total: T;
    for k in i64(offsets[row])..i64(offsets[row + 1]) { total += values[k] * x[columns[k]]; }
    out[row] = total;
}

// A group of `_SIDE` x `_SIDE` items makes a block of the product, each item up to `_ROWS` x `_COLS`
// cells of it in registers, from slices of the factors that are `_DEPTH` deep.
const _SIDE = 32;
const _ROWS = 4;
const _COLS = 2;
const _DEPTH = 32;

/// The product of two matrices: `out = a b`. Each cell is summed in order of `k`, as by a plain
/// loop.
pipeline matmul<T>(out: T[m, n], @const a: T[m, k], @const b: T[k, n]) {
    let (small, large) = (_blocks(m, n, 1, 1), _blocks(m, n, _ROWS, _COLS));
    let saves_a_quarter = 4 * small <= 3 * _ROWS * _COLS * large;
    if saves_a_quarter || (_targets_gpu() && large < _BLOCKS_TO_FILL_A_GPU) {
        matmul_in_blocks::<T, 1, 1>(out, a, b);
    } else {
        matmul_in_blocks::<T, _ROWS, _COLS>(out, a, b);
    }
}

const _BLOCKS_TO_FILL_A_GPU = 64;

fn _blocks(m: i64, n: i64, rows: i64, cols: i64) -> i64 {
    return ceil_div(m, _SIDE * rows) * ceil_div(n, _SIDE * cols);
}

/// `matmul` as one kernel, in which a group makes `32 * ROWS` x `32 * COLS` cells. 4 and 2 suit large
/// matrices.
@workgroup(_SIDE, _SIDE)
kernel matmul_in_blocks<T, const ROWS, const COLS>(
    out: T[m, n],
    @const a: T[m, k],
    @const b: T[k, n]
) over groups(ceil_div(m, _SIDE * ROWS), ceil_div(n, _SIDE * COLS)) {
    let (group_y, group_x) = @index(group);
    let (top, left) = (group_y * _SIDE * ROWS, group_x * _SIDE * COLS);
    let (y, x) = @index(local);
    @localmem a_slice: T[_SIDE * ROWS, _DEPTH];
    @localmem b_slice: T[_DEPTH, _SIDE * COLS];
    @private sums: T[ROWS, COLS];
    for first in 0..k step _DEPTH {
        // The paddings multiply to -0, which alone leaves every sum as it is.
        _load_block(a_slice, a, top, first, T(0));
        _load_block(b_slice, b, first, left, T(-0.0));
        @synchronize;
        for d in 0.._DEPTH {
            for i in 0..ROWS {
                for j in 0..COLS {
                    sums[i, j] += a_slice[y + _SIDE * i, d] * b_slice[d, x + _SIDE * j];
                }
            }
        }
        @synchronize;
    }
    for i in 0..ROWS {
        for j in 0..COLS {
            let (row, col) = (top + y + _SIDE * i, left + x + _SIDE * j);
            if row < m && col < n { out[row, col] = sums[i, j]; }
        }
    }
}

/// Copies the part of `a` that starts at `top`, `left`, with `padding` beyond its edges.
fn _load_block<T>(
    block: T[height, width],
    @const a: T[rows, cols],
    top: i64,
    left: i64,
    padding: T
) {
    let (local_y, local_x) = @index(local);
    for i in 0..height / _SIDE {
        for j in 0..width / _SIDE {
            let (y, x) = (local_y + _SIDE * i, local_x + _SIDE * j);
            block[y, x] = if top + y < rows && left + x < cols {
                a[top + y, left + x]
            } else {
                padding
            };
        }
    }
}

kernel _pattern(out: i32[rows, cols]) over (rows, cols) {
    let (i, j) = @index(global);
    out[i, j] = i32((7 * i + 3 * j) % 11 - 5);
}

@test
pipeline _matmul_agrees_with_matvec() {
    var a: i32[5, _DEPTH + 3];
    var b: i32[_DEPTH + 3, _SIDE + 1];
    var columns: i32[_SIDE + 1, _DEPTH + 3];
    var product: i32[5, _SIDE + 1];
    var row: i32[_SIDE + 1];
    _pattern(a);
    _pattern(b);
    matmul(product, a, b);
    transpose(columns, b);
    matvec(row, columns, a[4]);
    for j in 0.._SIDE + 1 {
        var want: i32 = 0;
        for k in 0.._DEPTH + 3 { want += a[4, k] * b[k, j]; }
        @assert(product[4, j] == want && row[j] == want);
    }
}

@test
pipeline _large_and_small_blocks_agree() {
    var a: i32[5, _DEPTH + 3];
    var b: i32[_DEPTH + 3, _SIDE * _COLS + 1];
    var products: i32[2, 5, _SIDE * _COLS + 1];
    _pattern(a);
    _pattern(b);
    matmul_in_blocks::<i32, 1, 1>(products[0], a, b);
    matmul_in_blocks::<i32, _ROWS, _COLS>(products[1], a, b);
    for j in 0.._SIDE * _COLS + 1 { @assert(products[0, 4, j] == products[1, 4, j]); }
}

@test
pipeline _padding_keeps_the_sign_of_zero() {
    var a: f32[1, 1] = -1e-30;
    var b: f32[1, 1] = 1e-30;
    var product: f32[1, 1];
    matmul(product, a, b);
    @assert(bitcast::<u32>(product[0, 0]) == 0x80000000);
}

@test
pipeline _sparse_rows_may_be_empty() {
    var offsets: i32[4];
    var columns: i32[3];
    var values: f32[3];
    var x: f32[2];
    var out: f32[3];
    (offsets[1], offsets[2], offsets[3]) = (2, 2, 3);
    (columns[0], columns[1], columns[2]) = (0, 1, 1);
    (values[0], values[1], values[2]) = (1.0, 2.0, 3.0);
    (x[0], x[1]) = (10.0, 100.0);
    csr_matvec(out, offsets, columns, values, x);
    @assert(out[0] == 210.0 && out[1] == 0.0 && out[2] == 300.0);
}

// Work that the items of a group do together, inside a kernel with `@workgroup`.
//
// Call these in group-uniform control flow. Each ends with a barrier, so what it wrote is ready.

/// Fills `tile` with the cells that a 1-D group covers and `halo` more on each side: `tile[halo]`
/// is `read` of the group's first global index. `read` decides what lies beyond the array's ends.
fn load_run<T>(tile: T[size], halo: i64, read: fn(i64) -> T) {
    let first = @index(group) * @groupsize() - halo;
    forall i in 0..size { tile[i] = read(first + i); }
    @synchronize;
}

/// As `load_run`, for a 2-D group: `tile[halo, halo]` is `read` of the group's first item.
/// `std.sample` has borders for `read`, as in `|y, x| pixel(image, y, x, CLAMP)`.
fn load_tile<T>(tile: T[rows, cols], halo: i64, read: fn(i64, i64) -> T) {
    let (group_y, group_x) = @index(group);
    let (height, width) = @groupsize();
    let (top, left) = (group_y * height - halo, group_x * width - halo);
    forall cell in 0..rows * cols {
        let (y, x) = (cell / cols, cell % cols);
        tile[y, x] = read(top + y, left + x);
    }
    @synchronize;
}

/// Sorts `cells`, in local or global memory and of any length, so that no cell is `less` than the
/// one before. Starts with a barrier too. Equal cells may change places.
fn group_sort<T>(cells: T[size], less: fn(T, T) -> bool) {
    // A bitonic network whose comparisons all point one way: cells past the end count as greatest,
    // and so never move.
    @synchronize;
    let depth = 64 - clz(max(size, 1) - 1);
    for merge in 0..depth {
        for level in 0..merge + 1 {
            let width = 1 << (merge - level);
            forall pair in 0..(1 << depth) / 2 {
                let low = 2 * pair - (pair & (width - 1));
                let high = low ^ if level == 0 { 2 * width - 1 } else { width };
                if high < size && less(cells[high], cells[low]) {
                    (cells[low], cells[high]) = (cells[high], cells[low]);
                }
            }
            @synchronize;
        }
    }
}

@workgroup(16)
kernel _check_run(n: i64) over (n) {
    @localmem tile: i64[16 + 2 * 3];
    load_run(tile, 3, |i| 10 * i);
    for d in -3..4 { @assert(tile[@index(local) + 3 + d] == 10 * (@index(global) + d)); }
}

@workgroup(4, 8)
kernel _check_tile(h: i64, w: i64) over (h, w) {
    @localmem tile: i64[4 + 2, 8 + 2];
    load_tile(tile, 1, |y, x| 100 * y + x);
    let (ly, lx) = @index(local);
    let (y, x) = @index(global);
    @assert(tile[ly, lx] == 100 * (y - 1) + x - 1);
    @assert(tile[ly + 2, lx + 2] == 100 * (y + 1) + x + 1);
}

@test
pipeline _partial_groups_load_whole_halos() {
    _check_run(33);
    _check_tile(9, 11);
}

@workgroup(32)
kernel _check_sort(size: i64) over groups(1) {
    @localmem cells: i64[100];
    forall i in 0..size { cells[i] = (i * 101 + 7) % size; }
    group_sort(cells[0..size], |a, b| a > b);
    forall i in 0..size { @assert(cells[i] == size - 1 - i); }
}

@test
pipeline _sorts_any_length() {
    for size in 0..100 step 7 { _check_sort(size); }
    _check_sort(1);
    _check_sort(64);
}

// Every item of a range runs once, whatever is left over by vectors, groups and threads.
use support.arrays;

kernel count(visits: i32[n], items: i64) over (items) {
    visits[@index(global)] += 1;
}

@test
pipeline every_length() {
    for items in 0..70 {
        var visits: i32[72];
        count(visits, items);
        expect(visits, |i| i32(i < items));
    }
}

@test
pipeline many_items() {
    var visits: i32[200_005];
    count(visits, 200_003);
    expect(visits, |i| i32(i < 200_003));
}

@workgroup(2, 3, 5)
kernel number(out: i64[a, b, c]) over (a, b, c) {
    let (i, j, k) = @index(global);
    let (gi, gj, gk) = @index(group);
    let (li, lj, lk) = @index(local);
    @assert(i == gi * 2 + li && j == gj * 3 + lj && k == gk * 5 + lk);
    out[i, j, k] = @index(global, linear);
}

@test
pipeline groups_stick_out_on_every_side() {
    var out: i64[3, 7, 11];
    number(out);
    expect(flat(out), |i| i);
}

kernel transpose(out: i32[cols, rows], @const x: i32[rows, cols]) over (rows, cols) {
    let (row, col) = @index(global);
    out[col, row] = x[row, col];
}

@test
pipeline two_dimensions() {
    var x: i32[19, 45];
    var out: i32[45, 19];
    tabulate(flat(x), |i| i32(i));
    transpose(out, x);
    expect(flat(out), |i| i32(i % 19 * 45 + i / 19));
}

// Nothing that it stores depends on the item, so only the mask tells the lanes apart.
@workgroup(3, 5)
kernel mark_all(out: i32[3, 5 * count], count: i64) over groups(1, count) {
    let (y, x) = @index(global);
    out[y, x] = 7;
}

@test
pipeline items_that_only_pad_a_group_do_nothing() {
    var cells: i32[4, 10];
    mark_all(cells[0..3], 2);
    for at in 0..40 { @assert(flat(cells)[at] == if at < 30 { 7 } else { 0 }); }
}

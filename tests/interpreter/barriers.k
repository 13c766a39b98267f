// What barriers and collectives order. Each kernel's partner is chosen at run time, so that only a
// run can tell.

@workgroup(64)
kernel swap(out: i64[64], mask: i64, level: i64) over groups(1) {
    @localmem cells: i64[64];
    let l = @index(local);
    cells[l] = l;
    if level == 1 { @synchronize(subgroup); }
    if level == 2 { @synchronize; }
    if level == 3 { out[l] = subgroup_sum(l); }
    if level == 4 { out[l] = group_sum(l); }
    if level == 5 { @localmem other: i64[64] = 1; out[l] = other[63 - l]; }
    out[l] = cells[l ^ mask];
}

pipeline swapped(mask: i64, level: i64) {
    var out: i64[64];
    out[0] = mask;
    swap(out, out[0], level);
    @assert(out[5] == 5 ^ mask);
}

@test pipeline own_cell() { swapped(0, 0); }
@test pipeline racy_without_a_barrier() { swapped(1, 0); }
@test pipeline within_a_subgroup() { swapped(31, 1); }
@test pipeline racy_between_subgroups() { swapped(32, 1); }
@test pipeline within_a_group() { swapped(32, 2); }
@test pipeline racy_after_a_subgroup_collective() { swapped(1, 3); }
@test pipeline after_a_group_collective() { swapped(32, 4); }
@test pipeline racy_after_a_declaration() { swapped(1, 5); }

@workgroup(8)
kernel rotate(a: i64[n], by: i64) over (n) {
    let i = @index(global);
    let next = a[i ^ by];
    @synchronize;
    a[i] = next;
}

@test pipeline global_memory_in_a_group() { var a: i64[32]; rotate(a, 7); rotate(a, 1); }
@test pipeline racy_between_groups() { var a: i64[32]; rotate(a, 8); }

// Only the first reader is outside the writer's subgroup.
@workgroup(64)
kernel overwrite(a: i64[1], out: i64[64], first: i64) over groups(1) {
    let l = @index(local);
    if l >= first { out[l] = a[0]; }
    @synchronize(subgroup);
    if l == 63 { a[0] = 1; }
}

@test pipeline readers_of_one_subgroup() { var a: i64[1]; var out: i64[64]; overwrite(a, out, 32); }
@test pipeline racy_with_an_early_reader() { var a: i64[1]; var out: i64[64]; overwrite(a, out, 31); }

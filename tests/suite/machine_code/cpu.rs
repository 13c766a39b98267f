//! The optimisations for a CPU alone.

use super::*;

pub fn trials() -> Vec<Trial> {
    scratch_trials!("machine_code::cpu":
        only_a_plain_output_is_streamed,
        collectives_in_a_loop_stay_in_registers,
        a_transposition_keeps_to_halves,
        a_tile_that_each_round_refills_stays_in_registers,
        shuffles_stay_in_registers_in_a_large_group,
        a_collective_beside_a_wait_stays_in_registers,
        only_bursts_with_much_work_are_prefetched,
        a_sum_across_barriers_is_not_redone,
        a_window_needs_no_masks,
        a_flat_index_is_divided_in_vectors,
        tall_groups_prefetch,
        a_loop_of_shuffles_has_a_fast_round,
        a_short_sum_takes_four_rounds_at_once,
        a_long_constant_loop_of_like_rounds_stays_a_loop,
        bytes_under_a_condition_are_read_whole,
        a_masked_gather_has_no_branch_for_each_lane,
        a_long_stretch_is_cut_into_blocks,
        a_narrowed_store_of_one_lane_stays_narrow,
        a_scalar_minimum_tests_for_nans,
        the_cost_of_a_chunk_follows_its_length,
    )
}

fn only_a_plain_output_is_streamed(scratch: &Scratch) {
    for (body, is_streamed) in [
        ("a[i] = x[i];", true),
        ("a[i] += x[i];", false),
        ("(a[i], b[i]) = (x[i], x[i]);", false),
        ("a[i] = x[i]; @fence(device);", false),
    ] {
        let head = "kernel k(a: f32[n], b: f32[n], @const x: f32[n]) over (n)";
        let code =
            compiled(scratch, &format!("{head} {{ let i = @index(global); {body} }}"), AVX2).0;
        assert_eq!([code.contains("movnt"), code.contains("sfence")], [is_streamed; 2], "{body}");
    }
}

fn collectives_in_a_loop_stay_in_registers(scratch: &Scratch) {
    let remarks = compiled(scratch, TILED, AVX2).1;
    assert!(remarks.contains("is kept in registers") && !remarks.contains("checked"), "{remarks}");
}

fn a_transposition_keeps_to_halves(scratch: &Scratch) {
    let source = "kernel k(out: f32[n, 4], @const x: f32[n]) over (n) {
        let i = @index(global);
        for k in 0..4 { out[i, k] = x[i] + f32(k); }
    }";
    let code = compiled(scratch, source, AVX2).0;
    assert!(code.contains("vperm2f128") && !code.contains("vpermpd"), "{code}");
}

fn a_tile_that_each_round_refills_stays_in_registers(scratch: &Scratch) {
    for (guard, is_refilled) in [("true", true), ("l != row", false)] {
        let source = format!(
            "@workgroup(32) kernel k(a: f32[n, 32]) over groups(1) {{
                @localmem t: f32[32];
                let l = @index(local);
                for row in 0..n {{
                    if {guard} {{ t[l] = a[row, l]; }}
                    @synchronize;
                    a[row, l] = t[31 - l];
                    @synchronize;
                }}
            }}"
        );
        let remarks = compiled(scratch, &source, AVX2).1;
        assert_eq!(remarks.contains("`t` is kept in registers"), is_refilled, "{guard}");
    }
}

fn shuffles_stay_in_registers_in_a_large_group(scratch: &Scratch) {
    let source = "@workgroup(256) kernel k(a: f32[n * 256], n: i64) over groups(n) {
        a[@index(global)] = shuffle_up(a[@index(global)], 1);
    }";
    let remarks = compiled(scratch, source, AVX2).1;
    assert!(remarks.contains("is kept in registers") && !remarks.contains("gather"), "{remarks}");
}

fn a_collective_beside_a_wait_stays_in_registers(scratch: &Scratch) {
    let source = "@workgroup(64) kernel k(a: f32[n], ready: u32[64]) over (n) {
        @localmem seen: u32[1] = 0;
        while atomic_load(ready[@index(local)]) == 0 {}
        atomic_add(seen[0], 1);
        a[@index(global)] = group_sum(exp(a[@index(global)]));
    }";
    let remarks = compiled(scratch, source, AVX2).1;
    assert!(remarks.contains("`cells` is kept in registers"), "{remarks}");
    assert!(!remarks.contains("`k` runs one item at a time"), "{remarks}");
}

fn only_bursts_with_much_work_are_prefetched(scratch: &Scratch) {
    for arch in [AVX2, "--arch x86-64-v4"] {
        assert!(compiled(scratch, TILED, arch).0.contains("prefetch"), "{arch}");
    }
    let light = "@workgroup(256) kernel k(out: f32[m], @const x: f32[m * 256]) over groups(m) {
        let total = group_sum(x[@index(global)]);
        if @index(local) == 0 { out[@index(group)] = total; }
    }";
    assert!(!compiled(scratch, light, AVX2).0.contains("prefetch"));
}

fn a_sum_across_barriers_is_not_redone(scratch: &Scratch) {
    let [few, many] = [16, 64].map(|rounds| {
        let round = |j| format!("t[l] = sum; @synchronize; sum += t[l ^ {j}]; @synchronize;");
        let source = format!(
            "@workgroup(1024) kernel k(a: f32[1024]) over groups(1) {{
                @localmem t: f32[1024];
                let l = @index(local);
                var sum = a[l];
                {}
                a[l] = sum;
            }}",
            String::from_iter((1..=rounds).map(round))
        );
        transformed(scratch, &source, AVX2).matches("f32 = Add").count()
    });
    assert!(few > 0 && many < 5 * few, "{few} additions, then {many}");
}

fn a_window_needs_no_masks(scratch: &Scratch) {
    let source = "kernel k(out: f32[n], @const x: f32[n], r: i64) over (n) {
        let i = @index(global);
        for j in max(i - r, 0)..min(i + r + 1, n) { out[i] += x[j]; }
    }";
    scratch.write("k.k", source);
    scratch.run(&format!("kcc k.k -o k.ir {AVX2}")).succeeds();
    let ir = scratch.text("k.ir");
    let interior = ir.split("else {").next().unwrap();
    assert!(interior.contains("Load") && !interior.contains("AnyLane"), "{ir}");
}

fn a_flat_index_is_divided_in_vectors(scratch: &Scratch) {
    let source = "kernel k(out: f32[n], s: i64) over (n / 2) {
        let i = @index(global);
        out[i / s * 2 * s + i % s] = 1.0;
    }";
    scratch.write("k.k", source);
    scratch.run(&format!("kcc k.k -o k.ir {AVX2}")).succeeds();
    let ir = scratch.text("k.ir");
    let interior = ir.split("Dispatch").nth(1).unwrap().split("\n      else {").next().unwrap();
    assert!(interior.contains("consecutive") && !interior.contains("i64 = Div"), "{ir}");
}

fn tall_groups_prefetch(scratch: &Scratch) {
    for (rows, prefetches) in [(2, false), (32, true)] {
        let source = format!(
            "@workgroup({rows}, 32) kernel k(a: f32[h, w]) over (h, w) {{
                let (y, x) = @index(global);
                a[y, x] += 1.0;
            }}"
        );
        assert_eq!(compiled(scratch, &source, AVX2).0.contains("prefetch"), prefetches, "{rows}");
    }
}

fn a_loop_of_shuffles_has_a_fast_round(scratch: &Scratch) {
    let source = TILED.replace("group_scan(own, 0.0, |a, b| a + b)", "shuffle_up(own, 1)");
    for end in ["n", "min(n, 1024)"] {
        let source = source.replace("0..n step", &format!("0..{end} step"));
        let code = transformed(scratch, &source, AVX2);
        let fast = code.split("else {").next().unwrap();
        assert!(fast.contains("x#1 consecutive"), "{code}");
        assert!(fast.matches("For ").count() > 1, "{code}");
    }
}

fn a_short_sum_takes_four_rounds_at_once(scratch: &Scratch) {
    let source = "kernel k(a: f32[n], @const weights: f32[32]) over (n) {
        var own = a[@index(global)];
        for j in 0..32 { own = own * weights[j] + 1.0; }
        a[@index(global)] = own;
    }";
    let code = transformed(scratch, source, AVX2);
    assert!(code.contains("For 0, 8, 1"), "{code}");
}

fn a_long_constant_loop_of_like_rounds_stays_a_loop(scratch: &Scratch) {
    let source = "@workgroup(64) kernel k(a: i32[50, 64]) over groups(1) {
        @localmem tile: i32[64];
        let l = @index(local);
        for row in 0..50 {
            tile[l] = a[row, l];
            @synchronize;
            a[row, l] = tile[63 - l];
            @synchronize;
        }
    }";
    let code = transformed(scratch, source, AVX2);
    assert!(code.contains("For 0, 50, 1"), "{code}");
}

fn bytes_under_a_condition_are_read_whole(scratch: &Scratch) {
    let source = "kernel k(out: u8[n], @const x: u8[n], @const y: u8[n]) over (n) {
        let i = @index(global);
        out[i] = if x[i] > 0 { y[i] } else { 0 };
    }";
    let code = transformed(scratch, source, AVX2);
    let is_whole = |line: &str| line.contains("Load u8 y#") && line.ends_with("true");
    assert!(code.lines().any(is_whole), "{code}");
}

fn a_masked_gather_has_no_branch_for_each_lane(scratch: &Scratch) {
    for access in ["a[i] = t[at[i]];", "t[at[i]] = a[i];"] {
        let source = format!(
            "@workgroup(8) kernel k(a: f32[n], t: f32[256], @const at: u8[n]) over groups(n / 8) {{
                let i = @index(global);
                if a[i] > 0.0 {{ {access} }}
            }}"
        );
        let branches = llvm_of_kernel(scratch, &source).matches("br i1").count();
        assert!((1..8).contains(&branches), "{access} has {branches} branches");
    }
}

fn a_long_stretch_is_cut_into_blocks(scratch: &Scratch) {
    let start = "kernel k(a: f32[n]) over (n) { var x = a[@index(global)];";
    let source = format!("{start} {} a[@index(global)] = x; }}", "x = x * x + 1.0;".repeat(5000));
    let code = llvm_of_kernel(scratch, &source);
    let longest = code.split("\n\n").map(|block| block.lines().count()).max().unwrap();
    assert!((1000..2500).contains(&longest), "{longest}");
}

fn a_narrowed_store_of_one_lane_stays_narrow(scratch: &Scratch) {
    for (items, cell) in [(9, "u32"), (9, "u16"), (9, "u8"), (2, "u8")] {
        let source = format!(
            "@workgroup({items}) kernel k(out: {cell}[16], @const x: u64[16], y: u64[16]) over groups(1) {{
                let l = @index(local);
                let wide = x[l] * x[l] + y[l];
                if l != 1 || {items} > 2 {{ out[l] = {cell}(wide); }}
                y[l] = wide;
            }}"
        );
        let code = compiled(scratch, &source, "--arch x86-64-v4").0;
        let kernel = code.split_once("k.Avx512.0.0.0:").unwrap().1;
        let kernel = kernel.split_once(".Lfunc_end").unwrap().0;
        let is_wide_store = |line: &&str| {
            ["movq\t%", "movlps\t%"].iter().any(|it| line.contains(it))
                && line.ends_with(')')
                && !line.contains("%rsp")
        };
        // The ninth cell of `y`.
        let expected = usize::from(items == 9);
        assert_eq!(kernel.lines().filter(is_wide_store).count(), expected, "{cell}: {kernel}");
    }
}

/// The sequence that gets NaNs wrong picks its operands with `vfpclassss`.
fn a_scalar_minimum_tests_for_nans(scratch: &Scratch) {
    let source = "kernel k(out: f32[n], @const x: f32[2], @const flags: bool[2]) over (n) {
        out[@index(global)] = min(f32(flags[0]), x[0]) + max(x[1], f32(flags[1]));
    }";
    let code = compiled(scratch, source, "--arch x86-64-v4").0;
    assert!(code.contains("vminss") && !code.contains("vfpclassss"), "{code}");
}

fn llvm_of_kernel(scratch: &Scratch, source: &str) -> String {
    scratch.write("k.k", source);
    scratch.run(&format!("kcc k.k -o k.ll {AVX2}")).succeeds();
    let is_kernel = |function: &&str| function.starts_with("internal void @k.Avx2");
    scratch.text("k.ll").split("define ").find(is_kernel).unwrap().to_owned()
}

/// The cost decides whether a launch is worth waking threads for.
fn the_cost_of_a_chunk_follows_its_length(scratch: &Scratch) {
    let [short, long] = [1 << 10, 1 << 20].map(|length| {
        let source = format!(
            "@workgroup(64)
            kernel k(x: f32[n]) over groups(8) {{
                let start = @index(group) * {length};
                forall i in start..min(start + {length}, n) {{ x[i] += 1.0; }}
            }}"
        );
        let ir = transformed(scratch, &source, "--arch x86-64-v4");
        let cost = ir.split("Dispatch k 8, ").nth(1).unwrap().split(',').next().unwrap();
        cost.parse::<u64>().unwrap()
    });
    assert!(short * 8 < 3000 && long > 500 * short, "{short} and {long} ns");
}

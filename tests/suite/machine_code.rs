//! Optimisations that change no result show in the code that they leave.

use libtest_mimic::Trial;

use crate::support::*;

const AVX2: &str = "--arch x86-64-v3";
const GPU: &str = "--target cuda --large-launches";

/// Each tile is scanned by a collective, and a run of four cells goes to each item.
const TILED: &str = "
    @workgroup(64)
    kernel k(out: f32[n], @const x: f32[n]) over groups(1) {
        for tile in 0..n step 256 {
            let first = tile + 4 * @index(local);
            var own = 0.0;
            for k in 0..4 { if first + k < n { own += x[first + k]; } }
            let before = group_scan(own, 0.0, |a, b| a + b);
            for k in 0..4 { if first + k < n { out[first + k] = before; } }
        }
    }";

pub fn trials() -> Vec<Trial> {
    scratch_trials!("machine_code":
        only_a_plain_output_is_streamed,
        collectives_in_a_loop_stay_in_registers,
        a_transposition_keeps_to_halves,
        a_counter_with_a_long_step_gets_wide_accesses,
        a_check_that_one_item_fails_stays,
        tall_groups_prefetch,
        a_round_has_only_its_own_barriers,
        a_flat_index_is_divided_in_vectors,
        a_tile_that_each_round_refills_stays_in_registers,
        shuffles_stay_in_registers_in_a_large_group,
        a_window_needs_no_masks,
        a_sum_across_barriers_is_not_redone,
        only_tests_of_alignment_leave_a_loop,
        a_failure_looks_as_if_it_returns,
        no_short_negation_reaches_the_assembler,
        a_loop_gets_registers_and_one_test_of_alignment,
        only_long_rows_that_are_reread_keep_their_threads,
        a_start_that_comes_from_data_gets_a_fast_path,
        a_collective_beside_a_wait_stays_in_registers,
        only_bursts_with_much_work_are_prefetched,
        a_loop_of_shuffles_has_a_fast_round,
        a_warp_takes_its_branch_without_votes,
        a_small_launch_divides_on_the_host,
        a_group_that_waits_leaves_room_for_others,
        a_library_call_has_only_its_own_target,
        a_short_sum_takes_four_rounds_at_once,
    )
}

/// The assembly, and the remarks.
fn compiled(scratch: &Scratch, source: &str, flags: &str) -> (String, String) {
    scratch.write("k.k", source);
    let line = format!("kcc k.k -o k.s --remarks --message-format short {flags}");
    let remarks = scratch.run(&line).succeeds().stderr;
    (scratch.text("k.s"), remarks)
}

/// The IR that lowering takes.
fn transformed(scratch: &Scratch, source: &str, flags: &str) -> String {
    scratch.write("k.k", source);
    scratch.run(&format!("kcc k.k -o k.ir {flags}")).succeeds();
    scratch.text("k.ir")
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

fn a_counter_with_a_long_step_gets_wide_accesses(scratch: &Scratch) {
    let code = compiled(scratch, TILED, GPU).0;
    assert!(code.contains("ld.global.nc.v4") && code.contains("st.global.v4"), "{code}");
}

fn a_check_that_one_item_fails_stays(scratch: &Scratch) {
    for (guard, stays) in [("l & 4 != 0", false), ("l & 4 != 0 || l == 3", true)] {
        let source = format!(
            "@workgroup(64) kernel k(out: i64[64]) over groups(1) {{
                let l = @index(local);
                if {guard} {{ out[l] = out[(l & -4) - 1]; }}
            }}"
        );
        assert_eq!(compiled(scratch, &source, GPU).0.contains("kcc$fail"), stays, "{guard}");
    }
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

fn a_start_that_comes_from_data_gets_a_fast_path(scratch: &Scratch) {
    let source = "@workgroup(64)
        kernel k(out: f32[n], @const x: f32[n], @const starts: i32[m]) over groups(m) {
            let first = i64(starts[@index(group)]) + 4 * @index(local);
            for k in 0..4 { if first + k < n { out[first + k] = 2.0 * x[first + k]; } }
        }";
    assert_eq!(compiled(scratch, source, AVX2).1, "");
    assert!(compiled(scratch, source, GPU).0.contains("ld.global.nc.v4"));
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

fn no_short_negation_reaches_the_assembler(scratch: &Scratch) {
    let source = "kernel k(out: i16[3, n], @const x: i16[n], y: i16) over (n) {
        let i = @index(global);
        (out[0, i], out[1, i], out[2, i]) = (-x[i], abs(x[i]), y - x[i]);
    }";
    let code = compiled(scratch, source, GPU).0;
    assert!(code.contains("mul.lo.s16") && code.contains("mad.lo.s16"), "{code}");
    assert!(["neg.s16", "abs.s16", "sub.s16"].iter().all(|name| !code.contains(name)), "{code}");
}

fn a_loop_gets_registers_and_one_test_of_alignment(scratch: &Scratch) {
    let source = "kernel k(out: f64[n], @const x: f64[m, 2]) over (n) {
        var sum = f64(@index(global));
        for j in 0..m { sum = sum * x[j, 0] + x[j, 1]; }
        out[@index(global)] = sum;
    }";
    let both_variants = compiled(scratch, source, "--target cuda").0;
    assert_eq!(both_variants.matches(".minnctapersm 4").count(), 1, "{both_variants}");
    let code = transformed(scratch, source, GPU);
    assert!(code.find("Misalignment(Buffer(1))").unwrap() < code.find("For ").unwrap(), "{code}");
}

fn only_long_rows_that_are_reread_keep_their_threads(scratch: &Scratch) {
    for (width, second, is_kept) in [(5000, "x", true), (200, "x", false), (5000, "y", false)] {
        let source = format!(
            "@workgroup(128) kernel k(y: f32[9000, {width}], @const x: f32[9000, {width}])
                over groups(9000) {{
                var sum = 0.0;
                forall j in 0..{width} {{ sum += x[@index(group), j]; }}
                sum = group_sum(sum);
                forall j in 0..{width} {{ y[@index(group), j] = {second}[@index(group), j] / sum; }}
            }}"
        );
        let code = transformed(scratch, &source, "--target cuda");
        assert_eq!(code.contains("Dispatch k 9000, true"), is_kept, "{code}");
    }
}

fn a_failure_looks_as_if_it_returns(scratch: &Scratch) {
    let source = "kernel k(a: i64[n]) over (1) { a[a[0]] = 1; }";
    let code = compiled(scratch, source, GPU).0;
    let failure = code.split(".entry").next().unwrap();
    assert!(failure.contains("nanosleep") && failure.contains("ret;"), "{code}");
    assert!(!code.contains(".noreturn") && code.contains("exit;"), "{code}");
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

/// Without its barrier, the inner loop has two versioned runs. The first's test is the user's too.
fn only_tests_of_alignment_leave_a_loop(scratch: &Scratch) {
    let source = "@workgroup(32)
        kernel k(out: f32[n], @const at: u32[w], @const x: f32[n], @const y: f32[q], m: i64)
            over groups(w) {
            let (l, start) = (@index(local), i64(at[@index(group)]));
            var sum = 0.0;
            for t in 0..w { for _ in 0..m {
                if t * 32 + l < n { sum = sum * 2.0 + x[t * 32 + l]; }
                if t * 32 + 32 <= n { sum += 1000.0; }
                if start + 32 <= n { @synchronize; }
                if t * 32 + l < q { sum = sum * 3.0 + y[t * 32 + l]; }
            } }
            if start + l < n { out[start + l] = sum; } else {
                for j in 0..m { sum = sin(sum) + exp(sum) + x[j]; }
                @assert(sum != 7.0);
            }
        }";
    let code = transformed(scratch, source, GPU);
    assert!(code.contains("1000.0") && !code.contains("If false"), "{code}");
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

fn a_round_has_only_its_own_barriers(scratch: &Scratch) {
    let source = "@workgroup(1024) kernel k(a: f32[n, 1024]) over groups(1) {
        @localmem t: f32[1024];
        let l = @index(local);
        var own = 0.0;
        for row in 0..n {
            t[l] = own + a[row, l];
            @synchronize;
            own = t[1023 - l];
            @synchronize;
        }
        if n > 0 { a[0, l] = own; }
    }";
    let code = compiled(scratch, source, "--target cuda").0;
    let entries = code.matches(".entry").count();
    assert!(code.matches("bar.").count() <= 2 * entries, "{code}");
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

fn a_warp_takes_its_branch_without_votes(scratch: &Scratch) {
    let source = "@workgroup(256) kernel k(m: i64, a: f32[m * 256], rounds: i64) over groups(m) {
        var own = a[@index(global)];
        for _ in @index(subgroup)..rounds { own += shuffle_xor(own, 1); }
        a[@index(global)] = own;
    }";
    let code = compiled(scratch, source, "--target cuda").0;
    assert!(code.contains("shfl") && !code.contains("vote"), "{code}");
}

fn a_small_launch_divides_on_the_host(scratch: &Scratch) {
    let source = "kernel k(a: f32[d, h, w]) over (d, h, w) {
        let (z, y, x) = @index(global);
        a[z, y, x] += 1.0;
    }";
    let code = compiled(scratch, source, "--target cuda").0;
    let divides = |name| {
        code.split(".entry ").find(|entry| entry.starts_with(name)).unwrap().contains("div.")
    };
    assert_eq!([divides("k("), divides("_k$")], [true, false], "{code}");
}

fn a_group_that_waits_leaves_room_for_others(scratch: &Scratch) {
    for (held, is_capped) in [(2, true), (64, false)] {
        let source = format!(
            "@workgroup(256) kernel k(a: f32[{held}, n], ready: u32[1]) over (n) {{
                @private own: f32[{held}];
                for j in 0..{held} {{ own[j] = a[j, @index(global)]; }}
                while atomic_load(ready[0]) == 0 {{}}
                for j in 0..{held} {{ a[{held} - 1 - j, @index(global)] = own[j]; }}
            }}"
        );
        let code = compiled(scratch, &source, GPU).0;
        assert_eq!(code.contains(".minnctapersm"), is_capped, "{code}");
    }
}

fn a_library_call_has_only_its_own_target(scratch: &Scratch) {
    let source = "use std.algorithm; export k = sort::<u32>;";
    for (flags, is_gpu) in [(AVX2, false), (GPU, true)] {
        let code = transformed(scratch, source, &format!("{flags} -O0"));
        assert_eq!([code.contains("_sweep"), code.contains("_deal_out")], [is_gpu, !is_gpu]);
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

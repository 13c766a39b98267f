//! The optimisations for a GPU alone.

use super::*;

pub fn trials() -> Vec<Trial> {
    scratch_trials!("machine_code::gpu":
        a_counter_with_a_long_step_gets_wide_accesses,
        a_check_that_one_item_fails_stays,
        no_short_negation_reaches_the_assembler,
        a_loop_gets_registers_and_one_test_of_alignment,
        only_long_rows_that_are_reread_keep_their_threads,
        a_failure_looks_as_if_it_returns,
        only_tests_of_alignment_leave_a_loop,
        a_round_has_only_its_own_barriers,
        a_warp_takes_its_branch_without_votes,
        a_small_launch_divides_on_the_host,
        a_group_that_waits_leaves_room_for_others,
        only_a_small_launch_takes_strides_together,
        a_loop_of_gathers_gets_registers,
        the_library_scans_with_wide_accesses,
        constant_sizes_keep_the_fast_path,
        only_a_huge_kernel_is_left_to_the_driver,
    )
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

fn only_a_small_launch_takes_strides_together(scratch: &Scratch) {
    let source = "@workgroup(64) kernel k(out: f32[64], @const x: f32[n]) over groups(1) {
        var sum = 0.0;
        forall j in 0..n { sum += x[j]; }
        out[@index(local)] = group_sum(sum);
    }";
    for (flags, is_merged) in [("--target cuda", true), (GPU, false)] {
        let code = transformed(scratch, source, flags);
        assert_eq!(code.contains(", 1024"), is_merged, "{code}");
    }
}

fn a_loop_of_gathers_gets_registers(scratch: &Scratch) {
    for (index, is_given) in [("at[j]", true), ("j", false)] {
        let source = format!(
            "kernel k(out: f32[n], @const x: f32[m], @const at: i32[m]) over (n) {{
                var sum = 0.0;
                for j in 0..at[@index(global)] {{ sum += x[{index}]; }}
                out[@index(global)] = sum;
            }}"
        );
        let code = compiled(scratch, &source, GPU).0;
        assert_eq!(code.contains(".minnctapersm"), is_given, "{code}");
    }
}

fn the_library_scans_with_wide_accesses(scratch: &Scratch) {
    let source = "use std.algorithm; pipeline k(out: f32[1 << 20], @const x: f32[1 << 20]) {
        inclusive_scan(out, x, 0.0, |a, b| a + b);
    }";
    let code = compiled(scratch, source, GPU).0;
    assert!(code.contains("ld.global.nc.v4") && code.contains("st.global.v4"), "{code}");
}

fn constant_sizes_keep_the_fast_path(scratch: &Scratch) {
    for body in [
        "y[i, j] = x[i, j];",
        "y[i, j] = x[max(i - 1, 0), j] + x[min(i + 1, 999), j];",
        "y[i, j] = x[(i + 999) % 1000, j] + x[(i + 1) % 1000, j];",
        "if i > 0 && i < 999 { y[i, j] = x[i - 1, j]; }",
    ] {
        let source = format!(
            "kernel k(y: f32[1000, 1004], @const x: f32[1000, 1004]) over (1000, 1004) {{
                let (i, j) = @index(global);
                {body}
            }}"
        );
        let code = compiled(scratch, &source, GPU).0;
        assert!(code.contains("st.global.v4"), "{code}");
    }
}

fn only_a_huge_kernel_is_left_to_the_driver(scratch: &Scratch) {
    for (rows, is_huge) in [(200, false), (1000, true)] {
        let terms = String::from_iter((0..rows).map(|k| format!("x = x * x + a[{k}, i];")));
        let head = format!("kernel k(y: f32[n], @const a: f32[{rows}, n]) over (n)");
        scratch.write(
            "k.k",
            format!("{head} {{ let i = @index(global); var x = y[i]; {terms} y[i] = x; }}"),
        );
        scratch.run("kcc k.k --target cuda -o k.ll").succeeds();
        assert_eq!(scratch.text("k.ll").contains("optnone"), is_huge, "{rows} rows");
    }
}

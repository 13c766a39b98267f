//! Optimisations that change no result show in the code that they leave.

mod cpu;
mod gpu;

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
    let both = scratch_trials!("machine_code":
        a_start_that_comes_from_data_gets_a_fast_path,
        a_library_call_has_only_its_own_target,
        counters_stepped_by_hand_are_found,
        a_sum_in_an_array_is_stored_once,
        a_flat_column_is_checked_before_its_loop,
    );
    [both, cpu::trials(), gpu::trials()].into_iter().flatten().collect()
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

/// The greatest indentation of the lines that hold `text`.
fn deepest(code: &str, text: &str) -> usize {
    let lines = code.lines().filter(|line| line.contains(text));
    lines.map(|line| line.len() - line.trim_start().len()).max().unwrap()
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

fn a_library_call_has_only_its_own_target(scratch: &Scratch) {
    let source = "use std.algorithm; export k = sort::<u32>;";
    for (flags, is_gpu) in [(AVX2, false), (GPU, true)] {
        let code = transformed(scratch, source, &format!("{flags} -O0"));
        assert_eq!([code.contains("_sweep"), code.contains("_deal_out")], [is_gpu, !is_gpu]);
    }
}

fn counters_stepped_by_hand_are_found(scratch: &Scratch) {
    for (repeat, step) in [
        ("while j < n", "j += 4096;"),
        ("while j < n", "if sum > 9.0 { break; } j += 4096;"),
        ("for _ in 0..n / 4096", "j += 4096;"),
    ] {
        let source = format!(
            "kernel k(out: f32[4096], @const x: f32[n]) over (4096) {{
                var (j, sum) = (@index(global), 0.0);
                {repeat} {{ sum += x[j]; {step} }}
                out[@index(global)] = sum;
            }}"
        );
        let remarks = compiled(scratch, &source, AVX2).1;
        assert!(!remarks.contains("gather") && !remarks.contains("one item"), "{step}: {remarks}");
        assert!(!transformed(scratch, &source, GPU).contains("While"), "{repeat} {step}");
    }
}

fn a_sum_in_an_array_is_stored_once(scratch: &Scratch) {
    for (more, is_kept) in [("", true), ("out[at[j]] = 0.0;", false), ("@fence(device);", false)] {
        let source = format!(
            "kernel k(out: f32[n], @const x: f32[m], @const at: i32[m]) over (n) {{
                for j in 0..m {{ out[@index(global)] += x[at[j]]; {more} }}
            }}"
        );
        for flags in [AVX2, GPU] {
            let code = transformed(scratch, &source, flags);
            let is_outside = deepest(&code, "Store f32 out") < deepest(&code, "Load f32 x");
            assert_eq!(is_outside, is_kept, "{more} {flags}");
        }
    }
}

fn a_flat_column_is_checked_before_its_loop(scratch: &Scratch) {
    let source = "kernel k(out: f32[w], @const x: f32[n], h: i64) over (w) {
        var sum = 0.0;
        for row in 0..h { sum += x[row * w + @index(global)]; }
        out[@index(global)] = sum;
    }";
    for flags in [AVX2, GPU] {
        let code = transformed(scratch, source, flags);
        assert!(deepest(&code, "Check OutOfBounds") < deepest(&code, "Load f32 x"), "{flags}");
    }
}

//! Input that is large, deep, endless or cut short ends in a result or a located refusal, soon.

use std::fs;

use kcc::frontend::syntax::{CHAIN_LIMIT, NESTING_LIMIT};
use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    let accepted = within_the_limits().into_iter().map(|(name, source)| {
        trial(format!("limits::{name}_compiles"), move |scratch| {
            capped(scratch, &source, "k.k -o k.o --arch native").succeeds();
            capped(scratch, &source, "k.k -o k.ptx").succeeds();
        })
    });
    let refused = past_the_limits().into_iter().map(|(name, code, source)| {
        trial(format!("limits::{name}_is_refused"), move |scratch| {
            let done =
                capped(scratch, &source, "check k.k").exits(1).says(&format!("error[{code}]"));
            assert!(
                done.stderr.starts_with("k.k:") && done.stderr.len() < 10_000,
                "{}",
                done.stderr
            );
        })
    });
    let others = scratch_trials!("limits": modules_may_use_each_other, a_longer_chain_of_modules_is_refused, an_endless_file_is_refused, a_flood_of_errors_is_cut_short);
    accepted.chain(refused).chain(others).collect()
}

/// Runs kcc on `k.k` with 2 GiB of data and 10 s of processor time. An unoptimised kcc is over
/// ten times slower, and gets ten times as long.
fn capped(scratch: &Scratch, source: &str, arguments: &str) -> Done {
    scratch.write("k.k", source);
    let seconds = if cfg!(debug_assertions) { 100 } else { 10 };
    let caps = format!("ulimit -d {}; ulimit -t {seconds}", 2 << 20);
    let script = format!("{caps}; exec \"$KCC\" {arguments} --message-format short");
    Done::of(scratch.command("sh").args(["-c", &script]))
}

fn kernel(body: &str) -> String {
    format!(
        "kernel k(y: i64[n]) over (n) {{ let i = @index(global); var x = y[i]; {body} y[i] = x; }}\n"
    )
}

fn numbered(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn kernels(count: usize, body: &str) -> String {
    numbered(count, |k| kernel(body).replace(" k(", &format!(" k{k}(")))
}

fn doubling_structs(levels: usize) -> String {
    let level = |k| format!("struct S{} {{ a: S{k}, b: S{k} }}\n", k + 1);
    format!("struct S0 {{ a: u8 }}\n{}", numbered(levels, level))
}

fn parentheses(depth: usize) -> String {
    kernel(&format!("x = {}x{};", "(i ^ ".repeat(depth), ")".repeat(depth)))
}

fn branches(depth: usize) -> String {
    kernel(&(numbered(depth, |k| format!("if x != {k} {{ x += i; ")) + &"}".repeat(depth)))
}

fn operators(count: usize) -> String {
    kernel(&format!("x = x{};", " * x + i".repeat(count / 2)))
}

fn else_ifs(count: usize) -> String {
    kernel(&(numbered(count, |k| format!("if x == {k} {{ x = i; }} else ")) + "{ x = 0; }"))
}

/// Functions of which each calls the one before, as `body` says with `F`.
fn calls(depth: usize, body: &str) -> String {
    let level = |k| {
        format!(
            "fn f{}(x: i64) -> i64 {{ return {}; }}\n",
            k + 1,
            body.replace('F', &format!("f{k}"))
        )
    };
    let start = "fn f0(x: i64) -> i64 { return x * x + 1; }\n";
    format!("{start}{}{}", numbered(depth, level), kernel(&format!("x = f{depth}(x);")))
}

fn barriers(count: usize) -> String {
    let round =
        |k| format!("tile[{0}, l] = x; @synchronize; x += tile[{0}, (l + {k}) % 64];\n", k % 2);
    let start = "@localmem tile: i64[2, 64] = 0; let l = @index(local);";
    format!("@workgroup(64) {}", kernel(&format!("{start}{}", numbered(count, round))))
}

fn launches(count: usize) -> String {
    format!("{}pipeline p(y: i64[n]) {{ {} }}", kernel("x = x * x + i;"), "k(y); ".repeat(count))
}

/// Straight code with as many addresses.
fn rows(count: usize) -> String {
    let terms = numbered(count, |k| format!("x = x * x + a[{k}, i];\n"));
    let head = format!("kernel k(y: f32[n], @const a: f32[{count}, n]) over (n)");
    format!("{head} {{ let i = @index(global); var x = y[i]; {terms} y[i] = x; }}")
}

fn within_the_limits() -> Vec<(&'static str, String)> {
    vec![
        ("deep_parentheses", parentheses(NESTING_LIMIT - 2)),
        ("deep_branches", branches(NESTING_LIMIT - 2)),
        ("a_long_expression", operators(CHAIN_LIMIT - 8)),
        ("a_long_else_if", else_ifs(300)),
        ("a_deep_call", calls(50, "F(x) ^ x")),
        ("many_barriers", barriers(100)),
        ("many_launches", launches(100)),
        ("many_kernels", kernels(100, "x += i;")),
        ("many_rows", rows(1500)),
        ("a_long_kernel", kernel(&numbered(2000, |k| format!("x = x * x + {k};\n")))),
    ]
}

/// Each has a name, the code of its error, and its source.
fn past_the_limits() -> Vec<(&'static str, &'static str, String)> {
    let using = |items: &str| format!("{items}\n{}", kernel("x = C;"));
    let constants = numbered(100_000, |k| format!("const C{k} = C{} + 1;\n", k + 1));
    let doubled = numbered(60, |k| format!("const C{} = C{k} + C{k};\n", k + 1));
    let arrays = numbered(3000, |k| format!("a{k}: f32[n], "));
    let copies = format!("var s: S9; {}", "{ let _t = (s, s); } ".repeat(1000));
    let exports = kernels(12, &copies);
    let pipelines =
        numbered(60, |k| format!("pipeline p{}(y: i64[n]) {{ p{k}(y); p{k}(y); }}\n", k + 1));
    vec![
        ("deeper_parentheses", "E0109", parentheses(100_000)),
        ("too_many_tokens", "E0408", parentheses(1_000_000)),
        ("deeper_branches", "E0109", branches(100_000)),
        ("a_longer_expression", "E0109", operators(1_000_000)),
        ("a_longer_else_if", "E0109", else_ifs(100_000)),
        ("a_run_of_signs", "E0109", kernel(&format!("x = {}x;", "- ".repeat(1_000_000)))),
        ("a_deeper_call", "E0408", calls(100_000, "F(x) ^ x")),
        ("a_function_that_doubles", "E0408", calls(60, "F(F(x))")),
        (
            "a_pipeline_that_doubles",
            "E0408",
            format!("{}pipeline p0(y: i64[n]) {{ k(y); }}\n{pipelines}", kernel("")),
        ),
        (
            "a_struct_that_doubles",
            "E0408",
            doubling_structs(60) + &kernel("var s: S60;"),
        ),
        (
            "a_tuple_that_doubles",
            "E0408",
            kernel(&format!("let t = 1; {}", "let t = (t, t); ".repeat(60))),
        ),
        (
            "an_endless_constant",
            "E0408",
            using("fn f() -> i64 { while true { } return 1; }\nconst C = f();"),
        ),
        ("a_constant_of_itself", "E0407", using("const C = D; const D = C;")),
        (
            "a_deep_constant",
            "E0408",
            using(&format!("const C = C0;\n{constants}const C100000 = 0;")),
        ),
        (
            "an_endless_allocation",
            "E0408",
            using("fn f() -> i64 { while true { var t: u8[1 << 24]; } }\nconst C = f();"),
        ),
        (
            "a_literal_that_doubles",
            "E0408",
            using(&format!("const C0 = 1.5;\n{doubled}const C = i64(C60);")),
        ),
        (
            "many_overlapping_arguments",
            "E0408",
            format!(
                "kernel k({arrays}) over (1) {{}}\npipeline p(a: f32[n]) {{ k({}); }}",
                "a, ".repeat(3000)
            ),
        ),
        ("a_longer_number", "E0104", kernel(&format!("x = {};", "1".repeat(3000)))),
        ("many_early_exits", "E0408", using(&format!("fn f(x: i64) -> i64 {{ {} return 0; }}\nconst C = 1;", numbered(12_000, |k| format!("if x == {k} {{ return x; }}\n"))))),
        ("many_large_exports", "E0408", doubling_structs(9) + &exports),
        ("ever_new_lambdas", "E0403", "pipeline p(y: i64[1], f: fn(i64) -> i64) { if y[0] > 0 { p(y, |x| f(x) + 1); } }\npipeline q(y: i64[1]) { p(y, |x| x); }".to_owned()),
        ("a_huge_constant", "E0303", using("const C = 1 << (1 << 40);")),
        ("a_huge_table", "E0408", using("const T: i64[1 << 40] = |i| i;\nconst C = T[0];")),
        ("a_huge_private_array", "E0604", kernel("@private own: i64[1 << 40]; x = own[x];")),
        (
            "endless_instances",
            "E0403",
            using("fn f<const N>() -> i64 { return f::<(N + 1)>(); }\nconst C = f::<0>();"),
        ),
    ]
}

fn modules_may_use_each_other(scratch: &Scratch) {
    let source = format!("use other; const A = 1;\n{}", kernel("x = B;"));
    scratch.write("other.k", "use k; const B = A + 1;");
    capped(scratch, &source, "check k.k").succeeds();
    scratch.write("other.k", "use other; const B = 2;");
    capped(scratch, &source, "check k.k").exits(1).says("other.k:1:5: error[E0205]");
}

fn a_longer_chain_of_modules_is_refused(scratch: &Scratch) {
    (0..300).for_each(|k| scratch.write(format!("m{k}.k"), format!("use m{};", k + 1)));
    capped(scratch, "use m0;", "check k.k").exits(1).says("error[E0408]");
}

fn a_flood_of_errors_is_cut_short(scratch: &Scratch) {
    let barriers = numbered(5000, |k| format!("if x > {k} {{ x += 1; @synchronize; }}\n"));
    let done = capped(scratch, &format!("@workgroup(64) {}", kernel(&barriers)), "check k.k");
    assert_eq!(done.exits(1).stderr.lines().count(), 200);
}

fn an_endless_file_is_refused(scratch: &Scratch) {
    fs::File::create(scratch.path("huge.k")).unwrap().set_len(1 << 36).unwrap();
    capped(scratch, "", "check huge.k").exits(1).says("at most 16 MiB");
}

//! Exit statuses, messages, and what a compile does to files.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};

use libtest_mimic::Trial;

use crate::support::*;

const EVERY_OUTPUT: [&str; 10] = ["o", "a", "so", "h", "rs", "py", "ir", "mlir", "ll", "s"];

pub fn trials() -> Vec<Trial> {
    scratch_trials!("cli":
        mistakes_exit_1_and_keep_the_output,
        bad_command_lines_exit_2,
        options_of_another_target_are_ignored,
        other_encodings_are_named,
        check_reports_every_file,
        json_messages_are_an_object_a_line,
        one_unwritable_output_keeps_the_others,
        a_read_only_folder_keeps_the_outputs,
        a_full_disk_keeps_the_outputs,
        a_failing_linker_keeps_the_outputs,
        an_input_is_never_an_output,
        outputs_go_through_links_and_obey_the_umask,
        bytes_depend_on_neither_folder_nor_line_endings,
        any_stem_gives_c_names,
        odd_stems_can_be_imported,
        a_taken_c_name_is_refused,
        any_parameters_reach_a_gpu_or_are_refused,
        modules_are_found_and_listed_for_make,
        a_pipeline_without_an_entry_is_warned_of,
        a_cuda_library_links_without_the_driver,
        explain_prints_a_page,
        an_interrupt_leaves_whole_outputs,
        an_internal_error_exits_70,
        tabs_and_line_endings_change_no_place,
        users_text_stays_text,
        a_driver_that_fails_is_a_status,
        a_missing_driver_is_named,
    )
}

fn mistakes_exit_1_and_keep_the_output(scratch: &Scratch) {
    scratch.write("out.o", "precious");
    for statement in
        ["y[0] = ;", "y[0] = true;", "x[0] = 1.0;", "if @index(local) == 0 { @synchronize; }"]
    {
        let head = "@workgroup(32) kernel k(y: f32[n], @const x: f32[n]) over (n) {";
        scratch.write("k.k", format!("{head}\n{statement}\n}}"));
        scratch.run("kcc k.k -o out.o -o new.h --message-format short").exits(1).says("k.k:2:");
    }
    scratch.run("kcc absent.k -o out.o").exits(1).says("cannot read `absent.k`: No such file");
    scratch.run("kcc . -o out.o").exits(1).says("Is a directory");
    assert_eq!(scratch.text("out.o"), "precious");
    assert_eq!(entries(&scratch.path("")).len(), 2);
}

fn bad_command_lines_exit_2(scratch: &Scratch) {
    scratch.write("k.k", SAXPY);
    for (line, cause) in [
        ("kcc", "Usage"),
        ("kcc k.k", "-o <OUT>"),
        ("kcc -o k.o", "<FILE.k>"),
        ("kcc k.k -o k.exe", ".ptx .o .a .so"),
        ("kcc k.k -o k.o --unknown", "--unknown"),
        ("kcc k.k -o k.ptx --target cpu", "is for the GPU"),
        ("kcc k.k -o k.ptx --arch sm_60", "sm_75, sm_80"),
        ("kcc k.k -o k.o -D N", "-D N=128"),
        ("kcc k.k -o k.o --prefix 2d-", "a C name"),
        ("kcc k.k -o k.o --depfile ./k.o", "is also the output"),
        ("kcc check", "<FILE.k>"),
        ("kcc explain E9999", "E9999"),
    ] {
        scratch.run(line).exits(2).says(cause);
    }
    assert_eq!(entries(&scratch.path("")).len(), 1);
}

fn options_of_another_target_are_ignored(scratch: &Scratch) {
    scratch.write("k.k", SAXPY);
    for (output, idle) in
        [("k.o", "--arch sm_90 --private-to-local all"), ("k.ptx", "--arch native")]
    {
        scratch.run(&format!("kcc k.k -o {output}")).succeeds();
        let plain = scratch.read(output);
        scratch.run(&format!("kcc k.k -o {output} {idle}")).succeeds();
        assert!(scratch.read(output) == plain, "{idle} changed {output}");
    }
    scratch.run("kcc k.k -o k.ptx --arch sm_80 --arch sm_90 --arch native").succeeds();
    assert!(scratch.text("k.ptx").contains(".target sm_90"));
}

fn other_encodings_are_named(scratch: &Scratch) {
    let utf16 =
        format!("\u{feff}{SAXPY}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    scratch.write("wide.k", utf16);
    scratch.run("kcc check wide.k").exits(1).says("`wide.k` is not UTF-8").says("UTF-16");
    scratch.write("bare.k", Vec::from_iter(SAXPY.encode_utf16().flat_map(u16::to_le_bytes)));
    scratch.run("kcc check bare.k").exits(1).says("the byte 0x00").says("UTF-16");
    scratch.write("latin.k", b"\n// caf\xe9\n");
    scratch.write("root.k", "use latin;");
    scratch.run("kcc check root.k").exits(1).says("line 2 has the byte 0xe9");
}

fn check_reports_every_file(scratch: &Scratch) {
    scratch.write("good.k", SAXPY);
    scratch.write("bad.k", "kernel");
    let done = scratch.run("kcc check bad.k absent.k good.k --message-format short");
    done.exits(1).says("bad.k:1:").says("absent.k");
    assert_eq!(scratch.run("kcc check good.k").succeeds().stderr, "");
}

fn json_messages_are_an_object_a_line(scratch: &Scratch) {
    scratch.write("bad.k", "\nkernel");
    let done = scratch.run("kcc check bad.k absent.k --message-format json").exits(1);
    let lines = done.stderr.lines().map(|line| serde_json::from_str(line).unwrap());
    let messages: Vec<serde_json::Value> = lines.collect();
    assert_eq!((&messages[0]["line"], &messages[1]["code"]), (&2.into(), &"E0801".into()));
    assert_eq!(done.stdout, "");
}

fn one_unwritable_output_keeps_the_others(scratch: &Scratch) {
    scratch.write("k.k", SAXPY);
    scratch.write("k.h", "precious");
    fs::create_dir(scratch.path("folder.rs")).unwrap();
    for second in ["absent/k.rs", "folder.rs", "k.k/k.rs"] {
        let done = scratch.run(&format!("kcc k.k -o k.h -o {second}"));
        done.exits(1).says(&format!("cannot write `{second}`"));
    }
    assert_eq!(scratch.text("k.h"), "precious");
    assert_eq!(entries(&scratch.path("")).len(), 3);
}

fn a_read_only_folder_keeps_the_outputs(scratch: &Scratch) {
    scratch.write("k.k", SAXPY);
    scratch.write("locked/k.h", "precious");
    let set_mode =
        |mode| fs::set_permissions(scratch.path("locked"), PermissionsExt::from_mode(mode));
    set_mode(0o555).unwrap();
    let is_root = fs::create_dir(scratch.path("locked/trial")).is_ok();
    let as_user = if is_root { "setpriv --bounding-set -dac_override --inh-caps -all" } else { "" };
    let done = scratch.run(&format!("{as_user} {} k.k -o locked/k.h", *KCC));
    set_mode(0o755).unwrap();
    done.exits(1).says("cannot write `locked/k.h`: permission denied");
    assert_eq!(scratch.text("locked/k.h"), "precious");
}

fn a_full_disk_keeps_the_outputs(scratch: &Scratch) {
    scratch.write("k.k", SAXPY);
    scratch.write("k.h", "precious");
    // With a limit on file sizes, writes fail as they do on a full disk.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$KCC\" k.k -o k.h";
    Done::of(scratch.command("sh").args(["-c", script])).exits(1).says("cannot write `k.h`");
    assert_eq!(scratch.text("k.h"), "precious");
    assert_eq!(entries(&scratch.path("")).len(), 2);
}

fn a_failing_linker_keeps_the_outputs(scratch: &Scratch) {
    scratch.write("k.k", SAXPY);
    scratch.write("k.h", "precious");
    let mut command = scratch.command(&*KCC);
    command.args(["k.k", "-o", "k.h", "-o", "k.so"]).env("PATH", scratch.path(""));
    Done::of(&mut command).exits(1).says("cannot run `cc`");
    assert_eq!(scratch.text("k.h"), "precious");
}

fn an_input_is_never_an_output(scratch: &Scratch) {
    scratch.write("root.s", "use module;");
    scratch.write("module.k", SAXPY);
    symlink("module.k", scratch.path("link.h")).unwrap();
    for outputs in ["-o ./root.s", "-o link.h", "-o k.h --depfile module.k"] {
        scratch.run(&format!("kcc root.s {outputs}")).exits(2).says("is also the input");
    }
    assert_eq!(
        (scratch.text("root.s"), scratch.text("module.k")),
        ("use module;".into(), SAXPY.into())
    );
}

fn outputs_go_through_links_and_obey_the_umask(scratch: &Scratch) {
    scratch.write("k.k", SAXPY);
    symlink("real.h", scratch.path("link.h")).unwrap();
    let script = "umask 027; exec \"$KCC\" k.k -o link.h -o k.so";
    Done::of(scratch.command("sh").args(["-c", script])).succeeds();
    assert!(scratch.path("link.h").is_symlink());
    let mode = |name| fs::metadata(scratch.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("real.h"), mode("k.so")), (0o640, 0o750));
}

fn bytes_depend_on_neither_folder_nor_line_endings(scratch: &Scratch) {
    let odd = OsStr::from_bytes(b"a \"b\" %s $x/caf\xc3\xa9 \xff*");
    let (clean, odd) = (scratch.path("clean"), scratch.path(odd));
    scratch.write(clean.join("k.k"), SAXPY);
    scratch.write(odd.join("k.k"), format!("\u{feff}{}", SAXPY.trim_end().replace('\n', "\r\n")));
    for (target, extensions) in [("cpu", &EVERY_OUTPUT[..]), ("cuda", &["ptx", "so", "mlir"])] {
        let names: Vec<_> = extensions.iter().map(|extension| format!("k.{extension}")).collect();
        let (mut inside, mut outside) = (scratch.command(&*KCC), scratch.command(&*KCC));
        inside.current_dir(&clean).args(["k.k", "--target", target]);
        outside.arg(odd.join("k.k")).args(["--target", target]);
        for name in &names {
            inside.args(["-o", name]);
            outside.arg("-o").arg(odd.join(name));
        }
        Done::of(&mut inside).succeeds();
        Done::of(&mut outside).succeeds();
        for name in names {
            let same = scratch.read(clean.join(&name)) == scratch.read(odd.join(&name));
            assert!(same, "{name} differs for {target}");
        }
    }
}

fn any_stem_gives_c_names(scratch: &Scratch) {
    for (file, symbol) in [("2d-blur.k", "_2d_blur_saxpy"), ("é \"%s\"\n.v2.k", "____s___v2_saxpy")]
    {
        scratch.write(file, SAXPY);
        Done::of(scratch.command(&*KCC).args([file, "-o", "k.h", "-o", "k.a"])).succeeds();
        scratch.write(
            "main.c",
            format!("#include \"k.h\"\nint main(void) {{ return {symbol}(0, 0, 0, 0); }}"),
        );
        scratch.run("cc -Wall -Werror main.c k.a -fopenmp -lm").succeeds();
        Done::of(&mut scratch.command(scratch.path("a.out"))).succeeds();
    }
}

fn odd_stems_can_be_imported(scratch: &Scratch) {
    for stem in ["2d-blur", "café", "ядро"] {
        scratch.write(format!("{stem}.k"), SAXPY);
        scratch.run(&format!("kcc {stem}.k -o {stem}.so -o {stem}.py")).succeeds();
        scratch.write("host.py", format!("print(__import__('{stem}').saxpy.__name__)"));
        assert_eq!(scratch.run("python3 host.py").succeeds().stdout, "saxpy\n");
    }
}

fn a_taken_c_name_is_refused(scratch: &Scratch) {
    scratch.write("static.k", SAXPY.replace("saxpy", "cast"));
    scratch.run("kcc static.k -o k.h").exits(1).says("`static_cast`");
    scratch.run("kcc static.k -o k.h --prefix my_").succeeds();

    // An export of such a name would be called in the system's place.
    let source = "pipeline p(y: f64[n], x: f32[n]) { var t: f32[n]; @print(\"{}\", n); k(y, x, t); k(y, t, x); }
        kernel k(y: f64[n], x: f32[n], @const t: f32[n]) over (n) {
            let i = @index(global);
            y[i] = fma(y[i], y[i], 1.0);
            x[i] = fma(x[i], t[n - 1 - i], 1.0);
        }";
    scratch.write("k.k", source);
    scratch.run("kcc k.k -o k.o --arch x86-64-v2").succeeds();
    let imports = scratch.run("nm --undefined-only --just-symbols k.o").succeeds().stdout;
    assert!(imports.contains("free"));
    for name in imports.lines().filter(|name| !name.starts_with('_')) {
        scratch.write("k.k", SAXPY.replace("saxpy", name));
        scratch.run("kcc k.k -o k.h --prefix=").exits(1).says("E0806");
    }
}

fn any_parameters_reach_a_gpu_or_are_refused(scratch: &Scratch) {
    let with_structs = |count: usize| {
        let fields: String = (0..1000).map(|at| format!("f{at}: f64, ")).collect();
        let params: String = (0..count).map(|at| format!(", _p{at}: P")).collect();
        let kernel = format!("kernel A7(y: f64[1]{params}) over (1) {{ y[0] = 1.0; }}");
        scratch.write("k.k", format!("struct P {{ {fields} }} {kernel}"));
        scratch.run("kcc k.k -o k.ptx")
    };
    for (count, version) in [(0, ".version 8.0"), (4, ".version 8.1")] {
        with_structs(count).succeeds();
        assert!(scratch.text("k.ptx").contains(version));
        if works("ptxas", &["--version"]) {
            scratch.run("ptxas -arch sm_75 k.ptx").succeeds();
        }
    }
    with_structs(5).exits(1).says("E0607").says("40008 bytes");
    scratch.run("kcc k.k -o k.o").succeeds();
}

fn modules_are_found_and_listed_for_make(scratch: &Scratch) {
    scratch
        .write("src/k.k", "use near; use deep.far; kernel k(y: i64[1]) over (1) { y[0] = A + B; }");
    scratch.write("src/near.k", "const A = 1;");
    scratch.write("my $lib #1/deep/far.k", "use near; const B = A;");
    scratch.run("kcc check src/k.k").exits(1).says("src/deep/far.k");
    let args = ["src/k.k", "-o", "k.h", "-o", "k.rs", "--depfile", "k.d", "-I", "my $lib #1"];
    Done::of(scratch.command(&*KCC).args(args)).succeeds();
    let far = r"my\ $$lib\ \#1/deep/far.k";
    let rules = format!("k.h k.rs: src/k.k src/near.k {far}\n\nsrc/near.k:\n\n{far}:\n");
    assert_eq!(scratch.text("k.d"), rules);

    scratch.write("Makefile", "k.h:\n\ttrue\ninclude k.d\n");
    scratch.run("make -q").succeeds();
    Done::of(scratch.command("make").args(["-q", "-W", "my $lib #1/deep/far.k"])).exits(1);

    scratch.write("a;b/deep/far.k", "const B = 1;");
    scratch.run("kcc src/k.k -o k.h --depfile k.d -I a;b").exits(1).says("Make cannot read");
}

fn a_pipeline_without_an_entry_is_warned_of(scratch: &Scratch) {
    let repeat =
        "pipeline repeat(y: f32[n], @const x: f32[n]) { for _ in 0..n { saxpy(y, x, 2.0); } }";
    scratch.write("k.k", format!("{SAXPY}{repeat}"));
    let done = scratch.run("kcc k.k -o k.ptx --message-format short").succeeds();
    assert_eq!(done.says("warning[E0807]: `repeat` has no entry").stderr.lines().count(), 1);
    assert_eq!(scratch.run("kcc k.k -o k.ptx -o k.o").succeeds().stderr, "");
}

fn a_cuda_library_links_without_the_driver(scratch: &Scratch) {
    scratch.write("k.k", SAXPY);
    scratch.run("kcc k.k --target cuda -o k.so").succeeds();
    let dynamic = scratch.run("readelf -d k.so").succeeds().stdout;
    assert!(dynamic.contains("[libcuda.so.1]") && dynamic.contains("NODELETE"), "{dynamic}");
}

fn explain_prints_a_page(scratch: &Scratch) {
    assert!(scratch.run("kcc explain E0802").succeeds().stdout.contains("UTF-16"));
}

fn an_interrupt_leaves_whole_outputs(scratch: &Scratch) {
    scratch.write("k.k", SAXPY);
    scratch.run("kcc k.k -o k.o").succeeds();
    let whole = scratch.read("k.o");
    for seconds in ["0.005", "0.02", "0.05", "0.1", "0.2"] {
        scratch.write("k.o", "precious");
        scratch.run(&format!("timeout -s INT {seconds} {} k.k -o k.o", *KCC));
        assert!([&whole[..], b"precious"].contains(&&scratch.read("k.o")[..]), "after {seconds} s");
    }
    // This limit sends its signal in the middle of the write.
    scratch.write("k.o", "precious");
    let script = "ulimit -c 0; ulimit -f 1; exec \"$KCC\" k.k -o k.o";
    assert_eq!(Done::of(scratch.command("sh").args(["-c", script])).status, None);
    assert_eq!(scratch.text("k.o"), "precious");
}

fn an_internal_error_exits_70(scratch: &Scratch) {
    scratch.write("k.k", SAXPY);
    let script = format!("ulimit -v {}; exec \"$KCC\" k.k -o k.o", kcc::driver::STACK_BYTES >> 10);
    let done = Done::of(scratch.command("sh").args(["-c", &script])).exits(70);
    done.says("internal error while reserving").says("this is a bug in kcc");
    assert_eq!(entries(&scratch.path("")).len(), 1);
}

fn tabs_and_line_endings_change_no_place(scratch: &Scratch) {
    let source = "kernel k(y: f32[n]) over (n) {\n\t/* é */ y[0] = absent;\n}";
    for saved in [source.to_owned(), format!("\u{feff}{}", source.replace('\n', "\r\n"))] {
        scratch.write("k.k", saved);
        scratch.run("kcc check k.k --message-format short").exits(1).says("k.k:2:17: error");
    }
}

fn users_text_stays_text(scratch: &Scratch) {
    const TEXT: &str = r#"%s%n */ /* "q" \ $0 é"#;
    let file = format!("{}\n.k", TEXT.replace('/', ""));
    let source = format!(
        "/// {TEXT}\nkernel k(n: i64) over (n) {{ @print({TEXT:?}); @assert(n < 0, {:?}); }}",
        format!("{TEXT}\n{TEXT}"),
    );
    scratch.write(&file, source);
    let kcc =
        |words: &str| Done::of(scratch.command(&*KCC).arg(&file).args(words.split(' '))).succeeds();
    kcc("--prefix p_ -g -o k.o -o k.h -o k.s -o k.rs -o k.py");
    scratch.write(
        "main.c",
        "#include <stdio.h>\n#include \"k.h\"\nint main(void) { p_k(1); puts(kcc_last_error()); }",
    );
    scratch.run("cc -Wall -Wextra -pedantic -Werror main.c k.o -fopenmp -lm").succeeds();
    let printed = Done::of(&mut scratch.command(scratch.path("a.out"))).succeeds().stdout;
    assert!(printed.starts_with(&format!("{TEXT}\n{file}:2:")), "{printed}");
    assert!(printed.ends_with(&format!("{TEXT}\n{TEXT}\n")), "{printed}");
    scratch
        .run("rustc --edition 2024 -D warnings --crate-type lib --emit metadata k.rs")
        .succeeds();
    scratch.run("python3 -W error -m py_compile k.py").succeeds();

    kcc("-g -o k.ptx");
    assert!(scratch.text("k.ptx").is_ascii());
    if works("ptxas", &["--version"]) {
        scratch.run("ptxas -arch sm_75 k.ptx").succeeds();
    }
}

fn a_missing_driver_is_named(scratch: &Scratch) {
    // SAFETY: the driver's initialisers are sound.
    if unsafe { libloading::Library::new("libcuda.so.1") }.is_ok() {
        return;
    }
    scratch.write("k.k", format!("{SAXPY}\n@test pipeline t() {{}}"));
    scratch.run("kcc test k.k --target cuda").exits(1).says("libcuda.so.1");
    scratch.run("kcc k.k --target cuda -o k.so -o k.py").succeeds();
    scratch.write("host.py", "import k");
    scratch.run("python3 host.py").exits(1).says("libcuda.so.1");
}

fn a_driver_that_fails_is_a_status(scratch: &Scratch) {
    scratch.write("k.k", SAXPY);
    scratch.run("kcc k.k --target cuda -o k.o -o k.h").succeeds();
    let needed = scratch.run("nm --undefined-only --format=just-symbols k.o").succeeds().stdout;
    let no_device = |name| format!("int {name}(void) {{ return 100; }}\n");
    scratch.write(
        "driver.c",
        needed.lines().filter(|name| name.starts_with("cu")).map(no_device).collect::<String>(),
    );
    let call = "float x[2]; int status = k_saxpy_cuda(x, x + 1, 2, 1, 0); puts(kcc_last_error()); return status;";
    scratch.write(
        "main.c",
        format!("#include <stdio.h>\n#include \"k.h\"\nint main(void) {{ {call} }}"),
    );
    scratch.run("cc main.c driver.c k.o").succeeds();
    let said = Done::of(&mut scratch.command(scratch.path("a.out"))).exits(7).stdout;
    assert!(said.contains("CUDA"), "{said}");
}

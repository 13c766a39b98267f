//! What `kcc info` says of sources and of compiled files.

use kcc::emit::description::{ReadError, read};
use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    scratch_trials!("description":
        has_every_field,
        sizes_read_as_written,
        every_output_carries_it,
        a_library_has_those_of_all_its_objects,
        the_table_names_the_facts,
        an_entry_takes_a_struct_by_value,
        format_1_stays_readable,
        other_files_are_refused_with_the_cause,
        no_truncation_or_damage_is_a_crash,
    )
}

fn info(scratch: &Scratch, arguments: &str) -> Value {
    serde_json::from_str(&scratch.run(&format!("kcc info --json {arguments}")).succeeds().stdout)
        .unwrap()
}

fn copy_samples(scratch: &Scratch) {
    scratch.copy(&project("tests/descriptions"), "");
}

fn sample_object(scratch: &Scratch) -> Vec<u8> {
    scratch.run("kcc sample.k --target cuda -o sample.o").succeeds();
    scratch.read("sample.o")
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

fn has_every_field(scratch: &Scratch) {
    copy_samples(scratch);
    let description = info(scratch, "sample.k --target cuda");
    let [saxpy, shapes, _, repeat] = &description["exports"].as_array().unwrap()[..] else {
        panic!("{description}")
    };
    let params = json!([
        {"name": "y", "kind": "array", "type": "f32", "shape": ["n"], "const": false, "used": true},
        {"name": "x", "kind": "array", "type": "f32", "shape": ["n"], "const": true, "used": true},
        {"name": "a", "kind": "scalar", "type": "f32", "used": true},
        {"name": "n", "kind": "extent", "type": "i64", "used": true},
    ]);
    let expected = json!({
        "name": "saxpy", "symbol": "sample_saxpy_cuda", "target": "sm_75", "launches": 1,
        "docs": "Adds `a * x` to `y`.", "params": params, "range": ["n"], "workgroup": null,
        "local_bytes": 0, "private_bytes": 0, "temporaries": [], "ptx": saxpy["ptx"],
    });
    assert_eq!((saxpy, &saxpy["ptx"]["entry"]), (&expected, &json!("saxpy")));

    assert_eq!(shapes["range"], json!(["rows - 2", "ceil_div(cols, 8) * 8"]));
    assert_eq!((&shapes["workgroup"], &shapes["local_bytes"]), (&json!([4, 8]), &json!(128)));
    assert_eq!(
        column(&shapes["params"], "used"),
        json!([true, false, false, false, true, true, true])
    );
    assert_eq!(
        shapes["params"][4],
        json!({"name": "p", "kind": "struct", "type": "Point", "used": true})
    );
    assert_eq!(description["structs"][0]["size"], 24);
    assert_eq!(column(&description["structs"][0]["fields"], "offset"), json!([0, 8, 16]));

    assert_eq!((&repeat["launches"], &repeat["temporaries"]), (&json!(2), &json!(["mirror"])));
    assert_eq!((&repeat["range"], &repeat["ptx"]), (&Value::Null, &Value::Null));
}

fn sizes_read_as_written(scratch: &Scratch) {
    let same =
        ["n - (k - 1)", "(n + 1) / 2", "n * (k % 3)", "max(n - 2, 0)", "ceil_div(n, k)", "7"];
    let changed = [
        ("n << 2", json!(["n * 4"])),
        ("n >> 1", json!(["n / 2"])),
        ("(k >> 1) + 9", json!(["0 - ceil_div(0 - k, 2) + 9"])),
        ("1 << k", Value::Null),
        ("i8(n)", Value::Null),
    ];
    for (size, expected) in same.map(|size| (size, json!([size]))).into_iter().chain(changed) {
        let signature = format!("y: u8[{size}], @const x: u8[n], k: i64");
        scratch.write(
            "k.k",
            format!("kernel f({signature}) over ({size}) {{ y[@index(global)] = x[k]; }}"),
        );
        let export = &info(scratch, "k.k")["exports"][0];
        assert_eq!(
            (&export["params"][0]["shape"], &export["range"]),
            (&expected, &expected),
            "{size}"
        );
    }
}

fn every_output_carries_it(scratch: &Scratch) {
    scratch.write("k.k", format!("/// Größe \"%s\" \\ \u{1f600}\n{SAXPY}"));
    for (target, files) in
        [("cpu", &["k.o", "k.a", "k.so"][..]), ("cuda", &["k.ptx", "k.o", "k.so"])]
    {
        scratch.run(&format!("kcc k.k --target {target} -o {}", files.join(" -o "))).succeeds();
        scratch.run("strip k.so").succeeds();
        let expected = info(scratch, &format!("k.k --target {target}"));
        files.iter().for_each(|file| assert_eq!(info(scratch, file), expected, "{file}"));
    }
    assert!(scratch.text("k.ptx").is_ascii());
}

fn a_library_has_those_of_all_its_objects(scratch: &Scratch) {
    scratch.copy(&project("tests/hosts/names"), "");
    scratch.run("kcc names.k -o names.o").succeeds();
    scratch.run("kcc other.k -o other.o").succeeds();
    scratch.run("cc -shared -Wl,--gc-sections names.o other.o -o both.so").succeeds();
    scratch.run("ar rc both.a names.o host.c other.o").succeeds();
    for file in ["both.so", "both.a"] {
        let both = info(scratch, file);
        assert_eq!(
            column(&both["exports"], "name"),
            json!(["match", "min", "isinstance", "pass", "shift"])
        );
        assert_eq!(column(&both["structs"], "name"), json!(["Error", "Point", "Error_2"]));
        assert_eq!(
            column(&both["exports"][4]["params"], "type"),
            json!(["Point", "Error_2", "i64"])
        );
    }
}

fn the_table_names_the_facts(scratch: &Scratch) {
    copy_samples(scratch);
    assert_eq!(scratch.run("kcc info format1.ptx").succeeds().stdout, scratch.text("format1.txt"));
}

fn format_1_stays_readable(scratch: &Scratch) {
    copy_samples(scratch);
    let names = column(&info(scratch, "format1.ptx")["exports"], "name");
    assert_eq!(names, json!(["saxpy", "shapes", "reverse", "repeat"]));
    let with_more =
        scratch.text("format1.ptx").replace("\"launches\":", "\"later\":[],\"launches\":");
    assert_eq!(read(with_more.as_bytes()), read(&scratch.read("format1.ptx")));
}

fn other_files_are_refused_with_the_cause(scratch: &Scratch) {
    copy_samples(scratch);
    let (ptx, object) = (scratch.text("format1.ptx"), sample_object(scratch));
    scratch.write("empty.c", "");
    scratch.run("cc -c empty.c").succeeds();
    scratch.write("newer.ptx", ptx.replace("\"format\":1,\"exports\"", "\"format\":2,\"things\""));
    scratch.write("cut.ptx", &ptx[..ptx.rfind("ret;").unwrap()]);
    scratch.write("cut.o", &object[..object.len() / 2]);
    for (file, cause) in [
        ("empty.c", "no description"),
        ("empty.o", "no description"),
        ("newer.ptx", "format 2"),
        ("cut.ptx", "truncated"),
        ("cut.o", "truncated"),
        ("absent.o", "No such file"),
    ] {
        scratch.run(&format!("kcc info {file}")).exits(1).says(file).says(cause);
    }
}

fn no_truncation_or_damage_is_a_crash(scratch: &Scratch) {
    copy_samples(scratch);
    let object = sample_object(scratch);
    for length in (4..object.len()).step_by(97) {
        assert!(matches!(read(&object[..length]), Err(ReadError::Damaged(_))), "{length} bytes");
    }
    let mut random = fastrand::Rng::with_seed(1);
    let refusals = (0..500).filter(|_| {
        let mut damaged = object.clone();
        (0..4).for_each(|_| damaged[random.usize(..object.len())] = random.u8(..));
        read(&damaged).is_err()
    });
    assert!(refusals.count() > 0);
}

fn an_entry_takes_a_struct_by_value(scratch: &Scratch) {
    scratch.copy(&project("tests/gpu"), "");
    scratch.run("kcc entries.k -o entries.ptx").succeeds();
    let ptx = scratch.text("entries.ptx");
    assert!(ptx.contains(".param .align 8 .b8 interior_param_1[16]"), "{ptx}");
}

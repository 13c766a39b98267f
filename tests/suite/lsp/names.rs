//! Hover, definitions, references, renaming and symbols.

use libtest_mimic::Trial;
use serde_json::json;

use super::editor::{Editor, each};
use crate::support::*;

pub fn trials() -> Vec<Trial> {
    scratch_trials!("lsp":
        hover_tells_type_shape_uniformity_and_docs,
        definitions_follow_scopes,
        definitions_lead_into_modules_and_the_library,
        references_and_renaming_reach_unopened_files,
        renaming_never_changes_the_meaning,
        symbols_list_items_and_fields,
    )
}

const STRUCTS: &str = "struct A { x: f32 }\nstruct B { x: f32, y: f32 }\n";

fn hover_tells_type_shape_uniformity_and_docs(scratch: &Scratch) {
    let mut editor = Editor::start(scratch);
    let text = "/// Halves it.
        fn half(v: f32) -> f32 { return v / 2.0; }
        @workgroup(32) kernel k(x: f32[n, 4]) over (n) {
            let item = @index(global);
            let first = @index(group) * 32;
            x[item, 0] = half(f32(first));
        }";
    for (marked, expected) in [
        ("x[$item", &["i64", "varying"][..]),
        ("f32($first", &["i64", "group-uniform"]),
        ("$x[item", &["f32[n, 4]"]),
        ("= @$index(global)", &["row-major position"]),
        ("= $half", &["fn half(v: f32) -> f32", "Halves it."]),
    ] {
        let hover = editor.ask("hover", &text.replace(&marked.replace('$', ""), marked));
        let said = hover["contents"]["value"].as_str().unwrap();
        assert!(expected.iter().all(|word| said.contains(word)), "{marked}: {said}");
    }
}

fn definitions_follow_scopes(scratch: &Scratch) {
    let mut editor = Editor::start(scratch);
    for (text, expected) in [
        ("fn f() { let a = 1; let a = $a; }", "let «a» = 1"),
        ("fn f() { let a = 1; let a = 2; g(a$); }", "let «a» = 2"),
        ("fn f(a: i64) { { let a = 1; } g($a); }", "f(«a»"),
        ("fn f(i: i64) { for i in 0..$i {} }", "f(«i»"),
        ("fn f(i: i64) { g(|i| $i); }", "|«i»|"),
        ("kernel k(x: f32[n], y: f32[n]) over ($n) {}", "x: f32[«n»]"),
        ("kernel k(x: f32[$n]) over (n) {} const n = 4;", "const «n»"),
        ("kernel k(x: f32[$n], n: i64) over (n) {}", "«n»: i64"),
        ("fn unused<T>(x: $T) {}", "<«T»>"),
        ("fn f(b: B) -> f32 { return b.$x; }", "B { «x»"),
        ("fn f() { let é = 1; let b = ; g(/* 😀 */ $é); }", "let «é»"),
    ] {
        let found = editor.ask("definition", &format!("{STRUCTS}{text}"));
        assert!(
            !found.is_null() && editor.show_location(&found).contains(expected),
            "{text}: {found}"
        );
    }
}

fn definitions_lead_into_modules_and_the_library(scratch: &Scratch) {
    scratch.write("filters/blur.k", "const RADIUS = 2;");
    let mut editor = Editor::start(scratch);
    let found = editor.ask("definition", "use filters.blur; const A = $RADIUS;");
    assert_eq!(editor.show_location(&found), "const «RADIUS» = 2;");
    assert_eq!(editor.ask("definition", "use filters.$blur;")["uri"], editor.uri("filters/blur.k"));

    let found = editor.ask("definition", "const A: f32 = $tanh(1.0);");
    assert!(editor.show_location(&found).starts_with("fn «tanh»"));
    // The copy can be opened, and leads on.
    let uri = found["uri"].as_str().unwrap();
    editor.write_uri(uri.into(), &editor.text(uri).replacen("fn tanh", "fn $tanh", 1));
    assert_eq!(editor.try_ask("definition", json!({})).unwrap(), found);
    assert!(editor.diagnostics(uri.strip_prefix("file://").unwrap()).is_empty());
    assert!(editor.try_ask("prepareRename", json!({})).is_err());
}

fn references_and_renaming_reach_unopened_files(scratch: &Scratch) {
    scratch.write("sizes.k", "const N = 4;");
    scratch.write("other.k", "use sizes; fn unused<T>(x: T[N]) { let N = 1; }");
    scratch.write("unrelated.k", "const N = 5;");
    let mut editor = Editor::start(scratch);
    let highlights = editor.ask("documentHighlight", "use sizes; const A = $N * N; // N");
    assert_eq!(highlights.as_array().unwrap().len(), 2);
    for (with_declaration, count) in [(true, 4), (false, 3)] {
        let context = json!({ "context": { "includeDeclaration": with_declaration } });
        assert_eq!(editor.try_ask("references", context).unwrap().as_array().unwrap().len(), count);
    }
    let range = editor.try_ask("prepareRename", json!({})).unwrap();
    assert!(editor.show(&editor.uri("main.k"), &range).contains("= «N» *"));

    let changes = &editor.try_ask("rename", json!({ "newName": "SIZE" })).unwrap()["changes"];
    let edited = |name| editor.edited(name, &changes[editor.uri(name)]);
    assert_eq!(changes.as_object().unwrap().len(), 3);
    assert_eq!(edited("main.k"), "use sizes; const A = SIZE * SIZE; // N");
    assert_eq!(edited("sizes.k"), "const SIZE = 4;");
    assert_eq!(edited("other.k"), "use sizes; fn unused<T>(x: T[SIZE]) { let N = 1; }");
    assert!(editor.try_ask("rename", json!({ "newName": "_N" })).is_err());
}

fn renaming_never_changes_the_meaning(scratch: &Scratch) {
    let mut editor = Editor::start(scratch);
    let mut rename = |text: &str, name: &str| {
        editor.write("main.k", &format!("{STRUCTS}{text}"));
        match editor.try_ask("rename", json!({ "newName": name })) {
            Ok(edit) => editor.edited("main.k", &edit["changes"][editor.uri("main.k")]),
            Err(refusal) => refusal.message,
        }
    };
    let renamed = rename("fn f(a: A, b: B) -> f32 { return a.x + b.$x; }", "z");
    assert!(renamed.contains("A { x: f32 }\nstruct B { z:") && renamed.contains("a.x + b.z"));
    for (text, name, refusal) in [
        ("fn f($a: i64) {}", "while", "is not a name"),
        ("fn f($a: i64) {}", "b c", "is not a name"),
        ("fn f($a: i64) { let b = 1; g(a); }", "b", "already in use"),
        ("fn f($a: i64) -> i64 { return min(a, 1); }", "min", "already in use"),
        ("fn f(b: B) -> f32 { return b.$x; }", "y", "already in use"),
        ("fn f(b: B) -> f32 { return b.$x; } fn g<T>(t: T) { t.x; }", "z", "which struct"),
        ("fn f($a: i64) { g(a +); }", "b", "syntax errors"),
    ] {
        let outcome = rename(text, name);
        assert!(outcome.contains(refusal), "{text}: {outcome}");
    }
}

fn symbols_list_items_and_fields(scratch: &Scratch) {
    scratch.write("other.k", "fn saxpy_twice() {} fn unrelated() {}");
    let mut editor = Editor::start(scratch);
    let symbols = editor.ask("documentSymbol", &format!("{STRUCTS}{SAXPY}"));
    assert_eq!(each(&symbols, "name"), ["A", "B", "saxpy"]);
    assert_eq!(each(&symbols[1]["children"], "name"), ["x", "y"]);
    let found = editor.request("workspace/symbol", json!({ "query": "SAX" })).unwrap();
    assert_eq!(each(&found, "name"), ["saxpy", "saxpy_twice"]);
}

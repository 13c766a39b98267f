//! Diagnostics as buffers and files change.

use libtest_mimic::Trial;
use serde_json::json;

use super::editor::Editor;
use crate::support::*;

pub fn trials() -> Vec<Trial> {
    scratch_trials!("lsp":
        an_error_has_its_causes_and_clears,
        edits_count_utf16_units,
        modules_come_from_buffers_before_files,
        options_apply,
        a_quick_fix_mends_the_error,
    )
}

fn an_error_has_its_causes_and_clears(scratch: &Scratch) {
    let mut editor = Editor::start(scratch);
    let name = "a folder/é.k";
    let text = "@workgroup(32) kernel k() over (32) {\r\n\
        let l = @index(local);\r\n\
        /* é😀 */ if l == 0 { @synchronize; }\r\n}";
    editor.write(name, text);
    let [error] = &editor.diagnostics(name)[..] else { panic!("expected one error") };
    assert_eq!(error["severity"], 1);
    assert!(editor.show(&editor.uri(name), &error["range"]).contains("{ «@synchronize"));
    let causes = error["relatedInformation"].as_array().unwrap().iter();
    let causes: Vec<_> = causes.map(|it| editor.show_location(&it["location"])).collect();
    assert!(causes.iter().any(|it| it.contains("«@index(local)»")), "{causes:?}");

    editor.write(name, &text.replace("local", "group"));
    assert!(editor.diagnostics(name).is_empty());
    editor.write(name, text);
    assert_eq!(editor.diagnostics(name).len(), 1);
    editor.close(name);
    assert!(editor.diagnostics(name).is_empty());
}

fn edits_count_utf16_units(scratch: &Scratch) {
    let mut editor = Editor::start(scratch);
    editor.write("main.k", "const A = 1;\r/* 😀 */ const 𝛂 = ;");
    let at = |character| json!({ "line": 1, "character": character });
    assert_eq!(editor.diagnostics("main.k")[0]["range"]["start"], at(20));
    let edit =
        |start, end, text| json!({ "range": { "start": at(start), "end": at(end) }, "text": text });
    let changes = [edit(20, 20, "A + ?"), edit(24, 25, "2")];
    let document = json!({ "uri": editor.uri("main.k"), "version": 99 });
    editor.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": changes }),
    );
    assert!(editor.diagnostics("main.k").is_empty());
}

fn modules_come_from_buffers_before_files(scratch: &Scratch) {
    let mut editor = Editor::start(scratch);
    editor.write("main.k", "use sizes;\nconst B = A;");
    assert!(editor.diagnostics("main.k")[0]["message"].as_str().unwrap().contains("sizes.k"));

    editor.write("sizes.k", "const A = 1;");
    assert!(editor.diagnostics("main.k").is_empty());
    editor.write("sizes.k", "const RENAMED = 1;");
    assert_eq!(editor.diagnostics("main.k").len(), 1);
    editor.write("sizes.k", "const A = 1 +;");
    assert_eq!(editor.diagnostics("sizes.k").len(), 1);

    scratch.write("sizes.k", "const A = 1;\nconst C = ;");
    editor.close("sizes.k");
    assert_eq!(editor.diagnostics("sizes.k")[0]["range"]["start"]["line"], 1);
    scratch.write("sizes.k", "const A = 1;");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert!(editor.diagnostics("sizes.k").is_empty());
}

fn options_apply(scratch: &Scratch) {
    scratch.write("lib/sizes.k", "const CELLS = 100000;");
    let text = "use sizes;
        @workgroup(1) kernel k(y: f32[1], i: i64) over (1) {
            @localmem t: f32[CELLS];
            t[i] = 1.0;
            y[0] = t[0];
        }";
    for (target, errors) in [("cpu", 0), ("cuda", 1)] {
        let mut editor = Editor::with_options(scratch, &["-I", "lib", "--target", target]);
        editor.write("main.k", text);
        assert_eq!(editor.diagnostics("main.k").len(), errors, "{target}");
    }
}

fn a_quick_fix_mends_the_error(scratch: &Scratch) {
    let mut editor = Editor::start(scratch);
    editor.write("main.k", "const A = 1.0f;\nconst B = 2.0f;");
    let error = editor.diagnostics("main.k").remove(1);
    let params = json!({ "range": error["range"], "context": { "diagnostics": [error] } });
    let actions = editor.try_ask("codeAction", params).unwrap();
    assert_eq!(actions.as_array().unwrap().len(), 1);
    let edits = &actions[0]["edit"]["changes"][editor.uri("main.k")];
    assert_eq!(editor.edited("main.k", edits), "const A = 1.0f;\nconst B = 2.0;");
}

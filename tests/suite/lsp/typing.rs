//! Completion, signature help and formatting.

use kcc::frontend::built_in_names;
use kcc::frontend::syntax::lexer::AT_WORDS;
use kcc::ir::Type;
use libtest_mimic::Trial;
use serde_json::json;

use super::editor::{Editor, each};
use crate::support::*;

pub fn trials() -> Vec<Trial> {
    scratch_trials!("lsp":
        completion_offers_what_fits, all_that_is_built_in_is_offered_with_its_docs, signature_help_counts_arguments,
        formatting_spares_broken_text,
    )
}

fn completion_offers_what_fits(scratch: &Scratch) {
    scratch.write("sizes.k", "const PUBLIC = 1; const _PRIVATE = 2;");
    scratch.write("filters/blur.k", "");
    let mut editor = Editor::start(scratch);
    let head = "use sizes;\nstruct In { deep: f32 }\nstruct Out { inner: In }\n";
    for (text, offered, withheld) in [
        (
            "fn f(a: i64) {\n    let b = 1;\n    let c = $\n}",
            "a b f PUBLIC tanh min f32 if",
            "_PRIVATE",
        ),
        ("fn f() {\n    { let gone = 1; }\n    let kept = 1;\n    k$", "kept", "gone"),
        ("fn f(p: Out[n]) {\n    let q = p[n - 1];\n    q.$\n}", "inner", "deep q"),
        ("fn f(p: Out[n]) {\n    p[(0)].inner.d$;\n}", "deep", "inner"),
        ("fn f() { @sy$ }", "@synchronize", "f"),
        ("fn f() { @index($) }", "global lane", "f"),
        ("use $", "std filters sizes", "main"),
        ("use filters.$", "blur", "sizes"),
        ("// a comment $", "", "if"),
        ("fn f() { @print(\"a $\"); }", "", "if"),
    ] {
        let items = editor.ask("completion", &format!("{head}{text}"));
        let labels = each(&items, "label");
        assert!(offered.split_whitespace().all(|it| labels.contains(&it)), "{text}: {labels:?}");
        assert!(!withheld.split_whitespace().any(|it| labels.contains(&it)), "{text}: {labels:?}");
    }
    let items = editor.ask("completion", "@work$");
    let item = items.as_array().unwrap().iter().find(|it| it["label"] == "@workgroup").unwrap();
    assert_eq!(editor.edited("main.k", &json!([item["textEdit"]])), "@workgroup");
}

fn all_that_is_built_in_is_offered_with_its_docs(scratch: &Scratch) {
    let mut editor = Editor::start(scratch);
    for (text, names) in [("fn f() { $ }", built_in_names()), ("fn f() { @$ }", AT_WORDS.to_vec())]
    {
        let items = editor.ask("completion", text);
        for name in names {
            let item = items.as_array().unwrap().iter().find(|it| it["label"] == name).expect(name);
            assert!(item["documentation"].is_object() || Type::from_name(name).is_some(), "{name}");
        }
    }
}

fn signature_help_counts_arguments(scratch: &Scratch) {
    let mut editor = Editor::start(scratch);
    let head = "/// Mixes.\nfn mix<T, U>(é: T, b: U, c: f32) -> T { return é; }\nfn f() {\n    ";
    for (call, active) in [
        ("mix($", 0),
        ("mix(min(1, 2), $", 1),
        ("mix::<f32, f32>(1.0, x[1, $", 1),
        ("mix(|a, b| a, (1, 2), $);\n}", 2),
    ] {
        let help = editor.ask("signatureHelp", &format!("{head}{call}"));
        let signature = &help["signatures"][0];
        assert_eq!(signature["label"], "mix(é: T, b: U, c: f32) -> T", "{call}");
        assert_eq!(signature["parameters"][1]["label"], json!([10, 14]));
        assert_eq!(signature["documentation"]["value"], "Mixes.");
        assert_eq!(help["activeParameter"], active, "{call}");
    }
    assert!(editor.ask("signatureHelp", &format!("{head}mix(1, 2, 3)$")).is_null());
}

fn formatting_spares_broken_text(scratch: &Scratch) {
    let mut editor = Editor::start(scratch);
    let options = json!({ "options": { "tabSize": 4, "insertSpaces": true } });
    editor.write("main.k", "const A = 1;\nconst é=2;\nconst C = 3;\n");
    let edits = editor.try_ask("formatting", options.clone()).unwrap();
    assert_eq!(editor.edited("main.k", &edits), "const A = 1;\nconst é = 2;\nconst C = 3;\n");
    assert_eq!(edits[0]["newText"], "const é = 2;\n");
    editor.write("main.k", "const A=;");
    assert!(editor.try_ask("formatting", options).unwrap().is_null());
}

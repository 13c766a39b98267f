//! The language server, through its protocol and through Neovim. In a text, `$` is the cursor.

mod diagnostics;
mod editor;
mod names;
mod typing;

use std::path::Path;
use std::{env, fs};

use libtest_mimic::Trial;
use lsp_server::ErrorCode;
use serde_json::{Value, json};

use crate::support::*;
use editor::Editor;

pub fn trials() -> Vec<Trial> {
    let own = scratch_trials!("lsp":
        bad_messages_do_not_end_the_server,
        exit_without_shutdown_is_a_failure,
        half_typed_files_get_answers,
    );
    let has_neovim =
        works("nvim", &["--clean", "--headless", "+if !has('nvim-0.11') | cq | endif", "+q"]);
    // Debian 12 has no such Neovim, so `scripts/test` cannot always install one.
    let neovim = has_neovim.then(|| trial("lsp::neovim", neovim));
    let others = [diagnostics::trials(), names::trials(), typing::trials()];
    own.into_iter().chain(neovim).chain(others.into_iter().flatten()).collect()
}

fn bad_messages_do_not_end_the_server(scratch: &Scratch) {
    let mut editor = Editor::start(scratch);
    let code =
        |editor: &mut Editor, method, params| editor.request(method, params).unwrap_err().code;
    editor.notify("textDocument/didOpen", json!(7));
    editor.notify("$/unknown", Value::Null);
    assert_eq!(code(&mut editor, "unknown", Value::Null), ErrorCode::MethodNotFound as i32);
    assert_eq!(code(&mut editor, "textDocument/hover", json!({})), ErrorCode::InvalidParams as i32);

    let far = json!({ "line": 99, "character": 99 });
    let params = json!({ "textDocument": { "uri": "untitled:1" }, "position": far });
    let unopened = code(&mut editor, "textDocument/hover", params.clone());
    assert_eq!(unopened, ErrorCode::RequestFailed as i32);
    editor.write_uri("untitled:1".into(), SAXPY);
    assert_eq!(editor.request("textDocument/hover", params.clone()).unwrap(), Value::Null);

    editor.request("shutdown", Value::Null).unwrap();
    assert_eq!(code(&mut editor, "textDocument/hover", params), ErrorCode::InvalidRequest as i32);
    assert_eq!(editor.exit(), Some(0));
}

fn exit_without_shutdown_is_a_failure(scratch: &Scratch) {
    assert_eq!(Editor::start(scratch).exit(), Some(1));
}

/// Types test files, and asks at each prefix. By default a step is many characters; with
/// `KCC_EVERY_PREFIX` set it is one.
fn half_typed_files_get_answers(scratch: &Scratch) {
    let step = if env::var_os("KCC_EVERY_PREFIX").is_some() { 1 } else { 499 };
    let mut editor = Editor::start(scratch);
    scratch.copy(&project("tests/run/support"), "support");
    let folders = ["format", "fusion", "interpreter", "run", "ui/accepted"];
    for path in folders.into_iter().flat_map(|it| kernel_files(&format!("tests/{it}"))) {
        let text = fs::read_to_string(&path).unwrap();
        for (end, _) in text.char_indices().step_by(step) {
            editor.write("main.k", &text[..end]);
            let place = format!("{}, cut at byte {end}", path.display());
            for feature in ["completion", "signatureHelp", "hover", "definition", "documentSymbol"]
            {
                editor.try_ask(feature, json!({})).unwrap_or_else(|it| panic!("{place}: {it:?}"));
            }
            // Only an internal error has no code.
            let diagnostics = editor.diagnostics("main.k");
            assert!(
                diagnostics.iter().all(|it| it["code"].is_string()),
                "{place}: {diagnostics:?}"
            );
        }
    }
}

fn neovim(scratch: &Scratch) {
    let folder = Path::new(&*KCC).parent().unwrap().to_owned();
    let path = env::var_os("PATH").unwrap();
    let mut neovim = scratch.command("nvim");
    neovim
        .env("PATH", env::join_paths([folder].into_iter().chain(env::split_paths(&path))).unwrap());
    neovim
        .env("XDG_STATE_HOME", scratch.path("state"))
        .env("XDG_CACHE_HOME", scratch.path("cache"));
    neovim.env("PLUGIN", project("editors/neovim"));
    neovim.args([
        "--clean",
        "--headless",
        "--cmd",
        "lua vim.opt.runtimepath:append(vim.env.PLUGIN)",
    ]);
    Done::of(neovim.arg("-l").arg(project("tests/editors/neovim.lua"))).succeeds();
}

//! A client of the protocol, talking to a real `kcc lsp`.

use std::collections::HashMap;
use std::io::BufReader;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

use crate::support::*;

const ESCAPED: &AsciiSet = &CONTROLS.add(b' ');

const PATIENCE: Duration = Duration::from_secs(60);

/// Marks the cursor in a text.
const CURSOR: char = '$';

pub struct Editor<'a> {
    scratch: &'a Scratch,
    server: Child,
    inbox: Receiver<Message>,
    sent: i32,
    /// By URI.
    buffers: HashMap<String, String>,
    diagnostics: HashMap<String, Vec<Value>>,
    cursor: Value,
}

impl<'a> Editor<'a> {
    pub fn start(scratch: &'a Scratch) -> Editor<'a> {
        Editor::with_options(scratch, &[])
    }

    pub fn with_options(scratch: &'a Scratch, options: &[&str]) -> Editor<'a> {
        let mut command = scratch.command(&*KCC);
        command.arg("lsp").args(options).env("XDG_CACHE_HOME", scratch.path(".cache"));
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        thread::spawn(move || {
            while Message::read(&mut output).unwrap().is_some_and(|it| sender.send(it).is_ok()) {}
        });
        let (buffers, diagnostics) = Default::default();
        let mut editor =
            Editor { scratch, server, inbox, sent: 0, buffers, diagnostics, cursor: Value::Null };
        editor
            .request("initialize", json!({ "capabilities": {}, "rootUri": editor.uri("") }))
            .unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.scratch.path(name);
        format!("file://{}", utf8_percent_encode(path.to_str().unwrap(), ESCAPED))
    }

    fn send(&mut self, message: impl Into<Message>) {
        self.sent += 1;
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.send(Request::new(self.sent.into(), method.into(), params));
        loop {
            match self.inbox.recv_timeout(PATIENCE).expect("the server did not answer") {
                Message::Response(response) => return response.response_result,
                Message::Notification(note) if note.method.ends_with("publishDiagnostics") => {
                    let list = note.params["diagnostics"].as_array().unwrap().clone();
                    self.diagnostics.insert(note.params["uri"].as_str().unwrap().into(), list);
                }
                _ => {}
            }
        }
    }

    /// Opens a buffer or replaces its text, and puts the cursor at the `$` if there is one.
    pub fn write(&mut self, name: &str, marked: &str) {
        self.write_uri(self.uri(name), marked);
    }

    pub fn write_uri(&mut self, uri: String, marked: &str) {
        let before = marked.split(CURSOR).next().unwrap();
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        self.cursor = json!({ "textDocument": { "uri": uri }, "position": position });

        let (text, version) = (marked.replacen(CURSOR, "", 1), self.sent);
        let document = json!({ "uri": uri, "languageId": "kcc", "version": version, "text": text });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        match self.buffers.insert(uri, text) {
            Some(_) => self.notify("textDocument/didChange", params),
            None => self.notify("textDocument/didOpen", params),
        }
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(&self.uri(name));
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// Sends `textDocument/FEATURE` with the cursor and the fields of `extra`.
    pub fn try_ask(&mut self, feature: &str, mut extra: Value) -> Result<Value, ResponseError> {
        extra.as_object_mut().unwrap().extend(self.cursor.as_object().unwrap().clone());
        self.request(&format!("textDocument/{feature}"), extra)
    }

    /// Writes `main.k`, and asks about its cursor.
    pub fn ask(&mut self, feature: &str, marked: &str) -> Value {
        self.write("main.k", marked);
        self.try_ask(feature, json!({})).unwrap()
    }

    /// What is shown in a file once the server has caught up.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        // The server publishes before it answers a request.
        self.request("kcc/nothing", Value::Null).unwrap_err();
        self.diagnostics.get(&self.uri(name)).cloned().unwrap_or_default()
    }

    /// The text of a buffer, or else of its file.
    pub fn text(&self, uri: &str) -> String {
        let path = uri.strip_prefix("file://").unwrap_or(uri);
        self.buffers.get(uri).cloned().unwrap_or_else(|| self.scratch.text(path))
    }

    /// The lines of a location, with brackets around its range.
    pub fn show(&self, uri: &str, range: &Value) -> String {
        let text = self.text(uri);
        let (start, end) = (offset(&text, &range["start"]), offset(&text, &range["end"]));
        let before = text[..start].rsplit('\n').next().unwrap();
        let after = text[end..].lines().next().unwrap_or_default();
        format!("{before}«{}»{after}", &text[start..end]).trim().to_owned()
    }

    pub fn show_location(&self, location: &Value) -> String {
        self.show(location["uri"].as_str().unwrap(), &location["range"])
    }

    /// The text that a list of edits would give a file.
    pub fn edited(&self, name: &str, edits: &Value) -> String {
        let mut text = self.text(&self.uri(name));
        let mut edits: Vec<_> = edits.as_array().expect("no edits").iter().collect();
        edits.sort_by_key(|edit| offset(&text, &edit["range"]["start"]));
        for edit in edits.into_iter().rev() {
            let [start, end] = ["start", "end"].map(|side| offset(&text, &edit["range"][side]));
            text.replace_range(start..end, edit["newText"].as_str().unwrap());
        }
        text
    }

    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, units] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start = text.split_inclusive('\n').take(line).map(str::len).sum();
    let before: Vec<_> = text[start..].encode_utf16().take(units).collect();
    start + String::from_utf16(&before).unwrap().len()
}

/// One field of each element of a list.
pub fn each<'v>(list: &'v Value, key: &str) -> Vec<&'v str> {
    list.as_array().into_iter().flatten().map(|it| it[key].as_str().unwrap()).collect()
}

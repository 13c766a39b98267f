//! The message loop: which function answers which request.

use std::error::Error;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::*;
use serde_json::{Value, json};

use super::diagnostics::{self, Publisher};
use super::workspace::Workspace;
use super::{Refusal, completion, formatting, hover, navigation, rename, signature, symbols};
use crate::driver;

type Failure = (ErrorCode, String);

pub struct Server {
    connection: Connection,
    workspace: Workspace,
    publisher: Publisher,
    is_shut_down: bool,
}

impl Server {
    pub fn new(connection: Connection, workspace: Workspace) -> Server {
        Server { connection, workspace, publisher: Publisher::default(), is_shut_down: false }
    }

    /// Runs until the editor leaves, and tells whether it asked for a shutdown first.
    pub fn run(mut self, client: &ClientCapabilities) -> Result<bool, Box<dyn Error>> {
        self.watch_files(client)?;
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(Request { id, method, params }) => {
                    // What the editor shows must not be older than the answer.
                    self.publish()?;
                    let response = match self.answer(&method, params) {
                        Ok(result) => Response::new_ok(id, result),
                        Err((code, message)) => Response::new_err(id, code as i32, message),
                    };
                    self.connection.sender.send(response.into())?;
                }
                Message::Notification(note) if note.method == notification::Exit::METHOD => break,
                Message::Notification(_) if self.is_shut_down => {}
                Message::Notification(note) => {
                    if let Err(cause) = self.take_note(&note.method, note.params) {
                        let message = format!("ignored a malformed `{}`: {cause}", note.method);
                        let params = LogMessageParams { typ: MessageType::ERROR, message };
                        self.notify::<notification::LogMessage>(params)?;
                    }
                }
                Message::Response(_) => {}
            }
            // A burst of keystrokes is checked once.
            if self.connection.receiver.is_empty() {
                self.publish()?;
            }
        }
        Ok(self.is_shut_down)
    }

    fn publish(&mut self) -> Result<(), Box<dyn Error>> {
        let updates = self.publisher.updates(&self.workspace);
        updates.into_iter().try_for_each(|it| self.notify::<notification::PublishDiagnostics>(it))
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Failure> {
        macro_rules! route {
            ($($request:ident => $handler:path,)*) => {
                match method {
                    $(request::$request::METHOD => self.call::<request::$request>(params, $handler),)*
                    _ => Err((ErrorCode::MethodNotFound, format!("kcc does not answer `{method}`"))),
                }
            };
        }
        if self.is_shut_down {
            return Err((ErrorCode::InvalidRequest, "the server has been shut down".into()));
        }
        if method == request::Shutdown::METHOD {
            self.is_shut_down = true;
            return Ok(Value::Null);
        }
        route! {
            CodeActionRequest => diagnostics::quick_fixes,
            Completion => completion::complete,
            DocumentHighlightRequest => navigation::highlights,
            DocumentSymbolRequest => symbols::in_document,
            Formatting => formatting::edits,
            GotoDefinition => navigation::definition,
            HoverRequest => hover::hover,
            PrepareRenameRequest => rename::prepare,
            References => navigation::references,
            Rename => rename::rename,
            SignatureHelpRequest => signature::help,
            WorkspaceSymbolRequest => symbols::in_workspace,
        }
    }

    fn call<R: request::Request>(
        &self,
        params: Value,
        handler: fn(&Workspace, R::Params) -> Result<R::Result, Refusal>,
    ) -> Result<Value, Failure> {
        let params = serde_json::from_value(params)
            .map_err(|cause| (ErrorCode::InvalidParams, cause.to_string()))?;
        match driver::caught(|| handler(&self.workspace, params)) {
            Ok(Ok(result)) => Ok(json!(result)),
            Ok(Err(refusal)) => Err((ErrorCode::RequestFailed, refusal)),
            Err(bug) => Err((ErrorCode::InternalError, diagnostics::message(&bug))),
        }
    }

    fn take_note(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        use notification::*;
        use serde_json::from_value;
        match method {
            DidOpenTextDocument::METHOD => self.workspace.open(from_value(params)?),
            DidChangeTextDocument::METHOD => self.workspace.change(from_value(params)?),
            DidCloseTextDocument::METHOD => self.workspace.close(from_value(params)?),
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => self.workspace.reread(),
            _ => {}
        }
        Ok(())
    }

    /// Asks to hear of modules that change on disk, as they do in a checkout.
    fn watch_files(&self, client: &ClientCapabilities) -> Result<(), Box<dyn Error>> {
        let watching = client.workspace.as_ref().and_then(|it| it.did_change_watched_files);
        if watching.is_some_and(|it| it.dynamic_registration == Some(true)) {
            let registrations = vec![Registration {
                id: "modules".into(),
                method: notification::DidChangeWatchedFiles::METHOD.into(),
                register_options: Some(json!({ "watchers": [{ "globPattern": "**/*.k" }] })),
            }];
            let method = request::RegisterCapability::METHOD.into();
            let params = RegistrationParams { registrations };
            self.connection.sender.send(Request::new(RequestId::from(0), method, params).into())?;
        }
        Ok(())
    }

    fn notify<N: notification::Notification>(
        &self,
        params: N::Params,
    ) -> Result<(), Box<dyn Error>> {
        Ok(self.connection.sender.send(Notification::new(N::METHOD.into(), params).into())?)
    }
}

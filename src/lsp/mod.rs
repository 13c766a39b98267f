//! The language server. It is synchronous: edits are applied as they arrive, and files are checked
//! when a request needs them or no message is waiting.

mod analysis;
mod completion;
mod diagnostics;
mod formatting;
mod hover;
mod library;
mod names;
mod navigation;
mod rename;
mod server;
mod signature;
mod symbols;
mod text;
mod uri;
mod workspace;

use std::error::Error;

use lsp_server::Connection;
use lsp_types::*;

use crate::driver::Settings;
use server::Server;
use workspace::Workspace;

/// Why a request gets no answer, as a sentence for the user.
type Refusal = String;

/// Serves one editor on standard input and output, until it says to exit.
pub fn serve(settings: Settings) -> Result<(), Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start()?;
    let params: InitializeParams = serde_json::from_value(params)?;
    let info = ServerInfo { name: "kcc".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
    let result = InitializeResult { capabilities: capabilities(), server_info: Some(info) };
    connection.initialize_finish(id, serde_json::to_value(result)?)?;

    let workspace = Workspace::new(settings, folders(&params));
    let was_shut_down = Server::new(connection, workspace).run(&params.capabilities)?;
    threads.join()?;
    if was_shut_down { Ok(()) } else { Err("the editor left without a `shutdown` request".into()) }
}

fn folders(params: &InitializeParams) -> Vec<std::path::PathBuf> {
    #[expect(deprecated, reason = "some editors send only this")]
    let root = &params.root_uri;
    match &params.workspace_folders {
        Some(folders) => folders.iter().map(|folder| uri::to_path(&folder.uri)).collect(),
        None => root.iter().map(uri::to_path).collect(),
    }
}

fn capabilities() -> ServerCapabilities {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        completion_provider: Some(CompletionOptions {
            trigger_characters: characters(".@"),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: characters("(,"),
            ..Default::default()
        }),
        code_action_provider: Some(true.into()),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..Default::default()
    }
}

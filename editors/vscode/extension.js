// Starts `kcc lsp`, and starts it again when its settings change.
"use strict";

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

function start() {
  const settings = workspace.getConfiguration("kcc");
  const server = { command: settings.get("path"), args: ["lsp", ...settings.get("arguments")] };
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "kcc" }));
  client = new LanguageClient("kcc", "kcc", server, { documentSelector });
  return client.start();
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

function activate(context) {
  const restart = (change) => change.affectsConfiguration("kcc") && deactivate().then(start);
  context.subscriptions.push(workspace.onDidChangeConfiguration(restart));
  return start();
}

module.exports = { activate, deactivate };

// Starts `kcc lsp`, and starts it again when its settings change.
"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

function start() {
  const settings = vscode.workspace.getConfiguration("kcc");
  const args = ["lsp", ...settings.get("arguments", [])];
  const server = { command: settings.get("path", "kcc"), args };
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "kcc" }));
  client = new LanguageClient("kcc", "kcc", server, { documentSelector });
  return client.start();
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const restarts = vscode.workspace.onDidChangeConfiguration(async (change) => {
    if (!change.affectsConfiguration("kcc")) return;
    await deactivate();
    await start();
  });
  context.subscriptions.push(restarts);
  return start();
}

module.exports = { activate, deactivate };

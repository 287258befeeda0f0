// Starts `wfcheck lsp` for SLEEC files.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start() {
  const settings = vscode.workspace.getConfiguration("wfcheck");
  const command = settings.get("path") || "wfcheck";
  const server = { command, args: ["lsp", ...settings.get("arguments")] };
  client = new LanguageClient("wfcheck", "wfcheck", server, {
    documentSelector: [{ language: "sleec" }],
  });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      `Could not start "${command}". Install wfcheck, or give its place in the setting wfcheck.path.`,
    );
  }
}

async function stop() {
  if (client?.isRunning()) {
    await client.stop();
  }
}

exports.activate = (context) => {
  // One after the other, so that two quick changes of a setting leave one server.
  let started = start();
  const restart = () => (started = started.then(stop).then(start, start));
  context.subscriptions.push(
    vscode.commands.registerCommand("wfcheck.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("wfcheck")) {
        restart();
      }
    }),
  );
  return started;
};

exports.deactivate = stop;

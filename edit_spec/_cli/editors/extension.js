"use strict";
// Passes the editor's events on to `edit-spec record`, which decides what may be written.
const { spawn } = require("child_process");
const vscode = require("vscode");
const { recorderArguments } = require("./package.json");

const REASONS = { [vscode.TextDocumentChangeReason.Undo]: "undo", [vscode.TextDocumentChangeReason.Redo]: "redo" };
const opened = new Set(); // The documents that the recorder knows.
let recorder; // Its process. There is none while recording is paused or has failed.
let status;

const position = ({ line, character }) => ({ line, character });

function send(message) {
  const body = Buffer.from(JSON.stringify({ jsonrpc: "2.0", ...message }));
  recorder?.stdin.write(Buffer.concat([Buffer.from(`Content-Length: ${body.length}\r\n\r\n`), body]));
}

function notify(method, document, params = {}, about = {}) {
  send({ method, params: { textDocument: { uri: document.uri.toString(), ...about }, ...params } });
}

// Return whether the recorder knew the document already. If not, it gets the present text.
function open(document) {
  if (opened.has(document)) return true;
  if (recorder && document.uri.scheme === "file") {
    opened.add(document);
    notify("textDocument/didOpen", document, {}, { text: document.getText() });
  }
  return false;
}

function showWarnings(stream, child) {
  let received = Buffer.alloc(0);
  stream.on("data", (data) => {
    received = Buffer.concat([received, data]);
    for (;;) {
      const header = /^Content-Length: (\d+)\r\n\r\n/.exec(received.toString("latin1", 0, 64));
      const end = header && header[0].length + Number(header[1]);
      if (!header || received.length < end) return;
      const { method, params } = JSON.parse(received.subarray(header[0].length, end));
      received = received.subarray(end);
      if (method !== "window/showMessage") continue;
      // A notification turns "[text](target)" into a link, and a message may have a file's name.
      vscode.window.showWarningMessage(params.message.replaceAll("](", "] ("));
      if (params.message.startsWith("edit-spec has stopped") && recorder === child) stop();
    }
  });
}

function start() {
  const program = vscode.workspace.getConfiguration("editSpec").get("path");
  const child = (recorder = spawn(program, recorderArguments, { stdio: ["pipe", "pipe", "ignore"] }));
  const fail = (cause) => {
    if (recorder !== child) return;
    stop();
    vscode.window.showWarningMessage(`edit-spec is not recording: ${cause}. Check the setting editSpec.path.`);
  };
  child.on("error", (error) => fail(error.message));
  child.on("exit", (code) => fail(`the recorder ended with status ${code}`));
  child.stdin.on("error", () => {}); // One of the two above says why.
  showWarnings(child.stdout, child);
  send({ id: 1, method: "initialize", params: {} });
  for (const editor of vscode.window.visibleTextEditors) open(editor.document);
  status.text = "$(record) Recording edits";
  status.tooltip = "edit-spec: click to pause";
}

function stop() {
  recorder?.stdin.end();
  recorder = undefined;
  opened.clear();
  status.text = "$(debug-pause) Not recording";
  status.tooltip = "edit-spec: click to record";
}

function passOnCursor({ document, selections }) {
  open(document);
  const pairs = selections.map(({ anchor, active }) => [position(anchor), position(active)]);
  if (opened.has(document)) notify("editSpec/cursor", document, { selections: pairs });
}

exports.activate = (context) => {
  status = vscode.window.createStatusBarItem("editSpec.status", vscode.StatusBarAlignment.Right);
  status.command = "editSpec.toggle";
  status.show();
  context.subscriptions.push(
    status,
    vscode.commands.registerCommand("editSpec.toggle", () => {
      // A pause outlasts a restart, so that nothing is recorded unexpectedly.
      context.globalState.update("isPaused", Boolean(recorder));
      recorder ? stop() : start();
    }),
    vscode.window.onDidChangeVisibleTextEditors((editors) => editors.forEach((each) => open(each.document))),
    vscode.window.onDidChangeActiveTextEditor((editor) => editor && passOnCursor(editor)),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => passOnCursor(textEditor)),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
      if (!contentChanges.length || !open(document)) return;
      const changes = contentChanges.map(({ range, text }) => ({
        range: { start: position(range.start), end: position(range.end) },
        text,
      }));
      notify("textDocument/didChange", document, { contentChanges: changes, reason: REASONS[reason] });
    }),
    vscode.workspace.onDidSaveTextDocument((document) => {
      if (opened.has(document)) notify("textDocument/didSave", document, { text: document.getText() });
    }),
    vscode.workspace.onDidCloseTextDocument((document) => {
      if (opened.delete(document)) notify("textDocument/didClose", document);
    }),
  );
  context.globalState.get("isPaused") ? stop() : start();
};

exports.deactivate = stop;

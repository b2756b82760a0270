/** What VS Code's ghost text needs beyond the server's items. */
import * as vscode from "vscode";
import {
  InlineCompletionTriggerKind,
  TextDocumentEdit,
  TextEdit,
  type WorkspaceMiddleware,
} from "vscode-languageclient";
import { languageOf } from "./languages";
import type { Server } from "./server";

const FINISHING = "Finish the body";
const PLACEHOLDER = /^\s+$|(\bpass|\.\.\.|NotImplemented\w*(\(.*\))?|\breturn( None)?)\s*(#.*)?$/;
const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;

/**
 * VS Code asks for ghost text only after typing, so a click into `pass` would give none. The server is asked first:
 * the command that shows ghost text wakes every provider, and is spent only where ours has an answer waiting.
 */
export function offerGhostTextOnArrival(server: Server): vscode.Disposable {
  let latest = { uri: "", line: -1, version: 0 };
  return vscode.window.onDidChangeTextEditorSelection(async ({ textEditor: editor, kind }) => {
    const { document, selection } = editor;
    const before = latest;
    const now = (latest = { uri: document.uri.toString(), line: selection.active.line, version: document.version });
    const typed = before.uri === now.uri && before.version !== now.version;
    const arrived = kind === Mouse || (kind === Keyboard && !typed && before.line !== now.line);
    if (!arrived || !selection.isEmpty || languageOf(document) !== "python") return;
    if (!PLACEHOLDER.test(document.lineAt(now.line).text)) return;
    if (!vscode.workspace.getConfiguration("editor", document).get("inlineSuggest.enabled")) return;
    const position = { line: now.line, character: selection.active.character };
    const context = { triggerKind: InlineCompletionTriggerKind.Automatic };
    const params = { textDocument: { uri: now.uri }, position, context };
    const items = await server.request("textDocument/inlineCompletion", params).catch(() => []);
    if (items.length > 0 && latest === now && vscode.window.activeTextEditor === editor)
      await vscode.commands.executeCommand("editor.action.inlineSuggest.trigger");
  });
}

/** Ghost text can only insert, so the server tidies up after it. One undo takes back both. */
export const joinGhostTextUndo: WorkspaceMiddleware["handleApplyEdit"] = async (params, next) => {
  const [change] = params.edit.documentChanges ?? [];
  const editor = vscode.window.activeTextEditor;
  const follows =
    params.label === FINISHING &&
    TextDocumentEdit.is(change) &&
    editor?.document.uri.toString() === change.textDocument.uri &&
    editor.document.version === change.textDocument.version;
  if (!follows) return next(params, new vscode.CancellationTokenSource().token);
  const applied = await editor.edit(
    (builder) => {
      for (const { range, newText } of change.edits.filter((edit) => TextEdit.is(edit))) {
        const { start, end } = range;
        builder.replace(new vscode.Range(start.line, start.character, end.line, end.character), newText);
      }
    },
    { undoStopBefore: false, undoStopAfter: true },
  );
  return { applied };
};

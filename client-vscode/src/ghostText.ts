/** VS Code's ghost text can only insert, so the server tidies up after it. One undo takes back both. */
import * as vscode from "vscode";
import { TextDocumentEdit, TextEdit, type WorkspaceMiddleware } from "vscode-languageclient";

const FINISHING = "Finish the body";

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

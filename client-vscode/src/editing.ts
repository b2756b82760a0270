/** Commands that edit the active document. The server works out each edit. */
import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import type { Server } from "./server";

/** Runs one of the server's commands, such as `writeBody`, at the cursor's line. */
export async function atCursor(server: Server, command: string): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return;
  const cursor = { uri: editor.document.uri.toString(), line: editor.selection.active.line };
  await server.request("workspace/executeCommand", { command: `branchline.${command}`, arguments: [cursor] });
}

/** VS Code's own comment commands know nothing of margins, so our PL/I language gives them no delimiters. */
export async function toggleComment(server: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return;
  const { document, selections } = editor;
  const { version } = document;
  const { code2ProtocolConverter, protocol2CodeConverter } = await server.running();
  const ranges = selections.map((selection) => code2ProtocolConverter.asRange(selection));
  const edits = await server.request("branchline/toggleComment", { uri: document.uri.toString(), ranges });
  if (document.version !== version) return;
  await editor.edit((builder) => {
    for (const { range, newText } of edits) builder.replace(protocol2CodeConverter.asRange(range), newText);
  });
}

/** Opens a function that has examples and no body, with the cursor where the body goes. */
export async function trySynthesis(context: vscode.ExtensionContext, server: Server): Promise<void> {
  await server.running();
  const sample = await readFile(context.asAbsolutePath("dist/sample.py"), "utf8");
  const content = sample.replace(/(\.\.\.|pass)\s*$/, "");
  const document = await vscode.workspace.openTextDocument({ language: "python", content });
  const end = document.positionAt(content.length);
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(end, end) });
  await vscode.commands.executeCommand("editor.action.inlineSuggest.trigger");
}

/** Palette commands for what the server offers as code actions and lenses. */
import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import type { CodeAction } from "vscode-languageclient";
import type { Server } from "./server";

export async function generateExample(server: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return;
  const client = await server.running();
  const { document, selection } = editor;
  const offered = await client.sendRequest<{ data?: { feature?: string } }[]>("textDocument/codeAction", {
    textDocument: { uri: document.uri.toString() },
    range: client.code2ProtocolConverter.asRange(selection),
    context: { diagnostics: [] },
  });
  const action = offered.find((each) => each.data?.feature === "example");
  const resolved = action && (await client.sendRequest<CodeAction>("codeAction/resolve", action));
  if (resolved?.edit)
    await vscode.workspace.applyEdit(await client.protocol2CodeConverter.asWorkspaceEdit(resolved.edit));
}

export async function synthesize(server: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return;
  await server.running();
  const place = { uri: editor.document.uri.toString(), line: editor.selection.active.line };
  await vscode.commands.executeCommand("branchline.writeBody", place);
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

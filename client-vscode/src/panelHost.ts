/** What the panel's page can ask for, and what its buttons do in the editor. */
import * as path from "node:path";
import * as vscode from "vscode";
import type { CurrentEditor } from "./current";
import { editorLanguage } from "./pli";
import type { Choice, Example, Host, Subject } from "./protocol";
import { exportReport } from "./report";
import type { Server } from "./server";
import type { Settings } from "./settings";

export function panelHost(server: Server, settings: Settings, current: CurrentEditor): Host {
  function subject({ currentFile, language = "", rule, context, node, path }: Choice): Subject {
    const only = currentFile ? current.editor(language)?.document.uri.toString() : undefined;
    return { language, only, rule, context, node, path };
  }

  function example(choice: Choice & { seed: number }, editor?: vscode.TextEditor): Promise<Example> {
    const place = { uri: editor?.document.uri.toString(), line: editor?.selection.active.line };
    return server.request("branchline/example", { ...subject(choice), seed: choice.seed, ...place });
  }

  /** Code opens beside the panel, never over it. */
  function show(document: vscode.TextDocument, options: vscode.TextDocumentShowOptions): Thenable<vscode.TextEditor> {
    const beside = vscode.window.tabGroups.all.find(
      (group) => !(group.activeTab?.input instanceof vscode.TabInputWebview),
    );
    const shown = vscode.window.visibleTextEditors.find((editor) => editor.document === document);
    const viewColumn = shown?.viewColumn ?? beside?.viewColumn ?? vscode.ViewColumn.Beside;
    return vscode.window.showTextDocument(document, { viewColumn, ...options });
  }

  return {
    async page(choice) {
      const status = await server.request("branchline/status", {});
      const present = [...status.languages].sort((a, b) => b.files - a.files).map((each) => each.language);
      const language = [choice.language, current.language, ...present].find((name) => name && present.includes(name));
      if (!language) return { status };
      const view = await server.request("branchline/view", {
        ...subject({ ...choice, language }),
        width: choice.width,
      });
      return { status, language, view, file: nameIn(current.editor(language)) };
    },

    async places(choice) {
      const found = await server.request("branchline/locations", { ...subject(choice), limit: choice.limit });
      return { ...found, files: found.places.map(({ uri }) => vscode.workspace.asRelativePath(vscode.Uri.parse(uri))) };
    },

    async example(choice) {
      const editor = current.editor(choice.language);
      const found = await example(choice, editor);
      return { ...found, into: nameIn(editor) };
    },

    /** The same seed at the cursor's present place, as the text may have changed since the preview. */
    async insert(choice) {
      const editor = current.editor(choice.language);
      const version = editor?.document.version;
      const { edit } = await example(choice, editor);
      if (!editor || !edit) throw new Error("This example cannot stand at the cursor. Open it as a program instead.");
      const { document } = editor;
      const target = await show(document, { preserveFocus: true });
      const start = new vscode.Position(edit.range.start.line, edit.range.start.character);
      const length = document.getText().length;
      if (document.version !== version || !(await target.edit((builder) => builder.insert(start, edit.newText)))) {
        throw new Error("The file changed meanwhile, or is read-only. Nothing was inserted.");
      }
      const end = document.positionAt(document.offsetAt(start) + document.getText().length - length);
      target.selection = new vscode.Selection(start, end);
      target.revealRange(target.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    },

    async open({ language, text }) {
      await show(
        await vscode.workspace.openTextDocument({ language: await editorLanguage(language), content: text }),
        {},
      );
    },

    async jump({ uri, range: { start, end } }) {
      const selection = new vscode.Selection(end.line, end.character, start.line, start.character);
      await show(await vscode.workspace.openTextDocument(vscode.Uri.parse(uri)), { selection, preserveFocus: true });
    },

    control: ({ name, value }) => settings.override(name, value),
    save: () => exportReport(server),
  };
}

function nameIn(editor?: vscode.TextEditor): string | undefined {
  return editor && path.posix.basename(editor.document.uri.path);
}

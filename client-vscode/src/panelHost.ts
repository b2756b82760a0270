/** What the panel's page can ask for, and what its buttons do in the editor. */
import * as vscode from "vscode";
import type { CurrentEditor } from "./current";
import { log } from "./log";
import type { Choice, Host, Locations, Subject } from "./protocol";
import { besideTheCode, exportReport } from "./report";
import type { Server } from "./server";
import type { Settings } from "./settings";
import { type ProgramViewer, showBeside } from "./viewer";

const REFERENCES = [
  { label: "A folder of production code…", dialog: { canSelectFolders: true, canSelectFiles: false } },
  { label: "A profile or a data set…", description: "*.profile.json, *.jsonl, *.parquet", dialog: {} },
];

export function panelHost(server: Server, settings: Settings, current: CurrentEditor, viewer: ProgramViewer): Host {
  function counted({ currentFile }: Choice): vscode.TextDocument | undefined {
    return currentFile ? current.editor()?.document : undefined;
  }

  function subject(choice: Choice): Subject {
    const { language = "", rule, context, node, path } = choice;
    return { language, only: counted(choice)?.uri.toString(), rule, context, node, path };
  }

  return {
    async page(choice) {
      const status = await server.request("branchline/status", {});
      const present = [...status.languages].sort((a, b) => b.files - a.files).map((each) => each.language);
      const wanted = [choice.language, current.language, ...present].find((name) => name && present.includes(name));
      const language = choice.currentFile ? current.language : wanted;
      const editor = current.editor();
      const page = { status, file: editor && nameOf(editor.document.uri), overridden: settings.overridden() };
      if (!language) return page;
      const sameLanguage = language === (choice.language ?? language);
      const asked = subject(sameLanguage ? { ...choice, language } : { currentFile: choice.currentFile, language });
      return { ...page, language, view: await server.request("branchline/view", { ...asked, width: choice.width }) };
    },

    locations: async ({ limit, first, ...choice }) =>
      named(await server.request("branchline/locations", { ...subject(choice), limit, first })),

    errors: async (choice) => named(await server.request("branchline/errors", subject(choice))),

    cursor({ language }) {
      const editor = current.editor(language);
      if (!editor) return Promise.resolve(undefined);
      const { uri, version } = editor.document;
      return Promise.resolve({ uri: uri.toString(), name: nameOf(uri), version, line: editor.selection.active.line });
    },

    example: ({ seed, cursor, ...choice }) =>
      server.request("branchline/example", { ...subject(choice), seed, uri: cursor?.uri, line: cursor?.line }),

    /** Exactly what was previewed, where it was previewed. The editor takes the focus, so that Undo is at hand. */
    async insert({ cursor, edit }) {
      const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(cursor.uri));
      const editor = await showBeside(document);
      const start = new vscode.Position(edit.range.start.line, edit.range.start.character);
      const length = document.getText().length;
      if (document.version !== cursor.version || !(await editor.edit((text) => text.insert(start, edit.newText)))) {
        throw new Error(`${cursor.name} has changed since the preview, or is read-only. Nothing was inserted.`);
      }
      const end = document.positionAt(document.offsetAt(start) + document.getText().length - length);
      editor.selection = new vscode.Selection(start, end);
      editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    },

    open: (program) => viewer.show([program]),

    async jump({ uri, range: { start } }) {
      const selection = new vscode.Range(start.line, start.character, start.line, start.character);
      await showBeside(await vscode.workspace.openTextDocument(vscode.Uri.parse(uri)), { selection });
    },

    async control({ name, value }) {
      const { fromFile } = await server.request("branchline/status", {});
      await settings.override(name, value === (settings.chosen(name) ?? fromFile[name]) ? undefined : value);
    },

    async compare() {
      const kind = await vscode.window.showQuickPick(REFERENCES, { title: "Count only what this code uses" });
      const options = { ...kind?.dialog, openLabel: "Compare", defaultUri: besideTheCode("") };
      const [chosen] = (kind && (await vscode.window.showOpenDialog(options))) ?? [];
      if (chosen) await settings.override("against", chosen.fsPath);
    },

    async reset({ names }) {
      for (const name of names) await settings.override(name, undefined);
    },

    save: (choice) => exportReport(server, counted(choice)),
    restart: () => server.restart(),
    showLogs: () => Promise.resolve(log.show()),
  };
}

/** With its folders, so that two files of one name can be told apart. */
function nameOf(uri: vscode.Uri): string {
  return vscode.workspace.getWorkspaceFolder(uri) ? vscode.workspace.asRelativePath(uri) : uri.path;
}

function named(found: Locations): Locations & { files: string[] } {
  return { ...found, files: found.locations.map(({ uri }) => nameOf(vscode.Uri.parse(uri))) };
}

/** Marks beside the lines that hold a construct which the workspace hardly uses. */
import * as vscode from "vscode";
import { log, messageOf } from "./log";
import { languageOf } from "./languages";
import type { Server } from "./server";
import { configuration } from "./settings";

const PAUSE_MS = 400;

export function markRareLines(context: vscode.ExtensionContext, server: Server): vscode.Disposable {
  const mark = vscode.window.createTextEditorDecorationType({
    gutterIconPath: context.asAbsolutePath("media/rare.svg"),
    overviewRulerColor: "#3794ff99",
    overviewRulerLane: vscode.OverviewRulerLane.Left,
    after: { color: new vscode.ThemeColor("editorCodeLens.foreground"), fontStyle: "italic", margin: "0 0 0 2em" },
  });

  async function draw(editor: vscode.TextEditor): Promise<void> {
    const { document } = editor;
    const { version } = document;
    const wanted = configuration().get("gutter") && languageOf(document);
    const lines = wanted ? await server.request("branchline/rareLines", { uri: document.uri.toString() }) : [];
    if (document.version !== version) return;
    const marks = lines.map(({ line, message }) => ({
      range: document.lineAt(line).range,
      hoverMessage: new vscode.MarkdownString().appendText(`Rare: ${message}.`),
      // An extension's gutter icon can have no tooltip, so the reason stands at the end of the line.
      renderOptions: { after: { contentText: message } },
    }));
    editor.setDecorations(mark, marks);
  }

  let timer: NodeJS.Timeout | undefined;
  const soon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      Promise.all(vscode.window.visibleTextEditors.map(draw)).catch((error: unknown) => log.warn(messageOf(error)));
    }, PAUSE_MS);
  };
  return vscode.Disposable.from(
    mark,
    server.onDidChange(soon),
    vscode.window.onDidChangeVisibleTextEditors(soon),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("branchline.gutter") && soon()),
  );
}

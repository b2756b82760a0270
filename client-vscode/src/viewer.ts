/** Generated programs as read-only documents. They are not the user's code, so they are never counted. */
import * as vscode from "vscode";
import { editorLanguage, GENERATED } from "./languages";

export interface Program {
  language: string;
  text: string;
}

const SUFFIXES: Record<string, string> = { pli: ".pli", python: ".py" };

/** Code opens beside a panel or a report, never over it. */
export function showBeside(
  document: vscode.TextDocument,
  options: vscode.TextDocumentShowOptions = {},
): Thenable<vscode.TextEditor> {
  const free = vscode.window.tabGroups.all.find((group) => !(group.activeTab?.input instanceof vscode.TabInputWebview));
  const shown = vscode.window.visibleTextEditors.find((editor) => editor.document === document);
  const viewColumn = shown?.viewColumn ?? free?.viewColumn ?? vscode.ViewColumn.Beside;
  return vscode.window.showTextDocument(document, { viewColumn, ...options });
}

export class ProgramViewer implements vscode.TextDocumentContentProvider {
  /** A document's query names its list here, and its fragment is its index in that. */
  private readonly lists = new Map<string, Program[]>();

  constructor(context: vscode.ExtensionContext) {
    context.subscriptions.push(vscode.workspace.registerTextDocumentContentProvider(GENERATED, this));
  }

  provideTextDocumentContent({ query, fragment }: vscode.Uri): string {
    return this.lists.get(query)?.[Number(fragment)]?.text ?? "";
  }

  show(programs: Program[]): Promise<void> {
    const list = `${Date.now()}-${this.lists.size}`;
    this.lists.set(list, programs);
    return this.open(list, 0);
  }

  /** From the active program to one before or after it, going round at the ends. */
  async turn(step: number): Promise<void> {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const count = uri && this.lists.get(uri.query)?.length;
    if (count) await this.open(uri.query, (Number(uri.fragment) + step + count) % count);
  }

  private async open(list: string, index: number): Promise<void> {
    const programs = this.lists.get(list) ?? [];
    const language = programs[index]?.language ?? "";
    const name = programs.length > 1 ? `program ${index + 1} of ${programs.length}` : "example";
    const path = `/${name}${SUFFIXES[language] ?? ""}`;
    const uri = vscode.Uri.from({ scheme: GENERATED, path, query: list, fragment: String(index) });
    const document = await vscode.workspace.openTextDocument(uri);
    await showBeside(await vscode.languages.setTextDocumentLanguage(document, await editorLanguage(language)));
  }
}

/** The editor that the user last worked in. VS Code has no active editor while the panel has the focus. */
import * as vscode from "vscode";
import { languageOf } from "./languages";

export class CurrentEditor {
  private last: vscode.TextEditor | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(context: vscode.ExtensionContext) {
    context.subscriptions.push(
      vscode.window.onDidChangeActiveTextEditor(() => this.follow()),
      // A change of language closes a document and opens it again.
      vscode.workspace.onDidOpenTextDocument(() => this.follow()),
      vscode.workspace.onDidCloseTextDocument(() => this.follow()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.follow()),
    );
    this.follow();
  }

  /** The editor, if its document is still open and is in `language`, or in any of ours. */
  editor(language?: string): vscode.TextEditor | undefined {
    const own = this.last && !this.last.document.isClosed ? languageOf(this.last.document) : undefined;
    return own && own === (language ?? own) ? this.last : undefined;
  }

  get language(): string | undefined {
    const editor = this.editor();
    return editor && languageOf(editor.document);
  }

  private follow(): void {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    const inSight = visibleTextEditors.filter((editor) => editor.document === this.last?.document);
    const candidates = [activeTextEditor, ...inSight, ...visibleTextEditors];
    this.last = candidates.find((editor) => editor && languageOf(editor.document)) ?? this.last;
    this.changed.fire();
  }
}

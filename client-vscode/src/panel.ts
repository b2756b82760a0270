/** The coverage panel's frame: its page, its policy, and the messages to and from it. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { messageOf } from "./log";
import type { Host, News, Question, ToPanel } from "./protocol";

const TYPE = "branchline.coverage";
const REPORT = "bundled/branchline/coverage/report";

export class Panel {
  private panel: vscode.WebviewPanel | undefined;
  /** What a page that is still loading must show. */
  private language: string | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly host: Host,
  ) {
    const deserializeWebviewPanel = (panel: vscode.WebviewPanel): Promise<void> => Promise.resolve(this.fill(panel));
    context.subscriptions.push(vscode.window.registerWebviewPanelSerializer(TYPE, { deserializeWebviewPanel }));
  }

  show(language?: string): void {
    const awake = this.panel?.visible;
    this.language = awake ? undefined : language;
    if (awake && language) this.tell({ news: "language", language });
    if (this.panel) return this.panel.reveal();
    const column = vscode.window.activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    this.fill(vscode.window.createWebviewPanel(TYPE, "Grammar Coverage", column));
  }

  /** A hidden panel costs nothing: VS Code discards its page, and it asks afresh when shown. */
  tell(news: News): void {
    if (this.panel?.visible) void this.panel.webview.postMessage(news);
  }

  private fill(panel: vscode.WebviewPanel): void {
    this.panel?.dispose();
    this.panel = panel;
    const { webview } = panel;
    const own = (file: string): vscode.Uri => vscode.Uri.joinPath(this.context.extensionUri, file);
    const address = (file: string): string => webview.asWebviewUri(own(file)).toString();
    panel.iconPath = { light: own("media/panel-light.svg"), dark: own("media/panel-dark.svg") };
    panel.onDidDispose(() => (this.panel = undefined));
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [own("dist"), own(REPORT)] };
    webview.onDidReceiveMessage(async ({ id, method, params }: Question) => {
      if (this.language) this.tell({ news: "language", language: this.language });
      this.language = undefined;
      const answer = await this.host[method](params).then(
        (result): ToPanel => ({ id, result }),
        (error: unknown): ToPanel => ({ id, error: messageOf(error) }),
      );
      if (this.panel === panel) await webview.postMessage(answer);
    });
    const nonce = randomUUID();
    const styles = [`${REPORT}/page.css`, `${REPORT}/diagram.css`, "dist/panel.css"];
    const scripts = [`${REPORT}/page.js`, "dist/panel.js"];
    webview.html = `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy"
        content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
      <meta name="viewport" content="width=device-width, initial-scale=1"><title>Grammar Coverage</title>
      ${styles.map((file) => `<link rel="stylesheet" href="${address(file)}">`).join("")}</head>
      <body><header id="header"></header><div id="controls"></div>
      <p id="notice" role="status">Starting…</p>
      <div class="sheet" id="sheet"></div><aside id="drawer" tabindex="-1" hidden></aside>
      ${scripts.map((file) => `<script nonce="${nonce}" src="${address(file)}"></script>`).join("")}</body></html>`;
  }
}

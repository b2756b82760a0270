/** Saving the panel's views as one HTML file, and showing such a file in the editor. */
import * as os from "node:os";
import * as vscode from "vscode";
import { notify } from "./log";
import type { Server } from "./server";

/** Where a dialog for something new starts. */
export function besideTheCode(name: string): vscode.Uri {
  const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.scheme === "file");
  return vscode.Uri.joinPath(folder?.uri ?? vscode.Uri.file(os.homedir()), name);
}

/** Of the workspace, or of `only` one open document. */
export async function exportReport(server: Server, only?: vscode.TextDocument): Promise<void> {
  const html = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Drawing the report" },
    () => server.request("branchline/report", { only: only?.uri.toString() }),
  );
  const defaultUri = besideTheCode("grammar-coverage.html");
  const file = await vscode.window.showSaveDialog({ defaultUri, filters: { HTML: ["html"] } });
  if (!file) return;
  await vscode.workspace.fs.writeFile(file, Buffer.from(html));
  const message = `Saved the report of ${only ? "this file" : "the workspace"}. It holds counts, and none of your code.`;
  notify("info", message, { "Open Report": () => showReport("Coverage Report", html) });
}

/** In a tab, because the user's browser cannot reach a remote machine's files. `html` must be the server's own. */
export function showReport(title: string, html: string): void {
  const options = { enableScripts: true, localResourceRoots: [] };
  vscode.window.createWebviewPanel("branchline.report", title, vscode.ViewColumn.Active, options).webview.html = html;
}

/** Saving the panel's views as one HTML file. */
import * as os from "node:os";
import * as vscode from "vscode";
import type { Server } from "./server";

/** Where a dialog for something new starts. */
export function besideTheCode(name: string): vscode.Uri {
  return vscode.Uri.joinPath(vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(os.homedir()), name);
}

export async function exportReport(server: Server): Promise<void> {
  const defaultUri = besideTheCode("grammar-coverage.html");
  const file = await vscode.window.showSaveDialog({ defaultUri, filters: { HTML: ["html"] } });
  if (!file) return;
  const html = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Drawing the report" },
    () => server.request("branchline/report", {}),
  );
  await vscode.workspace.fs.writeFile(file, Buffer.from(html));
  void offerToOpen("Saved the report. It holds counts, and nothing of your code.", file);
}

export async function offerToOpen(message: string, report: vscode.Uri): Promise<void> {
  // The user's browser cannot reach a remote machine's files.
  const action = vscode.env.remoteName ? [] : ["Open Report"];
  if (await vscode.window.showInformationMessage(message, ...action)) await vscode.env.openExternal(report);
}

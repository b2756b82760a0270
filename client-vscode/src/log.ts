/** The log channel, and errors that lead to it. */
import * as vscode from "vscode";

export const log = vscode.window.createOutputChannel("Branchline", { log: true });

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A notification draws `[text](target)` as a link, which may run a command. Names and source stay text. */
export function plain(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

export async function showError(error: unknown, ...actions: string[]): Promise<string | undefined> {
  log.error(messageOf(error));
  const choice = await vscode.window.showErrorMessage(plain(messageOf(error)), ...actions, "Show Logs");
  if (choice === "Show Logs") log.show();
  return choice;
}

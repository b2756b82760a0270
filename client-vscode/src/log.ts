/** The log channel, and errors that say what to do next. */
import * as vscode from "vscode";

export const log = vscode.window.createOutputChannel("Branchline", { log: true });

/** Buttons, by their labels. */
export type Remedies = Record<string, () => unknown>;

export class ExplainedError extends Error {
  constructor(
    message: string,
    readonly remedies: Remedies = {},
  ) {
    super(message);
  }
}

/** As a sentence: the server words its errors for a command line, where they follow a colon. */
export function messageOf(error: unknown): string {
  const text = (error instanceof Error ? error.message : String(error)).trim();
  return text.replace(/^[a-z]+ /, (word) => word.charAt(0).toUpperCase() + word.slice(1)).replace(/[\w)”]$/, "$&.");
}

/** A notification draws `[text](target)` as a link, which may run a command. Names and source stay text. */
export function plain(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

const SHOW = {
  info: (text: string, labels: string[]) => vscode.window.showInformationMessage(text, ...labels),
  warning: (text: string, labels: string[]) => vscode.window.showWarningMessage(text, ...labels),
  error: (text: string, labels: string[]) => vscode.window.showErrorMessage(text, ...labels),
};

/** Shows a notification, and returns at once. */
export function notify(kind: keyof typeof SHOW, message: string, remedies: Remedies = {}): void {
  const chosen = Promise.resolve(SHOW[kind](plain(message), Object.keys(remedies)));
  // A window that closes rejects its notifications. Showing that as an error would never end.
  chosen
    .catch(() => undefined)
    .then((label) => label && remedies[label]?.())
    .catch(showError);
}

export function showError(error: unknown): void {
  log.error(messageOf(error));
  const remedies = error instanceof ExplainedError ? error.remedies : {};
  notify("error", messageOf(error), { ...remedies, "Show Logs": () => log.show() });
}

export function openSetting(name: string): Thenable<unknown> {
  return vscode.commands.executeCommand("workbench.action.openSettings", `branchline.${name}`);
}

/**
 * PL/I files that no other extension handles.
 *
 * When two manifests claim a suffix one of them silently wins, so ours claims none. A PL/I file that
 * opens as plain text is given our language instead.
 */
import * as vscode from "vscode";

export const OWN_PLI = "branchline-pli";
/** The language ids of Zowe's and IBM's extensions. */
export const FOREIGN_PLI = ["pli", "pl1"];
const UNAMBIGUOUS_SUFFIX = /\.(pli|pl1|plinc)$/i;

/** The server's name for a document's language. */
export function languageOf(document: vscode.TextDocument): string | undefined {
  if (document.languageId === "python") return "python";
  return [OWN_PLI, ...FOREIGN_PLI].includes(document.languageId) ? "pli" : undefined;
}

export function isForeign(uri: vscode.Uri): boolean {
  const document = vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri.toString());
  return document !== undefined && FOREIGN_PLI.includes(document.languageId);
}

/** The id that a new document in one of the server's languages should have. */
export async function editorLanguage(language: string): Promise<string> {
  if (language !== "pli") return language;
  const known = await vscode.languages.getLanguages();
  return FOREIGN_PLI.find((id) => known.includes(id)) ?? OWN_PLI;
}

/** `isPli` is asked about the plain-text files in sight whose name does not settle it. */
export function adoptUnclaimedFiles(
  isPli: (uri: vscode.Uri) => Promise<boolean>,
  onIndexChange: vscode.Event<void>,
): vscode.Disposable {
  // Once only: a user who goes back to plain text means it.
  const adopted = new WeakSet<vscode.TextDocument>();
  const unclaimed = (document: vscode.TextDocument): boolean =>
    document.languageId === "plaintext" && !adopted.has(document);
  const adopt = (document: vscode.TextDocument): void => {
    adopted.add(document);
    void vscode.languages.setTextDocumentLanguage(document, OWN_PLI);
  };
  const byName = (document: vscode.TextDocument): void => {
    if (unclaimed(document) && UNAMBIGUOUS_SUFFIX.test(document.uri.path)) adopt(document);
  };
  const byIndex = async (): Promise<void> => {
    for (const { document } of vscode.window.visibleTextEditors) {
      if (unclaimed(document) && (await isPli(document.uri)) && unclaimed(document)) adopt(document);
    }
  };
  vscode.workspace.textDocuments.forEach(byName);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(byName),
    vscode.window.onDidChangeVisibleTextEditors(byIndex),
    onIndexChange(byIndex),
  );
}

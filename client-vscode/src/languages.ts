/**
 * Which documents are ours, and PL/I files that no other extension handles.
 *
 * When two manifests claim a suffix one of them silently wins, so ours claims none. A PL/I file that
 * opens as plain text is given our language instead.
 */
import * as vscode from "vscode";
import type { Server } from "./server";

const OWN_PLI = "branchline-pli";
/** The language ids of Zowe's and IBM's extensions. */
const FOREIGN_PLI = ["pli", "pl1"];
const UNAMBIGUOUS_SUFFIX = /\.(pli|pl1|plinc)$/i;
/** Zowe Explorer's data sets and z/OS UNIX files. */
const HOST_SCHEMES = ["zowe-ds", "zowe-uss"];
const SCHEMES = ["file", "untitled", "vscode-notebook-cell", ...HOST_SCHEMES];
/** The scheme of the programs that we show read-only. */
export const GENERATED = "branchline-generated";

export const DOCUMENT_SELECTOR = ["python", OWN_PLI, ...FOREIGN_PLI].flatMap((language) =>
  [...SCHEMES, GENERATED].map((scheme) => ({ language, scheme })),
);

/** The server's name for a document's language, if the document is the user's own code. */
export function languageOf(document: vscode.TextDocument): string | undefined {
  if (!SCHEMES.includes(document.uri.scheme)) return undefined;
  if (document.languageId === "python") return "python";
  return [OWN_PLI, ...FOREIGN_PLI].includes(document.languageId) ? "pli" : undefined;
}

export async function workspaceHasSource(): Promise<boolean> {
  const found = await vscode.workspace.findFiles("**/*.{pli,PLI,pl1,PL1,py}", "**/{node_modules,site-packages}/**", 1);
  return found.length > 0;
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

/** For a name that does not settle it. A file was read by the index; a host's member is known by its text. */
async function isPli(server: Server, document: vscode.TextDocument): Promise<boolean> {
  const head = HOST_SCHEMES.includes(document.uri.scheme) ? document.getText(new vscode.Range(0, 0, 2000, 0)) : "";
  const text = /\b(PROC|PROCEDURE|DCL|DECLARE)\b[^;]*;/i.test(head) ? head : undefined;
  if (!server.wanted && !text) return false;
  const params = { uri: document.uri.toString(), text };
  return (await server.request("branchline/language", params).catch(() => null)) === "pli";
}

export function adoptUnclaimedFiles(server: Server): vscode.Disposable {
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
  const byContent = async (): Promise<void> => {
    for (const { document } of vscode.window.visibleTextEditors) {
      if (unclaimed(document) && (await isPli(server, document)) && unclaimed(document)) adopt(document);
    }
  };
  vscode.workspace.textDocuments.forEach(byName);
  void byContent();
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(byName),
    vscode.window.onDidChangeVisibleTextEditors(byContent),
    server.onDidChange(byContent),
  );
}

/** Where the extension steps in between VS Code and the server's standard features. */
import * as vscode from "vscode";
import type { LanguageClient, Middleware } from "vscode-languageclient/node";
import { joinGhostTextUndo } from "./ghostText";
import { isForeign } from "./languages";

/** Where another extension serves PL/I, its diagnostics, colours, outline and folding are the only ones. */
const yieldToOtherExtensions: Middleware = {
  handleDiagnostics: (uri, diagnostics, next) => next(uri, isForeign(uri) ? [] : diagnostics),
  provideDocumentSemanticTokens: (document, token, next) => (isForeign(document.uri) ? null : next(document, token)),
  provideDocumentSymbols: (document, token, next) => (isForeign(document.uri) ? null : next(document, token)),
  provideFoldingRanges: (document, context, token, next) =>
    isForeign(document.uri) ? null : next(document, context, token),
};

/** Only the word at the cursor gets the full hover. Elsewhere the mouse may just be passing. */
function quietHover(client: () => LanguageClient): Middleware["provideHover"] {
  return async (document, position, token, next) => {
    const editor = vscode.window.activeTextEditor;
    const word = document.getWordRangeAtPosition(position) ?? new vscode.Range(position, position);
    if (editor?.document === document && word.contains(editor.selection.active)) return next(document, position, token);
    const { code2ProtocolConverter, protocol2CodeConverter } = client();
    const params = code2ProtocolConverter.asTextDocumentPositionParams(document, position);
    const hover = await client()
      .sendRequest<null>("branchline/passingHover", params, token)
      .catch(() => null);
    return protocol2CodeConverter.asHover(hover);
  };
}

export function middleware(client: () => LanguageClient): Middleware {
  return {
    ...yieldToOtherExtensions,
    provideHover: quietHover(client),
    workspace: { handleApplyEdit: joinGhostTextUndo },
  };
}

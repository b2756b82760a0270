/** Wires the parts together. The server starts when a PL/I or Python file or a command first needs it. */
import * as vscode from "vscode";
import { runAugmentation } from "./augment";
import { CurrentEditor } from "./current";
import { generateExample, synthesize, trySynthesis } from "./editing";
import { Extras } from "./extras";
import { markRareLines } from "./gutter";
import { log, showError } from "./log";
import { Panel } from "./panel";
import { panelHost } from "./panelHost";
import { adoptUnclaimedFiles, languageOf } from "./pli";
import { exportReport } from "./report";
import { Server } from "./server";
import { change, configuration, Settings } from "./settings";
import { showPercentage, showSynthesis } from "./statusBar";

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const settings = new Settings(context);
  const server = (active = new Server(context, settings));
  const current = new CurrentEditor(context);
  const panel = new Panel(context, panelHost(server, settings, current));
  const extras = new Extras(context, () => server.restart());
  server.on("branchline/missingExtra", ({ extra }) => extras.offer(extra).catch(showError));

  const commands: Record<string, () => unknown> = {
    showCoverage: () => panel.show(),
    generateExample: () => generateExample(server),
    runAugmentation: () => runAugmentation(server),
    exportReport: () => exportReport(server),
    toggleGutter: () => change("gutter", !configuration().get("gutter")),
    hideTokenHover: () => change("tokenHover", false),
    synthesize: () => synthesize(server),
    trySynthesis: () => trySynthesis(context, server),
    installExtras: () => extras.ask(),
    setKey: () => settings.askForKey(),
    restart: () => server.restart(),
    showLogs: () => log.show(),
  };
  const startFor = (document: vscode.TextDocument): void => {
    if (languageOf(document) && !server.wanted) void server.restart();
  };
  const isPli = async (uri: vscode.Uri): Promise<boolean> =>
    server.wanted && (await server.request("branchline/language", { uri: uri.toString() }).catch(() => null)) === "pli";
  context.subscriptions.push(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`branchline.${name}`, () => Promise.resolve(run()).catch(showError)),
    ),
    adoptUnclaimedFiles(isPli, server.onDidChange),
    showPercentage(server, current),
    showSynthesis(server),
    markRareLines(context, server),
    server.onDidChange(() => panel.refresh()),
    current.onDidChange(() => panel.refresh()),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("branchline.python") && server.wanted) void server.restart();
    }),
  );
  vscode.workspace.textDocuments.forEach(startFor);
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}

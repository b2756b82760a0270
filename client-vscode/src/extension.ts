/** Wires the parts together. The server starts when the workspace has PL/I or Python, or a command needs it. */
import * as vscode from "vscode";
import { browseDataSet, runAugmentation } from "./augment";
import { CurrentEditor } from "./current";
import { atCursor, toggleComment, trySynthesis } from "./editing";
import { Extras } from "./extras";
import { offerGhostTextOnArrival } from "./ghostText";
import { markRareLines } from "./gutter";
import { adoptUnclaimedFiles, languageOf, workspaceHasSource } from "./languages";
import { log, notify, showError } from "./log";
import { Panel } from "./panel";
import { panelHost } from "./panelHost";
import { exportReport } from "./report";
import { Server } from "./server";
import { change, configuration, Settings } from "./settings";
import { showPercentage, showSynthesis } from "./statusBar";
import { ProgramViewer } from "./viewer";

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const settings = new Settings(context);
  const server = (active = new Server(context, settings));
  const current = new CurrentEditor(context);
  const viewer = new ProgramViewer(context);
  const panel = new Panel(context, panelHost(server, settings, current, viewer));
  const extras = new Extras(context, server);
  server.on("branchline/missingExtra", ({ extra }) => extras.offer(extra).catch(showError));

  const commands: Record<string, (argument?: unknown) => unknown> = {
    showCoverage: (language) => panel.show(typeof language === "string" ? language : current.language),
    generateExample: () => atCursor(server, "insertExample"),
    runAugmentation: () => runAugmentation(server, viewer),
    browseDataSet: (file) => browseDataSet(viewer, file instanceof vscode.Uri ? file : undefined),
    nextProgram: () => viewer.turn(1),
    previousProgram: () => viewer.turn(-1),
    exportReport: () => exportReport(server),
    toggleComment: () => toggleComment(server),
    toggleGutter: () => change("gutter", !configuration().get("gutter")),
    hideTokenHover,
    showTokenHover: () => change("tokenHover", true),
    synthesize: () => atCursor(server, "writeBody"),
    trySynthesis: () => trySynthesis(context, server),
    installExtras: () => extras.installWhatIsMissing(),
    setKey: () => settings.askForKey(),
    restart: () => restart(server),
    showLogs: () => log.show(),
  };
  const start = (): void => void (server.wanted || server.restart());
  const restartIfWanted = (): void => void (server.wanted && server.restart());
  const startFor = (document: vscode.TextDocument): void => void (languageOf(document) && start());
  context.subscriptions.push(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`branchline.${name}`, (argument?: unknown) =>
        Promise.resolve(run(argument)).catch(showError),
      ),
    ),
    adoptUnclaimedFiles(server),
    showPercentage(server, current),
    showSynthesis(server),
    markRareLines(context, server),
    offerGhostTextOnArrival(server),
    server.onDidChange(() => panel.tell({ news: "changed" })),
    current.onDidChange(() => panel.tell({ news: "changed" })),
    vscode.window.onDidChangeTextEditorSelection(() => panel.tell({ news: "moved" })),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidGrantWorkspaceTrust(restartIfWanted),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("branchline.python")) restartIfWanted();
    }),
  );
  vscode.workspace.textDocuments.forEach(startFor);
  if (!server.wanted) void workspaceHasSource().then((found) => found && start());
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}

async function hideTokenHover(): Promise<void> {
  await change("tokenHover", false);
  const message = "ASTer's tokens are hidden. “Branchline: Show ASTer's Tokens on Hover” brings them back.";
  notify("info", message, { Undo: () => change("tokenHover", true) });
}

async function restart(server: Server): Promise<void> {
  await server.restart();
  if (!server.failure) notify("info", "Branchline's server has been restarted.");
}

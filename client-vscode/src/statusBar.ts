/** The percentage in the status bar, and what synthesis is doing. */
import * as vscode from "vscode";
import type { CurrentEditor } from "./current";
import { messageOf, notify } from "./log";
import { percentage } from "./percentage";
import type { Status } from "./protocol";
import type { Server } from "./server";

const SYNTHESIS_STATES = {
  running: { icon: "loading~spin", words: "looking…" },
  found: { icon: "check", words: "found" },
  guess: { icon: "question", words: "only a guess" },
  none: { icon: "circle-slash", words: "not found" },
};
const SYNTHESIS_SHOWN_MS = 20_000;

export function showPercentage(server: Server, current: CurrentEditor): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("coverage", vscode.StatusBarAlignment.Right, 99);
  item.name = "Grammar coverage";
  let status: Status | undefined;
  const draw = (): void => {
    const languages = [...(status?.languages ?? [])].sort((a, b) => b.files - a.files);
    const shown = languages.find((each) => each.language === current.language) ?? languages[0];
    if (server.failure) {
      item.text = "$(warning) Branchline is off";
      item.tooltip = `${messageOf(server.failure)} Click to restart it.`;
      item.command = "branchline.restart";
    } else if (status && shown) {
      const [covered, nodes] = [shown.covered, shown.nodes].map((count) => count.toLocaleString("en"));
      item.text = `$(pie-chart) ${shown.title} ${percentage(shown.percent)}${status.indexing ? "…" : ""}`;
      item.tooltip =
        `The workspace makes ${covered} of ${nodes} choices in the grammar of ${shown.fullTitle}. ` +
        `${shown.notice ?? `It is counted with N=${status.unfold} and D=${status.depth}.`} Click to see the gaps.`;
      item.command = { title: "Show the gaps", command: "branchline.showCoverage", arguments: [shown.language] };
    } else return item.hide();
    item.show();
  };
  server.on("branchline/coverageChanged", (latest) => {
    status = latest;
    draw();
  });
  return vscode.Disposable.from(item, current.onDidChange(draw), server.onDidChange(draw));
}

/** The bar has room for a few words. The whole message is the tooltip, and a click shows it too. */
export function showSynthesis(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("synthesis", vscode.StatusBarAlignment.Left);
  item.name = "Synthesis from examples";
  item.command = "branchline.explainSynthesis";
  let timer: NodeJS.Timeout | undefined;
  let latest = "";
  server.on("branchline/synthesisStatus", ({ state, name, message }) => {
    clearTimeout(timer);
    if (state === "cancelled") return item.hide();
    const { icon, words } = SYNTHESIS_STATES[state];
    item.text = `$(${icon}) ${name}: ${words}`;
    item.tooltip = latest = message;
    item.show();
    timer = setTimeout(() => item.hide(), SYNTHESIS_SHOWN_MS);
  });
  return vscode.Disposable.from(
    item,
    vscode.commands.registerCommand(item.command, () => notify("info", latest)),
  );
}

/** The percentage in the status bar, and what synthesis is doing. */
import * as vscode from "vscode";
import type { CurrentEditor } from "./current";
import { percentage } from "./percentage";
import type { Status } from "./protocol";
import type { Server } from "./server";

const SYNTHESIS_ICONS = { running: "loading~spin", found: "check", none: "circle-slash" };
const SYNTHESIS_SHOWN_MS = 20_000;

export function showPercentage(server: Server, current: CurrentEditor): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("coverage", vscode.StatusBarAlignment.Right, 99);
  item.name = "Grammar coverage";
  item.command = "branchline.showCoverage";
  let status: Status | undefined;
  const draw = (): void => {
    const shown = status?.languages.find((each) => each.language === current.language) ?? status?.languages[0];
    if (!status || !shown) return item.hide();
    const [covered, nodes] = [shown.covered, shown.nodes].map((count) => count.toLocaleString("en"));
    item.text = `$(git-branch) ${shown.title} ${percentage(shown.percent)}${status.indexing ? "…" : ""}`;
    item.tooltip = `Grammar coverage: ${covered} of ${nodes} nodes with N=${status.unfold} and D=${status.depth}`;
    item.show();
  };
  server.on("branchline/coverageChanged", (latest) => {
    status = latest;
    draw();
  });
  return vscode.Disposable.from(item, current.onDidChange(draw));
}

export function showSynthesis(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("synthesis", vscode.StatusBarAlignment.Left);
  item.name = "Synthesis from examples";
  let timer: NodeJS.Timeout | undefined;
  server.on("branchline/synthesisStatus", ({ state, message }) => {
    clearTimeout(timer);
    if (state === "cancelled") return item.hide();
    // The message quotes the user's examples, in which `$(name)` would become an icon.
    item.text = `$(${SYNTHESIS_ICONS[state]}) ${message.slice(0, 100).replaceAll("$(", "\\$(")}`;
    item.tooltip = message;
    item.show();
    timer = setTimeout(() => item.hide(), SYNTHESIS_SHOWN_MS);
  });
  return item;
}

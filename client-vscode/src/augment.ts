/** The commands that write a data set for the gaps, and that page through one. */
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { ExplainedError, notify } from "./log";
import { percentage } from "./percentage";
import type { Augmented, Requests } from "./protocol";
import { besideTheCode, showReport } from "./report";
import type { Server } from "./server";
import type { Program, ProgramViewer } from "./viewer";

type Run = Parameters<Requests["branchline/augment"]>[0];

const TITLE = "Write programs for the gaps";
const ROWS = "programs.jsonl";
const AMOUNTS = [
  { label: "20 programs", goal: { count: 20 } },
  { label: "100 programs", goal: { count: 100 } },
  { label: "1,000 programs", goal: { count: 1000 } },
  { label: "Until no gap is left", goal: { until: 100 } },
];

export async function runAugmentation(server: Server, viewer: ProgramViewer): Promise<void> {
  const { languages } = await server.request("branchline/status", {});
  const choices = languages.map((each) => ({
    ...each,
    label: each.title,
    description: `${each.fullTitle}, ${percentage(each.percent)} covered`,
  }));
  if (choices.length === 0) throw new Error("There is no PL/I or Python to start from. Open a folder that has some.");
  const chosen = choices.length > 1 ? await vscode.window.showQuickPick(choices, { title: TITLE }) : choices[0];
  const amount = chosen && (await vscode.window.showQuickPick(AMOUNTS, { title: TITLE, placeHolder: "How many?" }));
  if (!amount) return;
  const value = unusedName(besideTheCode(`augmented-${chosen.language}`).fsPath);
  const prompt = "The folder to write to. Name an earlier run's folder to go on with it.";
  const out = await vscode.window.showInputBox({ title: TITLE, prompt, value });
  if (out) await write(server, viewer, { out, language: chosen.language, ...amount.goal });
}

async function write(server: Server, viewer: ProgramViewer, run: Run): Promise<void> {
  const result = await server.request("branchline/augment", run);
  const name = path.basename(result.out);
  const show = result.programs ? { "Show Programs": () => showPrograms(viewer, result.out) } : undefined;
  if (result.outcome === "occupied") {
    const out = unusedName(result.out);
    const message = `${name} holds other files, or programs for other code or settings. Nothing in it was changed.`;
    notify("warning", message, { [`Write to ${path.basename(out)}`]: () => write(server, viewer, { ...run, out }) });
  } else if (result.outcome === "cancelled") {
    const message = `Cancelled. ${name} keeps the ${programs(result.programs)} written so far.`;
    notify("info", message, { "Go On": () => write(server, viewer, run), ...show });
  } else {
    if (result.report) showReport(`Report of ${name}`, result.report);
    notify(result.stopped ? "warning" : "info", summary(result, name), show);
  }
}

function summary({ programs: all, added, stopped }: Augmented, name: string): string {
  const why = stopped ? ` It stopped early, because ${stopped}.` : "";
  if (added === all) return `Wrote ${programs(all)} to ${name}.${why}`;
  if (added === 0) return `${name} holds ${programs(all)} already, so none was added.${why}`;
  return `Added ${programs(added)} to ${name}, which now holds ${all.toLocaleString("en")}.${why}`;
}

function programs(count: number): string {
  return `${count.toLocaleString("en")} program${count === 1 ? "" : "s"}`;
}

function unusedName(folder: string): string {
  const stem = folder.replace(/-\d+$/, "");
  let name = folder;
  for (let number = 2; existsSync(name); number++) name = `${stem}-${number}`;
  return name;
}

/** From the Explorer, `file` is a data set's rows. From the palette the user is asked for the folder. */
export async function browseDataSet(viewer: ProgramViewer, file?: vscode.Uri): Promise<void> {
  const options = { title: "A folder of generated programs", canSelectFolders: true, defaultUri: besideTheCode("") };
  const folder = file ? path.dirname(file.fsPath) : (await vscode.window.showOpenDialog(options))?.[0]?.fsPath;
  if (folder) await showPrograms(viewer, folder);
}

async function showPrograms(viewer: ProgramViewer, folder: string): Promise<void> {
  const lines = (await readFile(path.join(folder, ROWS), "utf8").catch(() => "")).split("\n");
  const rows = lines.flatMap(parseRow);
  if (rows.length === 0) {
    const remedy = { "Write Programs…": () => vscode.commands.executeCommand("branchline.runAugmentation") };
    throw new ExplainedError(`${path.basename(folder)} has no ${ROWS} with programs in it.`, remedy);
  }
  await viewer.show(rows);
}

/** A run that is still writing may have left half a line. */
function parseRow(line: string): Program[] {
  try {
    const { language, text } = JSON.parse(line) as Partial<Program>;
    return language && typeof text === "string" ? [{ language, text }] : [];
  } catch {
    return [];
  }
}

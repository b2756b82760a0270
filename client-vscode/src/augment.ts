/** The command that writes a data set for the gaps. The server shows the progress and hears Cancel. */
import * as vscode from "vscode";
import { plain } from "./log";
import { besideTheCode, offerToOpen } from "./report";
import type { Server } from "./server";

const TITLE = "Write programs for the gaps";
const AMOUNTS = [
  { label: "20 programs", goal: { count: 20 } },
  { label: "100 programs", goal: { count: 100 } },
  { label: "1,000 programs", goal: { count: 1000 } },
  { label: "Until every node is covered", goal: { until: 100 } },
];

export async function runAugmentation(server: Server): Promise<void> {
  const { languages } = await server.request("branchline/status", {});
  const choices = languages.map((each) => ({ ...each, label: each.title, description: `${each.percent}% covered` }));
  if (choices.length === 0) throw new Error("There is no PL/I or Python here to start from.");
  const chosen = choices.length > 1 ? await vscode.window.showQuickPick(choices, { title: TITLE }) : choices[0];
  const amount = chosen && (await vscode.window.showQuickPick(AMOUNTS, { title: TITLE, placeHolder: "How many?" }));
  if (!amount) return;
  const value = besideTheCode(`augmented-${chosen.language}`).fsPath;
  const out = await vscode.window.showInputBox({ title: TITLE, prompt: "The folder to write to", value });
  if (!out) return;
  const result = await server.request("branchline/augment", { out, language: chosen.language, ...amount.goal });
  const gains = result.languages.map(({ before, after }) => ` Coverage with them: ${before}% → ${after}%.`).join("");
  const message = `Wrote ${result.programs.toLocaleString("en")} programs to ${result.out}.${gains} ${result.stopped ?? ""}`;
  await offerToOpen(plain(message), vscode.Uri.file(result.report));
}

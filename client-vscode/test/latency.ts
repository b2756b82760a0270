/** Times an edit until the panel shows it. The arguments are a folder of PL/I, a file in it, and a line of statements. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { required } from "./codeServer";
import { Workbench } from "./workbench";

const [folder = "", file = "", line = ""] = process.argv.slice(2);
const EDITS = 20;

/** A clock of the CPU time that the browser, VS Code and the server use together. Load hardly moves it. Linux only. */
function cpuClock(): () => number {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,comm="], { encoding: "utf8" }).trim().split("\n");
  const rows = table.filter((row) => !row.endsWith(" ps")).map((row) => row.trim().split(/\s+/).map(Number));
  const below = (parent?: number): (number | undefined)[] =>
    rows.filter((row) => row[1] === parent).flatMap(([id]) => [id, ...below(id)]);
  const ticks = (id?: number): number => {
    try {
      const fields = readFileSync(`/proc/${id}/stat`, "utf8").split(") ").at(-1)?.split(" ") ?? [];
      return Number(fields[11]) + Number(fields[12]);
    } catch {
      return 0;
    }
  };
  const ours = below(process.pid);
  return () => 10 * ours.map(ticks).reduce((a, b) => a + b);
}

function spread(times: number[]): string {
  times.sort((a, b) => a - b);
  return `median ${times[EDITS / 2]} ms, 95th percentile ${times[EDITS * 0.95 - 1]} ms`;
}

/** Each edit visits a node for the first time, or takes that visit back, so the gaps are ranked anew as well. */
async function measure(code: Workbench, label: string): Promise<void> {
  await code.open(file, Number(line), 2);
  await code.page.keyboard.insertText("DELAY(1);");
  await pause(3000);
  const cpu = cpuClock();
  const times: number[] = [];
  const work: number[] = [];
  for (let edit = -2; edit < EDITS; edit++) {
    await pause(700);
    const typed = code.page.evaluate(
      () =>
        new Promise<number>((resolve) =>
          addEventListener("keydown", () => resolve(Date.now()), { capture: true, once: true }),
        ),
    );
    const shown = code.panel.locator("main").evaluate(
      (main) =>
        new Promise<number>((resolve) => {
          const observer = new MutationObserver(() => {
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
          });
          observer.observe(main, { subtree: true, characterData: true, childList: true });
        }),
    );
    await pause(200);
    const before = cpu();
    await code.page.keyboard.press(edit % 2 ? "Control+Y" : "Control+Z");
    const milliseconds = (await shown) - (await typed);
    if (edit < 0) continue;
    times.push(milliseconds);
    work.push(cpu() - before);
  }
  await code.revert();
  console.log(`${label}: ${spread(times)}; CPU of all processes: ${spread(work)}`);
}

void Workbench.start({ folder, settings: { "branchline.python": required("PYTHON") } }).then(async (code) => {
  try {
    await code.open(file);
    await code.command("View: Close Primary Side Bar");
    await code.command("Branchline: Show Grammar Coverage");
    await code.panel.locator("body:not(.indexing) #covered").waitFor({ timeout: 900_000 });
    console.log((await code.panel.locator(".counts").innerText()).replaceAll("\n", " "));
    await measure(code, "overview");
    await code.showRule("block");
    await code.panel.locator("[data-context]", { hasText: /^procedure/ }).click();
    await measure(code, "statement sequence, N=2");
    await code.panel.locator("#unfold").selectOption("4");
    await code.panel.getByText("5 or more", { exact: true }).waitFor();
    await measure(code, "statement sequence, N=4");
  } finally {
    await code.stop();
  }
});

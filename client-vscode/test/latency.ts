/** Times an edit until the panel shows it. The arguments are a folder of PL/I, a file in it, and a line of statements. */
import { setTimeout as pause } from "node:timers/promises";
import { required } from "./codeServer";
import { Workbench } from "./workbench";

const [folder = "", file = "", line = ""] = process.argv.slice(2);
const EDITS = 20;

/** Each edit visits a node for the first time, or takes that visit back, so the paths are planned anew as well. */
async function measure(code: Workbench, label: string): Promise<void> {
  await code.open(file, Number(line), 2);
  await code.page.keyboard.insertText("DELAY(1);");
  await pause(3000);
  const times: number[] = [];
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
    await code.page.keyboard.press(edit % 2 ? "Control+Y" : "Control+Z");
    const milliseconds = (await shown) - (await typed);
    if (edit >= 0) times.push(milliseconds);
  }
  await code.revert();
  times.sort((a, b) => a - b);
  console.log(`${label}: median ${times[EDITS / 2]} ms, 95th percentile ${times[EDITS * 0.95 - 1]} ms`);
}

void Workbench.start({ folder, settings: { "branchline.python": required("PYTHON") } }).then(async (code) => {
  try {
    await code.open(file);
    await code.command("View: Close Primary Side Bar");
    await code.command("Branchline: Show Grammar Coverage");
    await code.panel.locator("body:not(.indexing) #covered").waitFor({ timeout: 900_000 });
    console.log((await code.panel.locator(".facts").innerText()).replaceAll("\n", " "));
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

/** Draws the pictures of docs/images. The argument is where to put them. */
import { cpSync } from "node:fs";
import * as path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { required } from "./codeServer";
import { eventually, Workbench } from "./workbench";

const out = process.argv.at(-1) ?? "";
const SHOWN = "payroll.pli";
const settings = {
  "branchline.python": required("PYTHON"),
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.activityBar.location": "hidden",
  "window.commandCenter": false,
  "window.menuBarVisibility": "hidden",
  "window.customTitleBarVisibility": "never",
  "workbench.layoutControl.enabled": false,
  "editor.fontFamily": "JetBrains Mono",
  "editor.fontSize": 12,
};

async function draw(code: Workbench): Promise<void> {
  const shoot = async (name: string, clip?: { x: number; y: number; width: number; height: number }): Promise<void> => {
    await code.command("Notifications: Clear All Notifications");
    await code.page.mouse.move(0, 0);
    await pause(1500);
    await code.page.screenshot({ path: path.join(out, `${name}.png`), clip });
  };
  const theme = async (name: string, style: string): Promise<void> => {
    code.server.configure({ "workbench.colorTheme": name });
    await code.panel.locator(`body.${style}`).waitFor();
  };
  await code.open(SHOWN, 32);
  await code.command("View: Close Primary Side Bar");
  await code.command("Branchline: Show Grammar Coverage");
  await code.panel.locator("#covered").waitFor();
  await code.page.locator(".part.editor .monaco-sash.vertical").first().hover();
  await code.page.mouse.down();
  await code.page.mouse.move(590, 400, { steps: 4 });
  await code.page.mouse.up();
  await code.panel.locator("body:not(.indexing) #covered").waitFor({ timeout: 600_000 });
  await code.panel.locator(".gap", { hasText: "inside AND" }).first().click();
  await code.panel.locator("#drawer pre").waitFor();
  await shoot("overview");

  await code.panel.locator("#close").click();
  await theme("Default Light Modern", "vscode-light");
  await code.showRule("put_option");
  await code.nodes(/^EDIT: \d/).click();
  await code.panel.locator(".locations button").nth(2).waitFor();
  await shoot("diagram");

  await theme("Default Dark Modern", "vscode-dark");
  await code.command("View: Close All Editors");
  await code.command("Branchline: Try Synthesis on a Sample");
  await eventually(() => code.editor.locator(".ghost-text-decoration").first().waitFor());
  await pause(1000);
  await code.page.screenshot({ path: path.join(out, "synthesis.png"), clip: { x: 0, y: 0, width: 640, height: 210 } });
}

void Workbench.start({ files: { "workspace/README.md": "" }, settings }, { width: 1440, height: 900 }).then(
  async (code) => {
    try {
      cpSync("../examples/pli", path.join(code.server.home, "workspace"), { recursive: true });
      await draw(code);
    } finally {
      await code.stop();
    }
  },
);

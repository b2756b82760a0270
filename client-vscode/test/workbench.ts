/** Driving VS Code's window as a user does. Nothing here sleeps for a result: it waits for it, generously. */
import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { type Browser, chromium, type FrameLocator, type Locator, type Page } from "playwright-core";
import { CodeServer, type Profile } from "./codeServer";

let patience = 90_000;

export function launchBrowser(): Promise<Browser> {
  const executablePath = (process.env.PATH ?? "")
    .split(path.delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => path.join(folder, name)))
    .find(existsSync);
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu", "--no-proxy-server"];
  return chromium.launch({ executablePath, args });
}

/** Repeats `attempt` until it no longer throws. */
export async function eventually<T>(attempt: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + patience;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await pause(100);
    }
  }
}

/** For a step inside `eventually`: VS Code drops a key or a hover that comes too early. */
export const SOON = { timeout: 3000 };

export class Workbench {
  private constructor(
    readonly server: CodeServer,
    private readonly browser: Browser,
    readonly page: Page,
  ) {}

  static async start(profile: Profile, viewport = { width: 1440, height: 900 }, scale = 1): Promise<Workbench> {
    const server = new CodeServer(profile);
    const [address, browser] = await Promise.all([server.start(), launchBrowser()]);
    const page = await browser.newPage({ viewport, deviceScaleFactor: scale });
    page.setDefaultTimeout(patience);
    await page.goto(address);
    await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
    return new Workbench(server, browser, page);
  }

  async stop(): Promise<void> {
    await this.browser.close();
    await this.server.stop();
  }

  /** After a failed test, leaves a picture of the window and the extension's log in build/. */
  async keepEvidence(context: object): Promise<void> {
    const { name, passed } = context as { name: string; passed?: boolean };
    if (passed !== false) return;
    // The later tests share this window, and may well fail with it: they should not each wait so long.
    this.page.setDefaultTimeout((patience = 40_000));
    const stem = path.join("build/failures", name.replaceAll(/\W+/g, "-").slice(0, 60));
    await this.page.screenshot({ path: `${stem}.png` });
    writeFileSync(`${stem}.log`, this.server.log());
  }

  async press(text: string | RegExp, button: string): Promise<void> {
    await this.notification(text).getByRole("button", { name: button, exact: true }).click();
  }

  /** Accepts a file dialog, with `file` typed in. */
  async choosePath(file: string): Promise<void> {
    const input = this.page.locator(".quick-input-box input");
    await eventually(async () => assert.ok((await input.inputValue()).startsWith("/")));
    await eventually(async () => {
      await input.fill(file, SOON);
      await pause(500);
      assert.equal((await input.inputValue()).replace(/\/$/, ""), file);
    });
    await this.page.keyboard.press("Enter");
  }

  newPage(): Promise<Page> {
    return this.browser.newPage();
  }

  /** The webview in sight: the coverage panel, or a report. */
  get panel(): FrameLocator {
    return this.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  }

  /** The editor in the first group. */
  get editor(): Locator {
    return this.page.locator(".editor-group-container .monaco-editor").first();
  }

  get statusBar(): Locator {
    return this.page.locator(".statusbar");
  }

  /** The percentage in the status bar. */
  async percentage(): Promise<number> {
    return Number(/([\d.]+)%/.exec(await this.statusBar.getByText(/(PL\/I|Python) [\d.]+%$/).innerText())?.[1]);
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-list-item", { hasText: text });
  }

  /** Types into the quick input, and chooses the row that has `label`. */
  async pick(typed: string, label: string): Promise<void> {
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(typed, SOON);
      await this.row(label).click(SOON);
    });
  }

  row(label: string): Locator {
    const whole = new RegExp(`^${label.replaceAll(/[.()?+]/g, "\\$&")}$`);
    return this.page.locator(".quick-input-list .label-name", { hasText: whole }).first();
  }

  command(title: string): Promise<void> {
    return this.pick(`>${title}`, title);
  }

  /** Opens a file in the first group, with the cursor at a line and column that count from 1. */
  async open(name: string, line = 1, column = 1): Promise<void> {
    await this.command("View: Focus First Editor Group");
    await this.pick(`${name}:${line}:${column}`, name);
    await this.page.locator(".editor-group-container.active .tab.active", { hasText: name }).waitFor();
    await this.statusBar.getByText(`Ln ${line}, Col ${column}`).waitFor();
  }

  /** The lines in sight, from the top down. */
  text(): Promise<string> {
    return this.editor.locator(".view-lines > .view-line").evaluateAll((lines: HTMLElement[]) =>
      lines
        // A line that has just been redrawn is out of the page, where it has no offset but keeps its style.
        .sort((a, b) => parseFloat(a.style.top) - parseFloat(b.style.top))
        .map((line) => line.textContent.replaceAll("\u00a0", " "))
        .join("\n"),
    );
  }

  async revert(): Promise<void> {
    await this.command("View: Focus First Editor Group");
    await this.command("File: Revert File");
    await this.page.locator(".editor-group-container.active .tab.active:not(.dirty)").waitFor();
  }

  /** The hover at the cursor, once it holds `text`. */
  hover(text: string | RegExp): Promise<string> {
    return eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+K");
      await this.page.keyboard.press("Control+I");
      return this.page.locator(".monaco-hover:visible", { hasText: text }).innerText(SOON);
    });
  }

  async codeAction(title: string): Promise<void> {
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+.");
      await this.page.locator(".action-widget").getByText(title, { exact: true }).waitFor(SOON);
    });
    const focused = this.page.locator(".action-widget .monaco-list-row.focused .title");
    await eventually(async () => {
      if ((await focused.innerText()) === title) return;
      await this.page.keyboard.press("ArrowDown");
      throw new Error(`${title} has not got the focus`);
    });
    await this.page.keyboard.press("Enter");
  }

  /** Opens a rule's diagram in the panel, through its search. */
  async showRule(rule: string): Promise<void> {
    const search = this.panel.locator("#search");
    await search.waitFor({ state: "attached" });
    if (!(await search.isVisible())) await this.panel.locator("#back").click();
    await search.fill(rule);
    await this.panel.locator(`#rule-${rule}`).click();
    await this.panel.locator("h1 code").getByText(rule, { exact: true }).waitFor();
    await search.evaluate((input: HTMLInputElement) => {
      input.value = "";
      input.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }

  /** The nodes of the open diagram whose tooltip matches, such as `/^LEAVE: 2 visits/`. */
  nodes(title: RegExp): Locator {
    return this.panel.locator(".node", { hasText: title });
  }
}

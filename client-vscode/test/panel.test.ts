/** The coverage panel, in one window of a real VS Code that has nothing installed but the .vsix. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import { required } from "./codeServer";
import { FILES, LANGUAGES, LEDGER } from "./samples";
import { eventually, Workbench } from "./workbench";

let code: Workbench;
before(async () => {
  const files = { ...FILES, "production/big.pli": " BIG: PROC;\n   STOP;\n END;\n" };
  code = await Workbench.start({ files, settings: { "branchline.python": required("PYTHON") } });
});
afterEach((context) => code.keepEvidence(context));
after(() => code.stop());

const overview = async (language: string): Promise<void> => {
  await code.panel.locator(`#tab-${language}`).click();
  await code.panel.locator(`#tab-${language}[aria-current=true]`).waitFor();
  await code.panel.locator("#covered").waitFor();
};

test("a folder shows its percentage with no file open, and a click on that shows its language's gaps", async () => {
  await code.percentage();
  await code.open("orders.py");
  await code.statusBar.getByText(/Python [\d.]+%$/).click();
  await code.panel.locator("h1", { hasText: /^Python 3\.\d+ / }).waitFor();
  await code.open(LEDGER, 9);
  await code.statusBar.getByText(/PL\/I [\d.]+%$/).click();
  await code.panel.locator("h1", { hasText: /^PL\/I \(\w+\)/ }).waitFor();
  const fifth = code.panel.locator(".gap").nth(4);
  assert.ok(await fifth.evaluate((gap) => gap.getBoundingClientRect().bottom < innerHeight * 0.7));
});

test("a gap's example is one click away, and opening it leaves the figure and Insert's file as they were", async () => {
  const covered = await code.panel.locator("#covered").innerText();
  await code.panel.locator(".gap").first().click();
  await code.panel.locator("#open").click();
  await code.page.locator(".tab.active", { hasText: "example.pli" }).waitFor();
  await eventually(async () => assert.match(await code.text(), /PROC/i));
  await code.panel.locator("#another").click();
  await code.panel.locator("#drawer[aria-busy=false] h2", { hasText: LEDGER }).waitFor();
  assert.equal(await code.panel.locator("#covered").innerText(), covered);
  await code.panel.locator("#close").click();
});

test("search knows abbreviations and phrases, and puts the plain meaning first", async () => {
  const first = (): Promise<string | undefined> =>
    code.panel
      .locator(".list button:visible")
      .evaluateAll((rows: HTMLElement[]) => rows.sort((a, b) => a.offsetTop - b.offsetTop)[0]?.dataset.rule);
  const meant = {
    DCL: /^declare/,
    "GO TO": /^goto/,
    "DO WHILE": /^(do|loop)_/,
    "%INCLUDE": /^include/,
    "EXEC CICS": /^(exec|cics)/,
    "PUT SKIP": /^put/,
    SUBSTR: /^string_builtin/,
  };
  for (const [query, rule] of Object.entries(meant)) {
    await code.panel.locator("#search").fill(query);
    assert.match((await first()) ?? "", rule, query);
  }
  await code.panel.locator("#search").fill("");
});

test("the counts of unused rules and of errors lead to them", async () => {
  const unused = parseInt(await code.panel.locator("#unused").innerText());
  await code.panel.locator("#unused").click();
  assert.equal(await code.panel.locator(".list button:visible").count(), unused);
  await code.panel.locator("#search").fill("");
  await code.panel.locator("#errors").click();
  await code.panel.locator(".locations button", { hasText: "old/audit.pli:3" }).click();
  await code.statusBar.getByText("Ln 3, Col 1").waitFor();
  await code.panel.locator("#close").click();
  await code.command("View: Focus First Editor Group");
  await code.command("View: Close Editor");
});

for (const { name, file, blankLine, rule, typed, counted, missing, inserted } of LANGUAGES) {
  describe(name, () => {
    test("an edit changes a count, and the editor keeps the focus", async () => {
      await overview(name);
      await code.showRule(rule);
      await code.nodes(new RegExp(`^${counted}: never visited`)).waitFor();
      await code.open(file, blankLine);
      await code.page.keyboard.insertText(typed);
      await code.nodes(new RegExp(`^${counted}: 1 visit`)).waitFor();
      await code.page.keyboard.press("Control+Z");
      await code.nodes(new RegExp(`^${counted}: never visited`)).waitFor();
      await code.revert();
    });

    test("a click on an uncovered node previews an example, a double click inserts just that, and Ctrl+Z takes it back", async () => {
      await code.open(file, blankLine);
      const before = await code.text();
      await code.nodes(new RegExp(`^${missing}: never visited`)).click();
      const preview = await code.panel.locator("#drawer pre").innerText();
      assert.match(preview, inserted);
      await code.panel.locator("#insert").dblclick();
      await code.nodes(new RegExp(`^${missing}: \\d+ visit`)).waitFor();
      const text = await code.text();
      for (const line of preview.split("\n")) assert.ok(text.includes(line.trim()), `${line} is not in\n${text}`);
      await code.page.keyboard.press("Control+Z");
      await eventually(async () => assert.equal(await code.text(), before));
      await code.revert();
    });
  });
}

test("locations are text, tell two files of one name apart, and follow an edit to the construct's start", async () => {
  await overview("pli");
  await code.showRule("string_builtin");
  await code.nodes(/^TRIM: 3 visits/).click();
  const rows = code.panel.locator(".locations button");
  await rows.nth(2).waitFor();
  assert.match(await rows.first().innerText(), /<img src=x onerror=alert\(1\)>[^]*<b>ledger\.pli:8/);
  assert.equal(await code.panel.locator("#drawer :is(img, b)").count(), 0);
  assert.deepEqual((await rows.locator("small").allInnerTexts()).slice(1).sort(), ["audit.pli:3", "old/audit.pli:2"]);
  await code.open(LEDGER, 2);
  await code.page.keyboard.insertText("\n".repeat(5));
  await rows.filter({ hasText: "ledger.pli:13" }).click();
  await code.statusBar.getByText("Ln 13, Col 11", { exact: true }).waitFor();
  await code.panel.locator("#close").click();
  await code.revert();
});

test("File counts the current file alone, shows no other figure, and follows a file of the other language", async () => {
  await code.open(LEDGER);
  await code.panel.locator("#file").click();
  await code.nodes(/^TRIM: 1 visit/).waitFor();
  assert.doesNotMatch(await code.panel.locator("#header").innerText(), /%/);
  await code.open("orders.py");
  await code.panel.locator("#file[aria-pressed=true]", { hasText: "orders.py" }).waitFor();
  await code.panel.locator(".counts", { hasText: "6 lines in 1 file" }).waitFor();
  await code.panel.locator("#workspace").click();
});

test("too large an N and D is refused with the controls in place, and Reset goes back", async () => {
  const usual = await code.percentage();
  await code.panel.locator("#unfold").selectOption("4");
  await code.panel.locator("#reset").waitFor();
  await code.panel.locator("#depth").selectOption("3");
  await code.panel.locator("#notice", { hasText: "N=4 and D=3" }).waitFor();
  assert.equal(await code.percentage(), usual);
  await code.panel.locator("#reset").click();
  await code.panel.locator("#notice").waitFor({ state: "hidden" });
  await code.command("Notifications: Clear All Notifications");
});

test("comparing with production code ranks its uses, until it is stopped", async () => {
  await overview("pli");
  await code.panel.locator("#compare").click();
  await code.row("A folder of production code…").click();
  await code.choosePath(path.join(code.server.home, "production"));
  await code.panel
    .locator(".gap", { hasText: /STOP.*1 use in 1 file/ })
    .first()
    .waitFor();
  await code.panel.locator("#uncompare").click();
  await code.panel.locator(".gap", { hasText: "in public code" }).first().waitFor();
});

test("N and D unfold a diagram, and setting them back leaves no override", async () => {
  await code.showRule("block");
  await code.panel.locator("#unfold").selectOption("4");
  await code.panel.getByText("5 or more", { exact: true }).waitFor();
  await code.panel.locator("[data-context]", { hasText: /^do/ }).click();
  await code.panel.locator("h1", { hasText: "in do" }).waitFor();
  assert.equal(await code.nodes(/^assignment_stmt: \d/).count(), 1);
  await code.panel.locator("#depth").selectOption("0");
  await code.panel.locator("h1 small").waitFor({ state: "detached" });
  await code.panel.locator("#depth").selectOption("1");
  await code.panel.locator("#unfold").selectOption("2");
  await code.panel.getByText("3 or more", { exact: true }).waitFor();
  await code.panel.locator("#reset").waitFor({ state: "detached" });
});

test("the panel keeps its scroll and its focused node while the counts change", async () => {
  const node = code.nodes(/^wait_stmt:/).first();
  await node.focus();
  const place = (): Promise<unknown> =>
    node.evaluate((element) => [scrollY > 0 && scrollY, element === document.activeElement]);
  const first = await place();
  assert.ok((first as unknown[]).every(Boolean));
  code.server.write("workspace/more.pli", " MORE: PROCEDURE; DETACH THREAD(T); END;\n");
  await code.nodes(/^detach_stmt: 1 visit/).waitFor();
  assert.deepEqual(await place(), first);
});

test("a diagram is walked by keyboard, and a rule's node opens that rule", async () => {
  await code
    .nodes(/^call_stmt:/)
    .first()
    .focus();
  await code.page.keyboard.press("ArrowDown");
  await code.page.keyboard.press("Enter");
  await code.panel.locator("h1", { hasText: "if_stmt" }).waitFor();
  await code.panel.locator(".opens", { hasText: "then_clause" }).click();
  await code.panel.locator("h1", { hasText: "then_clause" }).waitFor();
});

test("Export saves a report that turns its own pages, fits a phone and names nothing of the workspace", async () => {
  await code.command("Branchline: Export Coverage Report…");
  const file = path.join(code.server.home, "workspace/grammar-coverage.html");
  await code.choosePath(file);
  await code.notification("Saved the report").waitFor();
  const html = readFileSync(file, "utf8");
  assert.doesNotMatch(html, /ledger|onerror/i);
  const page = await code.newPage();
  await page.setContent(html);
  await page.locator("#search").fill("trim");
  await page.locator("#rule-string_builtin").click();
  await page
    .locator(".node.found", { hasText: /^TRIM: \d+ visits/ })
    .first()
    .waitFor();
  await page.setViewportSize({ width: 390, height: 800 });
  const drawing = page.locator(".railroad:visible");
  assert.ok(Number(await drawing.getAttribute("width")) <= 390);
  await page.close();
});

test("a killed server is restarted, and the panel follows again", async () => {
  await code.showRule("stop_stmt");
  const [killed] = code.server.languageServers();
  assert.ok(killed);
  process.kill(killed, "SIGKILL");
  await code.notification("stopped unexpectedly").waitFor();
  await code.open(LEDGER, 9);
  await code.page.keyboard.insertText("   STOP;");
  await code.nodes(/^STOP: 1 visit/).waitFor();
  await code.revert();
});

test("a reload restores the panel and leaves no old server behind", async () => {
  const [old] = code.server.languageServers();
  await code.command("Developer: Reload Window");
  await eventually(() => assert.ok(old && !code.server.languageServers().includes(old)));
  await code.nodes(/^STOP: never visited/).waitFor();
});

test("after five kills the server stays off, and says so with a button that brings it back", async () => {
  const killed: number[] = [];
  while (killed.length < 5) {
    await code.nodes(/^STOP/).first().waitFor();
    const id = await eventually(
      () => code.server.languageServers().find((each) => !killed.includes(each)) ?? assert.fail(),
    );
    killed.push(id);
    process.kill(id, "SIGKILL");
  }
  await code.statusBar.getByText("Branchline is off").waitFor();
  // VS Code holds back toasts that come in a burst, but lists them all.
  await code.command("Notifications: Show Notifications");
  await code.notification("stopped 5 times").waitFor();
  assert.equal(await code.notification(/create connection|Restarting server failed/).count(), 0);
  await code.command("Notifications: Clear All Notifications");
  await code.panel.locator("#notice button", { hasText: "Restart Server" }).click();
  await code.panel.locator("#notice").waitFor({ state: "hidden" });
  await code.command("Branchline: Restart Server");
  await code.notification("has been restarted").waitFor();
});

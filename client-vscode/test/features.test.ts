/** The features, in one window of a real VS Code that has nothing installed but the .vsix. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import * as path from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import { required } from "./codeServer";
import { FILES, LEDGER } from "./samples";
import { eventually, SOON, Workbench } from "./workbench";

let code: Workbench;
before(async () => {
  // The newest Python on the machine is found in trust.test.ts. This one is the same everywhere.
  code = await Workbench.start({ files: FILES, settings: { "branchline.python": required("PYTHON") } });
  await code.open(LEDGER);
  await code.statusBar.getByText(/PL\/I [\d.]+%$/).click();
  await code.panel.locator("#covered").waitFor();
});
afterEach((context) => code.keepEvidence(context));
after(() => code.stop());

const percentage = async (): Promise<number> =>
  Number(/([\d.]+)%/.exec(await code.statusBar.getByText(/(PL\/I|Python) [\d.]+%/).innerText())?.[1]);

const LANGUAGES = [
  {
    name: "pli",
    file: LEDGER,
    blankLine: 9,
    rule: "arithmetic_builtin",
    typed: "   TOTAL = ABS(TOTAL);",
    counted: "ABS",
    missing: "FLOOR",
    inserted: /FLOOR\(/,
    hoverAt: [5, 5],
    hovered: /do_stmt occurs once/,
  },
  {
    name: "python",
    file: "orders.py",
    blankLine: 5,
    rule: "unary_operation",
    typed: "    amount = ~amount",
    counted: "~",
    missing: "not",
    inserted: /\bnot /,
    hoverAt: [3, 6],
    hovered: /for_stmt occurs once/,
  },
];

for (const { name, file, blankLine, rule, typed, counted, missing, inserted, hoverAt, hovered } of LANGUAGES) {
  describe(name, () => {
    test("an edit changes a count, and the editor keeps the focus", async () => {
      await code.panel.locator(`#tab-${name}`).click();
      await code.showRule(rule);
      await code.nodes(new RegExp(`^${counted}: never visited`)).waitFor();
      await code.open(file, blankLine);
      await code.page.keyboard.insertText(typed);
      await code.nodes(new RegExp(`^${counted}: 1 visit`)).waitFor();
      await code.page.keyboard.press("Control+Z");
      await code.nodes(new RegExp(`^${counted}: never visited`)).waitFor();
      await code.revert();
    });

    test("a click on an uncovered node previews an example, and Insert covers it", async () => {
      await code.open(file, blankLine);
      await code.nodes(new RegExp(`^${missing}: never visited`)).click();
      const preview = await code.panel.locator("#drawer pre").innerText();
      assert.match(preview, inserted);
      await code.panel.locator("#insert").click();
      await code.nodes(new RegExp(`^${missing}: \\d+ visit`)).waitFor();
      const text = await code.text();
      for (const line of preview.split("\n")) assert.ok(text.includes(line.trim()), `${line} is not in\n${text}`);
      await code.revert();
    });

    test("the code action raises the percentage, and one undo takes it back", async () => {
      await code.open(file, blankLine);
      await code.nodes(new RegExp(`^${missing}: never visited`)).waitFor();
      const [text, percent] = [await code.text(), await percentage()];
      await code.codeAction("Generate under-covered example");
      await eventually(async () => assert.ok((await percentage()) > percent));
      await code.page.keyboard.press("Control+Z");
      await eventually(async () => assert.equal(await code.text(), text));
    });

    test("the hover gives the construct's count and its tokens", async () => {
      await code.open(file, ...hoverAt);
      assert.match(await code.hover(hovered), /ASTer:.*var_1=(I|order)\b/);
      await code.page.keyboard.press("Escape");
    });
  });
}

test("Hide in the token hover turns it off", async () => {
  await code.open("orders.py", 3, 6);
  await eventually(async () => {
    await code.hover("ASTer");
    await code.page.locator(".monaco-hover:visible").getByText("Hide").click(SOON);
  });
  await code.open("orders.py", 3, 6);
  await eventually(async () => assert.doesNotMatch(await code.hover("for_stmt"), /ASTer/));
  await code.page.keyboard.press("Escape");
});

describe("the panel", () => {
  test("lists a covered node's places as text, and jumps to one", async () => {
    await code.panel.locator("#tab-pli").click();
    await code.showRule("string_builtin");
    await code.nodes(/^TRIM: 2 visits/).click();
    const places = code.panel.locator(".places button");
    await places.nth(1).waitFor();
    assert.match(await places.first().innerText(), /<img src=x onerror=alert\(1\)>[^]*<b>ledger\.pli:8/);
    assert.equal(await code.panel.locator("#drawer :is(img, b)").count(), 0);
    await places.nth(1).click();
    await code.page.locator(".tab.active", { hasText: "audit.pli" }).waitFor();
    await code.panel.locator("#close").click();
  });

  test("counts the current file alone when asked", async () => {
    await code.open("audit.pli");
    await code.panel.locator("#file").click();
    await code.nodes(/^TRIM: 1 visit/).waitFor();
    await code.panel.locator("#workspace").click();
    await code.nodes(/^TRIM: 2 visits/).waitFor();
  });

  test("unfolds by N and D, and switches the enclosing construct", async () => {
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
  });

  test("keeps its scroll and its focused node while the counts change", async () => {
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

  test("is walked by keyboard, and a rule's node opens that rule", async () => {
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

  test("opens a proposed path's example as a program, which then covers it", async () => {
    await code.showRule("delay_stmt");
    await code.panel.locator("#example").click();
    await code.panel.locator("#open").click();
    await code.panel.locator(".title", { hasText: "100%" }).waitFor();
    await code.command("View: Revert and Close Editor");
    await code.panel.locator(".title b").getByText("0%", { exact: true }).waitFor();
  });
});

describe("PL/I with no other extension", () => {
  test("has colours, folding, an outline, comment toggling and diagnostics", async () => {
    await code.open(LEDGER, 4, 4);
    const colour = (word: string): Promise<string> =>
      code.editor
        .locator(".view-line span span", { hasText: word })
        .first()
        .evaluate((span) => getComputedStyle(span).color);
    await eventually(async () =>
      assert.equal(new Set([await colour("DECLARE"), await colour("NOTE"), await colour("img")]).size, 3),
    );
    await code.page.locator(".breadcrumbs-control").getByText("LEDGER", { exact: true }).waitFor();
    await code.page.keyboard.press("Control+/");
    await eventually(async () => assert.match(await code.text(), /\/\* TOTAL = 0; \*\//));
    await code.open(LEDGER, 9);
    await code.page.keyboard.insertText("   TOTAL = = 1;");
    await code.editor.locator(".squiggly-error").first().waitFor();
    await code.revert();
    await code.open(LEDGER, 5, 4);
    await eventually(async () => {
      await code.command("Unfold All");
      await code.command("Fold");
      await code.editor.locator(".inline-folded").waitFor(SOON);
      assert.match(await code.text(), /DO I = 1 TO 3;\n +END;/);
    });
    await code.command("Unfold All");
  });

  test("includes a member whose suffix other languages share", async () => {
    await code.open("rates.inc");
    await code.statusBar.locator('[id="status.editor.mode"]', { hasText: "PL/I" }).waitFor();
  });

  test("marks rare constructs in the gutter once asked to", async () => {
    const marks = code.editor.locator(".glyph-margin-widgets [class*=TextEditorDecorationType]");
    assert.equal(await marks.count(), 0);
    await code.command("Branchline: Toggle Marks on Rare Constructs");
    await marks.first().waitFor();
    await code.command("Branchline: Toggle Marks on Rare Constructs");
    await marks.first().waitFor({ state: "detached" });
  });
});

test("ghost text offers a function that fits its examples, and Tab accepts it", async () => {
  await code.open("initials.py", 8, 5);
  await eventually(async () => {
    await code.command("Trigger Inline Suggestion");
    await code.editor.locator(".ghost-text-decoration").first().waitFor({ timeout: 20_000 });
  });
  await code.statusBar.getByText(/initials: fits 2 examples \(\w+, \w+/).waitFor();
  await code.page.keyboard.press("Tab");
  await code.page.locator(".tab.active.dirty").waitFor();
  assert.match(await code.text(), /return .*name/);
  await code.revert();
});

test("beside a syntax error, Tab gives a body with its import and no placeholder, and one undo takes it back", async () => {
  await code.open("ways.py", 5, 30);
  await eventually(async () => {
    await code.command("Trigger Inline Suggestion");
    await code.editor
      .locator(".suggest-preview-text .view-line", { hasText: "factorial" })
      .waitFor({ timeout: 20_000 });
  });
  await code.page.keyboard.press("Tab");
  await eventually(async () => assert.match(await code.text(), /^import math\n[^]*\(n\):\n +return math.factorial/));
  await code.page.keyboard.press("Control+Z");
  await code.page.locator(".tab.active:not(.dirty)", { hasText: "ways.py" }).waitFor();
});

test("the augmentation command writes a data set", async () => {
  await code.command("Branchline: Write Programs for the Gaps…");
  await code.row("PL/I").click();
  await code.row("20 programs").click();
  await code.page.getByText("The folder to write to").first().waitFor();
  await code.page.keyboard.press("Enter");
  await code.notification(/Wrote 20 programs/).waitFor();
  const rows = readFileSync(path.join(code.server.home, "workspace/augmented-pli/programs.jsonl"), "utf8");
  assert.equal(rows.trim().split("\n").length, 20);
});

test("Export saves a report that turns its own pages and names nothing of the workspace", async () => {
  await code.command("Branchline: Export Coverage Report…");
  const file = path.join(code.server.home, "workspace/grammar-coverage.html");
  await code.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).waitFor();
  await eventually(async () => assert.match(await code.page.locator(".quick-input-box input").inputValue(), /\.html$/));
  await code.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await code.notification("Saved the report").waitFor();
  const html = readFileSync(file, "utf8");
  assert.doesNotMatch(html, /ledger|onerror/i);
  const page = await code.newPage();
  await page.setContent(html);
  await page.locator("#search").fill("trim");
  await page.locator("#rule-string_builtin").click();
  await page.locator(".node.found", { hasText: /^TRIM: \d+ visits/ }).waitFor();
  await page.close();
});

test("a key from secret storage reaches the LLM that the user named, and no settings file", async () => {
  const keys: unknown[] = [];
  const llm = createServer((request, response) => {
    keys.push(request.headers.authorization);
    response.writeHead(400).end("{}");
  });
  await once(llm.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${(llm.address() as AddressInfo).port}/v1`;
  code.server.configure({ "branchline.llmUrl": url, "branchline.llmModel": "stand-in" });
  await code.command("Branchline: Set a Key…");
  await code.row("LLM key").click();
  await code.page.locator(".quick-input-box input[type=password]").fill("open-sesame");
  await code.page.keyboard.press("Enter");
  await eventually(async () => {
    await code.open("orders.py", 5);
    await code.command("Branchline: Generate Under-Covered Example");
    await code.page.locator(".tab.active.dirty").waitFor();
    await code.revert();
    assert.ok(keys.includes("Bearer open-sesame"));
  });
  const written = ["User", "Machine"].map((scope) => readFileSync(`${code.server.home}/data/${scope}/settings.json`));
  assert.doesNotMatch([...written, code.server.log()].join(), /open-sesame/);
  code.server.configure({});
  llm.close();
});

test("a killed server is restarted, and the panel follows again", async () => {
  await code.showRule("stop_stmt");
  const [killed] = code.server.languageServers();
  assert.ok(killed);
  process.kill(killed, "SIGKILL");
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

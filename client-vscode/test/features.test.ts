/** What happens in the text, and the commands, in one window of a real VS Code that has nothing installed but the .vsix. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import * as path from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { required } from "./codeServer";
import { FILES, HOST_EXTENSION, LANGUAGES, LEDGER } from "./samples";
import { eventually, SOON, Workbench } from "./workbench";

let code: Workbench;
before(async () => {
  // The newest Python on the machine is found in trust.test.ts. This one is the same everywhere.
  const settings = { "branchline.python": required("PYTHON") };
  code = await Workbench.start({ files: { ...FILES, ...HOST_EXTENSION }, settings });
});
afterEach((context) => code.keepEvidence(context));
after(() => code.stop());

/** How many of a language's nodes are covered, from the status bar's tooltip. */
async function covered(language: string): Promise<number> {
  const item = code.statusBar.locator(`[aria-label*="grammar of ${language === "pli" ? "PL/I" : "Python"}"]`);
  const label = await item.filter({ hasNotText: "…" }).first().getAttribute("aria-label");
  return Number(/makes ([\d,]+) of/.exec(label ?? "")?.[1]?.replace(",", ""));
}

for (const { name, file, blankLine, hoverAt, hovered } of LANGUAGES) {
  describe(name, () => {
    test("the code action names its gap, selects its example and raises the percentage; one undo takes it back", async () => {
      await code.open(file, blankLine);
      const [text, before] = [await code.text(), await covered(name)];
      await code.codeAction("Generate under-covered example");
      await code.notification(/fills the gap “.+”/).waitFor();
      await code.statusBar.getByText(/\(\d+ selected\)/).waitFor();
      await eventually(async () => assert.ok((await covered(name)) > before));
      await code.page.keyboard.press("Control+Z");
      await eventually(async () => assert.equal(await code.text(), text));
      await code.command("Notifications: Clear All Notifications");
    });

    test("the hover gives the construct's count and its tokens", async () => {
      await code.open(file, ...hoverAt);
      assert.match(await code.hover(hovered), /ASTer's syntax tokens[^]*var_1=(I|order)\b/);
      await code.page.keyboard.press("Escape");
    });
  });
}

test("a passing mouse gets a hover on a keyword and none on a name", async () => {
  await code.open("orders.py", 1, 1);
  const rest = async (line: number, column: number): Promise<void> => {
    const box = await code.editor.locator(".view-line > span", { hasText: "for order" }).boundingBox();
    assert.ok(box);
    await code.page.mouse.move(box.x + (box.width * column) / 24, box.y + box.height * (line - 2.5), { steps: 3 });
  };
  const hover = code.page.locator(".monaco-hover:visible", { hasText: "ASTer" });
  await eventually(async () => {
    await rest(3, 5.5);
    await hover.waitFor(SOON);
  });
  await code.page.mouse.move(0, 0);
  await hover.waitFor({ state: "hidden" });
  await rest(3, 20);
  await assert.rejects(hover.waitFor({ timeout: 1500 }));
});

test("Hide in the token hover turns it off, and says how to get it back", async () => {
  await code.open("orders.py", 3, 6);
  await eventually(async () => {
    await code.hover("ASTer");
    await code.page.locator(".monaco-hover:visible").getByText("Hide").click(SOON);
  });
  await code.notification("Show ASTer's Tokens on Hover").waitFor();
  await code.open("orders.py", 3, 6);
  await eventually(async () => assert.doesNotMatch(await code.hover("in the workspace"), /ASTer/));
  await code.command("Branchline: Show ASTer's Tokens on Hover");
  await code.hover("ASTer");
  await code.page.keyboard.press("Escape");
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

  test("comments a numbered line out inside its margins, and in again", async () => {
    await code.open("cards.pli", 2, 6);
    const text = await code.text();
    await code.page.keyboard.press("Control+/");
    await eventually(async () =>
      assert.ok((await code.text()).includes(`${"   /* CALL FIRST; */".padEnd(72)}00002000`)),
    );
    await code.page.keyboard.press("Control+/");
    await eventually(async () => assert.equal(await code.text(), text));
    await code.revert();
  });

  test("serves and counts a member that is opened from a host", async () => {
    await code.open("cards.pli");
    const before = await covered("pli");
    await code.command("Open the Member");
    await code.page.locator(".tab.active", { hasText: "MEMBER" }).waitFor();
    await code.editor.locator(".squiggly-error").first().waitFor();
    await eventually(async () => assert.ok((await covered("pli")) > before));
    await code.command("View: Close Editor");
  });

  test("includes a member whose suffix other languages share", async () => {
    await code.open("rates.inc");
    await code.statusBar.locator('[id="status.editor.mode"]', { hasText: "PL/I" }).waitFor();
  });

  test("marks rare constructs in the gutter, with the reason, once asked to", async () => {
    const marks = code.editor.locator(".glyph-margin-widgets [class*=TextEditorDecorationType]");
    assert.equal(await marks.count(), 0);
    await code.command("Branchline: Toggle Marks on Rare Constructs");
    await marks.first().waitFor();
    const afterLines = (spans: Element[]): string =>
      spans.map((span) => getComputedStyle(span, "::after").content).join();
    await eventually(async () =>
      assert.match(
        await code.editor.locator(".view-line span").evaluateAll(afterLines),
        /(once|twice) in the workspace/,
      ),
    );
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
  await code.statusBar.getByText("initials: found").waitFor();
  await code.page.keyboard.press("Tab");
  await code.page.locator(".tab.active.dirty").waitFor();
  assert.match(await code.text(), /return .*name/);
  await code.revert();
});

test("a click into `pass` brings ghost text, and Write the body is the first action", async () => {
  await code.open("shout.py");
  await code.editor.locator(".view-line span span", { hasText: "pass" }).click();
  await code.editor.locator(".suggest-preview-text .view-line", { hasText: "upper" }).waitFor();
  await eventually(async () => {
    await code.page.keyboard.press("Escape");
    await code.page.keyboard.press("Control+.");
    const first = code.page.locator(".action-widget .monaco-list-row.action .title").first();
    assert.equal(await first.innerText(SOON), "Write the body from 2 examples");
  });
  await code.codeAction("Write the body from 2 examples");
  await eventually(async () => assert.match(await code.text(), /\(text\):\n +return text.upper\(\)/));
  await code.revert();
});

test("the action for an example in a new file opens that file", async () => {
  await code.open("orders.py", 5);
  await code.codeAction("Generate under-covered example in a new file");
  await code.page.locator(".tab.active", { hasText: "example_1.py" }).waitFor();
  assert.doesNotMatch(code.server.log() + code.server.log("remoteexthost.log"), /TypeError/);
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

describe("a data set", () => {
  const write = async (folder?: string): Promise<void> => {
    await code.command("Notifications: Clear All Notifications");
    await code.command("Branchline: Write Programs for the Gaps…");
    await code.row("Python").click();
    await code.row("20 programs").click();
    await code.page.getByText("The folder to write to").first().waitFor();
    if (folder) await code.page.locator(".quick-input-box input").fill(folder);
    await code.page.keyboard.press("Enter");
  };

  test("ends in its report, and its programs can be paged through", async () => {
    await write();
    await code.press("Wrote 20 programs to augmented-python", "Show Programs");
    await code.page.locator(".tab.active", { hasText: "program 1 of 20" }).waitFor();
    await code.page.getByRole("button", { name: /^Next Program/ }).click();
    await code.page.locator(".tab.active", { hasText: "program 2 of 20" }).waitFor();
    await code.panel.locator(".tabs button", { hasText: "generated" }).click();
    await code.panel.locator("#covered").waitFor();
    const rows = readFileSync(path.join(code.server.home, "workspace/augmented-python/programs.jsonl"), "utf8");
    assert.equal(rows.trim().split("\n").length, 20);
    await code.command("View: Close All Editors");
  });

  test("is not said to be written twice, and after an edit another folder is offered", async () => {
    await write("augmented-python");
    await code.notification("holds 20 programs already").waitFor();
    code.server.write("workspace/more.py", "assert not []\n");
    await write("augmented-python");
    await code.notification("Nothing in it was changed").getByText("Write to augmented-python-2").waitFor();
  });

  test("that waits for a hanging LLM has Cancel in sight, and cancelling is no error", async () => {
    let asked = 0;
    const llm = createServer(() => asked++);
    await once(llm.listen(0, "127.0.0.1").unref(), "listening");
    const url = `http://127.0.0.1:${(llm.address() as AddressInfo).port}/v1`;
    code.server.configure({ "branchline.llmUrl": url, "branchline.llmModel": "hanging" });
    await code.open("orders.py", 5);
    await eventually(async () => {
      await code.revert();
      await code.command("Branchline: Generate Under-Covered Example");
      await code.notification("Asking the LLM").getByText("Cancel").click(SOON);
    });
    const before = asked;
    await write("waiting");
    await eventually(() => assert.ok(asked > before));
    await code.press("Writing programs", "Cancel");
    await code.notification("Cancelled").locator(".codicon-info").waitFor();
    code.server.configure({});
    llm.close().closeAllConnections();
  });
});

test("Install the Model says so when there is nothing to install", async () => {
  await pause(800); // VS Code shows three notifications in that time, and no more.
  await code.command("Branchline: Install the Model…");
  await code.notification("the ASTer model is ready").waitFor();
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
  await code.notification("LLM key saved").waitFor();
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

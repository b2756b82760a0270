/** A window in Restricted Mode, beside another PL/I extension, on a Python that has nothing installed. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import * as path from "node:path";
import { after, afterEach, before, test } from "node:test";
import { required } from "./codeServer";
import { FILES } from "./samples";
import { eventually, Workbench } from "./workbench";

const BROKEN = " P: PROCEDURE;\n   X = = 1;\n END P;\n";
const LEAVES_A_MARK = "open(__file__ + '.ran', 'w')\n";
const NEIGHBOUR = {
  name: "neighbour",
  publisher: "tests",
  version: "1.0.0",
  engines: { vscode: "^1.91.0" },
  contributes: { languages: [{ id: "pl1", aliases: ["Neighbour"], extensions: [".pli"] }] },
};

let code: Workbench;
const inHome = (name: string): string => path.join(code.server.home, name);
const listing = (folder: string): string[] => readdirSync(inHome(folder), { recursive: true, encoding: "utf8" }).sort();
const starts = (): string[] => code.server.log().match(/Starting the bundled server.*/g) ?? [];

async function synthesize(): Promise<void> {
  await code.open("initials.py", 8, 5);
  await code.command("Branchline: Write Function from Its Examples");
  await eventually(async () => assert.match(await code.text(), /return /));
  await code.revert();
}

before(async () => {
  const files = {
    ...FILES,
    "extensions/tests.neighbour-1.0.0/package.json": JSON.stringify(NEIGHBOUR),
    "workspace/theirs.pli": BROKEN,
    "workspace/ours.pl1": BROKEN,
    "workspace/branchline.toml": "unfold = 3\n",
    "workspace/.vscode/settings.json": JSON.stringify({ "branchline.python": "/no/python/of/the/workspace" }),
    "workspace/branchline/__init__.py": LEAVES_A_MARK,
    "workspace/json.py": LEAVES_A_MARK,
    "workspace/sitecustomize.py": LEAVES_A_MARK,
  };
  code = await Workbench.start({ files, untrusted: true });
  execFileSync(required("PYTHON"), ["-m", "venv", "--without-pip", inHome("bare")]);
  // The real libraries, in the one folder that the extension's pip is let to look in.
  const { model } = JSON.parse(readFileSync("bundled/extras.json", "utf8")) as { model: string[] };
  execFileSync(required("PYTHON"), ["-m", "pip", "download", "--quiet", "--dest", inHome("wheels"), ...model]);
});
afterEach((context) => code.keepEvidence(context));
after(() => code.stop());

test("with no setting and no trust, a Python is found and the neighbour keeps its files and its errors", async () => {
  await code.statusBar.getByText("Restricted Mode").waitFor();
  await code.open("theirs.pli");
  await code.statusBar.getByText(/PL\/I [\d.]+%$/).waitFor();
  await code.statusBar.getByText("Neighbour").waitFor();
  await code.open("ours.pl1");
  await code.editor.locator(".squiggly-error").first().waitFor();
  await code.statusBar.locator('[id="status.problems"][aria-label^="Errors: 1"]').waitFor();
});

test("branchline.toml holds until the user sets a value, which applies with no restart", async () => {
  const item = (n: number): Promise<void> => code.statusBar.locator(`[aria-label*="N=${n} and"]`).first().waitFor();
  await item(3);
  code.server.configure({ "branchline.unfold": 1 });
  await item(1);
  code.server.configure({});
  await item(3);
  assert.equal(starts().length, 1);
});

test("a setting that names no Python says so", async () => {
  code.server.configure({ "branchline.python": inHome("nothing") });
  await code.notification("which is not Python 3.11 or later").waitFor();
  await eventually(() => assert.deepEqual(code.server.languageServers(), []));
});

test("without NumPy synthesis works, the offer gives its size, and a No is remembered", async () => {
  code.server.configure({ "branchline.python": inHome("bare/bin/python") });
  await eventually(() => assert.equal(starts().length, 2));
  await synthesize();
  const offer = code.notification(/needs NumPy.*about \d+ MB/);
  await offer.getByRole("button", { name: "No", exact: true }).click();
  await code.command("Branchline: Restart Server");
  await eventually(() => assert.equal(starts().length, 3));
  await synthesize();
  await eventually(() => assert.match(code.server.log(), /Not offering the model/));
  assert.equal(await offer.count(), 0);
});

test("Install puts the real libraries in an environment of the extension's own, and leaves the user's as it was", async () => {
  const untouched = listing("bare");
  await code.command("Branchline: Install the Model…");
  await code.press("needs NumPy", "Install");
  await code.notification("Installed.").waitFor();
  await eventually(() => assert.match(starts().at(-1) ?? "", /globalStorage/));
  await synthesize();
  await code.command("Branchline: Install the Model…");
  await code.notification("the ASTer model is ready").waitFor();
  assert.equal(code.server.log().match(/Not offering/g)?.length, 1);
  assert.equal(await code.notification(/ASTer|model/).count(), 1, "nothing says that the model failed");
  assert.deepEqual(listing("bare"), untouched);
});

test("nothing of the workspace was run", () => {
  assert.deepEqual(
    listing("workspace").filter((file) => /\.ran$|__pycache__/.test(file)),
    [],
  );
});

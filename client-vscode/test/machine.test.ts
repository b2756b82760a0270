/** The choice of a Python and of pip's index, which need no VS Code. */
import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { after, test } from "node:test";
import { installs } from "../src/installPlan";
import { discover } from "../src/python";

const root = mkdtempSync(path.join(os.tmpdir(), "branchline-"));
after(() => rmSync(root, { recursive: true }));

/** A stand-in that reports a version, and leaves a mark when it is run. */
function python(name: string, version: number[], released = true): string {
  const executable = path.join(root, name);
  mkdirSync(path.dirname(executable), { recursive: true });
  const script = `#!/bin/sh\n: > "$0.ran"\necho '${JSON.stringify({ executable, version, released })}'\n`;
  writeFileSync(executable, script, { mode: 0o755 });
  return executable;
}

test("the newest released Python comes first, and none that is too old or forbidden is offered", async () => {
  const older = python("a/python3", [3, 98, 9]);
  const newest = python("b/python3.99", [3, 99, 0]);
  const unreleased = python("b/python", [3, 100, 0], false);
  const forbidden = python("workspace/bin/python3", [3, 101, 0]);
  python("c/python3", [3, 10, 14]);
  symlinkSync(forbidden, path.join(root, "c/python"));
  process.env.PATH = ["workspace/bin", "a", "b", "c"].map((folder) => path.join(root, folder)).join(path.delimiter);
  process.env.HOME = process.env.PYENV_ROOT = root;
  const found = (await discover([path.join(root, "workspace")])).map(({ executable }) => executable);
  assert.deepEqual(
    found.filter((executable) => executable.startsWith(root)),
    [newest, older, unreleased],
  );
  assert.ok(existsSync(`${newest}.ran`) && !existsSync(`${forbidden}.ran`));
});

test("PyTorch comes from its own index on Windows alone, and a user's own index is never passed over", () => {
  const steps = (
    platform: NodeJS.Platform,
    pipConfiguration?: string,
    requirements = ["torch>=2.5", "numpy"],
  ): string[] => installs(requirements, { platform, pipConfiguration }).map((words) => words.join(" "));
  assert.match(steps("win32", "").join(), /^--index-url \S+cu\d+ torch>=2.5,torch>=2.5 numpy$/);
  assert.deepEqual(steps("win32", "", ["numpy"]), ["numpy"]);
  for (const usual of [steps("linux", ""), steps("win32", "global.index-url='x'"), steps("win32")])
    assert.deepEqual(usual, ["torch>=2.5 numpy"]);
});

/** The choice of a Python and of a PyTorch build, which need no VS Code. */
import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { after, test } from "node:test";
import { type Machine, plan } from "../src/installPlan";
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

const PLANS: [Machine, RegExp, string | undefined][] = [
  [{ platform: "linux", cuda: false, pipConfiguration: "" }, /CPU build \(about 1 GB\) from pytorch.org/, "cpu"],
  [{ platform: "linux", cuda: true, pipConfiguration: "" }, /CUDA build \(about 6 GB\) from pip/, undefined],
  [{ platform: "win32", cuda: false, pipConfiguration: "" }, /CPU build .* from pip/, undefined],
  [{ platform: "win32", cuda: true, pipConfiguration: "" }, /CUDA build .* from pytorch.org/, "cu128"],
  [{ platform: "darwin", cuda: false, pipConfiguration: "" }, /CPU build .* from pip/, undefined],
  [{ platform: "linux", cuda: false, pipConfiguration: "global.index-url='x'" }, /6 GB\) from pip/, undefined],
  [{ platform: "linux", cuda: false, pipConfiguration: undefined }, /6 GB\) from pip/, undefined],
];

test("the PyTorch build suits the machine, and a user's own index is never passed over", () => {
  for (const [machine, summary, index] of PLANS) {
    const steps = plan(["torch>=2.5", "numpy"], machine);
    assert.match(steps.summary, summary);
    assert.equal(/whl\/(\w+)/.exec(steps.installs.join())?.[1], index);
    assert.deepEqual(steps.installs.at(-1), ["torch>=2.5", "numpy"]);
  }
});

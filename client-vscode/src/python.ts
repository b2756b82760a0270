/** Finding the Pythons that can run the server. */
import { execFile } from "node:child_process";
import { readdir, realpath } from "node:fs/promises";
import * as os from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";

export interface Python {
  executable: string;
  /** Major, minor and micro. */
  version: number[];
  released: boolean;
}

export const run = promisify(execFile);
const windows = process.platform === "win32";
const NAME = windows ? /^python3?\.exe$/i : /^python(3(\.(1[1-9]|[2-9]\d))?)?$/;
const DESCRIBE = `import json, sys
print(json.dumps(dict(executable=sys.executable, version=sys.version_info[:3], released=sys.version_info[3] == "final")))`;

/** What `command` is, if it is Python 3.11 or later. */
export async function probe(command: string): Promise<Python | undefined> {
  try {
    const { stdout } = await run(command, ["-I", "-S", "-c", DESCRIBE], { cwd: os.homedir(), timeout: 20_000 });
    const python = JSON.parse(stdout) as Python;
    return compare(python.version, [3, 11, 0]) >= 0 ? python : undefined;
  } catch {
    return undefined;
  }
}

/** The usable Pythons on this machine, newest first. None that lies in `forbidden` is run. */
export async function discover(forbidden: string[]): Promise<Python[]> {
  const barred = await Promise.all(forbidden.map(resolve));
  const commands = new Map<string, string>();
  for (const folder of await folders()) {
    for (const command of (await entries(folder)).filter((file) => NAME.test(path.basename(file)))) {
      const places = [await resolve(folder), await resolve(command)] as const;
      const allowed = !places.some((place) => barred.some((root) => isInside(place, root)));
      if (allowed && !commands.has(places[1])) commands.set(places[1], command);
    }
  }
  const found = await Promise.all([...commands.values()].map(probe));
  return found
    .filter((python) => python !== undefined)
    .sort((a, b) => Number(b.released) - Number(a.released) || compare(b.version, a.version));
}

/** PATH, then where installers put Python: an editor started from a dock has a short PATH. */
async function folders(): Promise<string[]> {
  const home = os.homedir();
  const { PATH, APPDATA, LOCALAPPDATA, ProgramFiles, PYENV_ROOT } = process.env;
  const pyenv = PYENV_ROOT ?? path.join(home, ".pyenv");
  const shelves = windows
    ? [`${LOCALAPPDATA ?? home}/Programs/Python`, `${LOCALAPPDATA ?? home}/Python`, `${APPDATA ?? home}/uv/python`]
    : [`${pyenv}/versions`, `${home}/.local/share/uv/python`, "/Library/Frameworks/Python.framework/Versions"];
  const installed = (await Promise.all(shelves.map(entries))).flat();
  const usual = windows
    ? [...installed, ...(await entries(ProgramFiles ?? home)).filter((folder) => /Python3\d+$/.test(folder))]
    : [...installed.map((folder) => `${folder}/bin`), "/opt/homebrew/bin", "/usr/local/bin"];
  // pyenv's shims are slow to start, and lead only to the versions above.
  const onPath = (PATH ?? "").split(path.delimiter).filter((folder) => folder !== path.join(pyenv, "shims"));
  return [...onPath, ...usual].filter((folder) => path.isAbsolute(folder));
}

async function entries(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).map((name) => path.join(folder, name));
}

function resolve(file: string): Promise<string> {
  return realpath(file).catch(() => file);
}

function isInside(file: string, folder: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

function compare(a: number[], b: number[]): number {
  return a.map((part, index) => part - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

export function interpreterOf(environment: string): string {
  return path.join(environment, ...(windows ? ["Scripts", "python.exe"] : ["bin", "python"]));
}

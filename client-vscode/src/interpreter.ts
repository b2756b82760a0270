/**
 * Which Python runs the server: our own environment, else the setting, else the newest, as that can parse the most.
 * The version that is counted and written is the project's, whichever runs.
 */
import { existsSync } from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { ExplainedError, openSetting } from "./log";
import { discover, interpreterOf, probe, type Python } from "./python";
import { configuration } from "./settings";

/** The environment that holds what cannot be bundled. */
export interface Environment {
  folder: string;
  extras: string[];
  /** The `branchline.python` setting that it was made under. */
  setting: string;
}

const REMEDIES = {
  "Get Python": () => vscode.env.openExternal(vscode.Uri.parse("https://www.python.org/downloads/")),
  "Open Setting": () => openSetting("python"),
};

export function pythonSetting(): string {
  return configuration().get("python", "").trim();
}

/** The user's Pythons, the preferred first. There is at least one. */
export async function basePythons(): Promise<[Python, ...Python[]]> {
  const setting = pythonSetting();
  if (setting) {
    const python = await probe(setting.replace(/^~(?=[/\\])/, os.homedir()));
    if (python) return [python];
    throw new ExplainedError(
      `The setting branchline.python names ${setting}, which is not Python 3.11 or later.`,
      REMEDIES,
    );
  }
  const workspace = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  const [newest, ...others] = await discover(vscode.workspace.isTrusted ? [] : workspace);
  if (newest) return [newest, ...others];
  throw new ExplainedError(
    "Branchline needs Python 3.11 or later, and found none. Install it from python.org or with your " +
      "package manager, or name one in the setting branchline.python.",
    REMEDIES,
  );
}

export function ownEnvironment(context: vscode.ExtensionContext): Environment | undefined {
  const environment = context.globalState.get<Environment>("environment");
  const here = environment?.setting === pythonSetting() && existsSync(path.join(environment.folder, "pyvenv.cfg"));
  return here ? environment : undefined;
}

export async function serverPython(context: vscode.ExtensionContext): Promise<Python> {
  const environment = ownEnvironment(context);
  return (environment && (await probe(interpreterOf(environment.folder)))) ?? (await basePythons())[0];
}

/** The offer to install what cannot be bundled, into an environment of the extension's own. */
import { spawn } from "node:child_process";
import { mkdir, mkdtemp, readFile, rm } from "node:fs/promises";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { type Plan, plan } from "./installPlan";
import { basePythons, type Environment, ownEnvironment, pythonSetting } from "./interpreter";
import { log, messageOf, showError } from "./log";
import { interpreterOf, type Python, run } from "./python";

const EXTRAS = ["aster", "llm"];
const PURPOSE: Record<string, string> = {
  aster: "Synthesis works now, by search. The ASTer model finds more functions, and needs PyTorch.",
  llm: "The LLM that you set needs the openai library.",
};

/** A failure that another Python may not have: it lacks `venv`, or there is no wheel for it yet. */
class UnsuitablePython extends Error {}

export class Extras {
  private busy = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly restart: () => Promise<void>,
  ) {}

  /** Ask, unless the user has said No before. */
  async offer(extra: string): Promise<void> {
    if (this.context.globalState.get(`declined.${extra}`)) log.info(`Not offering ${extra}: the user has declined it`);
    else await this.ask(extra);
  }

  async ask(extra = "aster"): Promise<void> {
    if (this.busy) return;
    // openai is small, so it comes along with torch and spares a second offer.
    const extras = extra === "aster" ? EXTRAS : [extra];
    const pythons = await basePythons();
    const steps = await this.plan(extras, pythons);
    const choice = await vscode.window.showInformationMessage(
      `${PURPOSE[extra] ?? ""} Install ${steps.summary} in an environment of Branchline's own?`,
      "Install",
      "No",
    );
    if (choice) await this.context.globalState.update(`declined.${extra}`, choice === "No");
    if (choice === "Install") await this.installWithProgress(extras, steps, pythons);
  }

  private async plan(extras: string[], pythons: Python[]): Promise<Plan> {
    const listed = await readFile(this.context.asAbsolutePath("bundled/extras.json"), "utf8");
    const requirements = JSON.parse(listed) as Record<string, string[]>;
    const output = (command: string, ...words: string[]): Promise<string> =>
      run(command, words, { cwd: os.homedir(), timeout: 30_000 }).then(({ stdout }) => stdout);
    let pipConfiguration: string | undefined;
    for (const { executable } of pythons) {
      pipConfiguration ??= await output(executable, "-I", "-m", "pip", "config", "list").catch(() => undefined);
    }
    const gpus = await output("nvidia-smi", "--list-gpus").catch(() => "");
    const machine = { platform: process.platform, cuda: gpus.includes("GPU"), pipConfiguration };
    return plan(
      extras.flatMap((extra) => requirements[extra] ?? []),
      machine,
    );
  }

  private async installWithProgress(extras: string[], steps: Plan, pythons: Python[]): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: "Installing for Branchline",
      cancellable: true,
    };
    const stop = new AbortController();
    this.context.subscriptions.push({ dispose: () => stop.abort() });
    try {
      await vscode.window.withProgress(options, (progress, token) => {
        token.onCancellationRequested(() => stop.abort());
        const python = (command: string, words: string[]): Promise<void> =>
          runLogged(command, words, stop.signal, (message) => progress.report({ message }));
        return this.install(extras, steps, pythons, python);
      });
      await this.restart();
      void vscode.window.showInformationMessage("Installed. Branchline uses it from now on.");
    } catch (error) {
      if (!stop.signal.aborted) void showError(`The installation failed: ${messageOf(error)}`);
    } finally {
      this.busy = false;
    }
  }

  private async install(
    extras: string[],
    steps: Plan,
    pythons: Python[],
    python: (command: string, words: string[]) => Promise<void>,
  ): Promise<void> {
    const fill = async (environment: Environment): Promise<void> => {
      for (const words of steps.installs) {
        await python(interpreterOf(environment.folder), ["-m", "pip", "install", "--no-input", ...words]);
      }
      environment.extras = [...new Set([...environment.extras, ...extras])];
      await this.context.globalState.update("environment", environment);
    };
    const existing = ownEnvironment(this.context);
    if (existing) return fill(existing);
    const storage = this.context.globalStorageUri.fsPath;
    await mkdir(storage, { recursive: true });
    for (const base of pythons) {
      const folder = await mkdtemp(path.join(storage, "python-"));
      try {
        await python(base.executable, ["-m", "venv", folder]);
        await fill({ folder, extras: [], setting: pythonSetting() });
        return;
      } catch (error) {
        await rm(folder, { recursive: true, force: true, maxRetries: 5 });
        if (!(error instanceof UnsuitablePython) || base === pythons.at(-1)) throw error;
      }
    }
  }
}

function runLogged(
  python: string,
  words: string[],
  signal: AbortSignal,
  report: (line: string) => void,
): Promise<void> {
  log.info(`Running ${python} ${words.join(" ")}`);
  const proxy = vscode.workspace.getConfiguration("http").inspect<string>("proxy")?.globalValue;
  const env = { ...(proxy ? { HTTPS_PROXY: proxy } : {}), ...process.env, PIP_DISABLE_PIP_VERSION_CHECK: "1" };
  const child = spawn(python, ["-I", ...words], { cwd: os.homedir(), env, signal, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      log.info(text.trimEnd());
      const step = /^\s*((?:Collecting|Downloading|Installing) [\w.+ -]+)/m.exec(text)?.[1];
      if (step) report(step);
    });
  }
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (status) => {
      const Failure = /ensurepip|No matching distribution/.test(output) ? UnsuitablePython : Error;
      if (status === 0) resolve();
      else reject(new Failure(/^ERROR: (.*)/m.exec(output)?.[1] ?? output.trim().split("\n").at(-1)));
    });
  });
}

/** The offer to install what cannot be bundled, into an environment of the extension's own. */
import { spawn } from "node:child_process";
import { mkdir, mkdtemp, readFile, rm } from "node:fs/promises";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { installs } from "./installPlan";
import { basePythons, type Environment, ownEnvironment, pythonSetting } from "./interpreter";
import { ExplainedError, log, messageOf, notify, showError } from "./log";
import { interpreterOf, type Python, run } from "./python";
import type { Server } from "./server";
import { configuration } from "./settings";

/** By their keys in `bundled/extras.json`. */
const OFFERS = {
  model: {
    extras: ["model"],
    question:
      "Synthesis works now, by search. The ASTer model finds more functions, and needs NumPy " +
      "(a download of about 20 MB). Install it in an environment of Branchline's own?",
  },
  gpu: {
    extras: ["model", "gpu"],
    question:
      "The ASTer model runs on the CPU. With PyTorch (about 6 GB) it would use this machine's GPU. " +
      "Install it in an environment of Branchline's own?",
  },
};

/** A failure that another Python may not have: it lacks `venv`, or there is no wheel for it yet. */
class UnsuitablePython extends Error {}

function output(command: string, ...words: string[]): Promise<string | undefined> {
  return run(command, words, { cwd: os.homedir(), timeout: 30_000 }).then(
    ({ stdout }) => stdout,
    () => undefined,
  );
}

export class Extras {
  private busy = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {}

  /** Ask, unless the user has said No before. PyTorch is never offered unasked. */
  async offer(extra: string): Promise<void> {
    if (extra !== "model") return;
    if (this.context.globalState.get("declined.model")) log.info("Not offering the model: the user has declined it");
    else await this.ask("model");
  }

  async installWhatIsMissing(): Promise<void> {
    if (this.busy) return notify("info", "The installation is running already.");
    if (configuration().get("modelUrl"))
      return notify("info", "There is nothing to install: the model runs at branchline.modelUrl.");
    const installed = await this.server.request("branchline/extras", {});
    if (!installed.includes("model")) return this.ask("model");
    if (!installed.includes("gpu") && (await output("nvidia-smi", "--list-gpus"))?.includes("GPU"))
      return this.ask("gpu");
    notify("info", "There is nothing to install: the ASTer model is ready.");
  }

  private async ask(name: keyof typeof OFFERS): Promise<void> {
    if (this.busy) return;
    const choice = await vscode.window.showInformationMessage(OFFERS[name].question, "Install", "No");
    if (choice) await this.context.globalState.update(`declined.${name}`, choice === "No");
    if (choice === "Install") await this.installWithProgress(OFFERS[name].extras);
  }

  /** The arguments of each `pip install`. */
  private async steps(extras: string[], pythons: Python[]): Promise<string[][]> {
    const listed = await readFile(this.context.asAbsolutePath("bundled/extras.json"), "utf8");
    const requirements = JSON.parse(listed) as Record<string, string[]>;
    let pipConfiguration: string | undefined;
    for (const { executable } of extras.includes("gpu") ? pythons : []) {
      pipConfiguration ??= await output(executable, "-I", "-m", "pip", "config", "list");
    }
    const wanted = extras.flatMap((extra) => requirements[extra] ?? []);
    return installs(wanted, { platform: process.platform, pipConfiguration });
  }

  private async installWithProgress(extras: string[]): Promise<void> {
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
        return this.install(extras, python);
      });
      await this.server.restart();
      notify("info", "Installed. Branchline uses it from now on.");
    } catch (error) {
      const again = { "Try Again": () => this.installWithProgress(extras) };
      const message = `The installation failed, and synthesis goes on without it. ${messageOf(error)}`;
      if (!stop.signal.aborted) showError(new ExplainedError(message, again));
    } finally {
      this.busy = false;
    }
  }

  private async install(extras: string[], python: (command: string, words: string[]) => Promise<void>): Promise<void> {
    const pythons = await basePythons();
    const steps = await this.steps(extras, pythons);
    const fill = async (environment: Environment): Promise<void> => {
      for (const words of steps) {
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

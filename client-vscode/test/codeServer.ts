/** A real VS Code on a loopback port, with the built .vsix installed in a profile of its own. */
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import * as os from "node:os";
import * as path from "node:path";

const QUIET = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "workbench.reduceMotion": "on",
  "chat.disableAIFeatures": true,
  "extensions.ignoreRecommendations": true,
  "remote.autoForwardPorts": false,
  "telemetry.telemetryLevel": "off",
  "git.enabled": false,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "editor.cursorBlinking": "solid",
  "editor.quickSuggestions": { other: false },
  "editor.stickyScroll.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
};

export interface Profile {
  /** Files to write, by their path in the profile. The window opens `workspace`, unless `folder` is given. */
  files?: Record<string, string>;
  folder?: string;
  settings?: object;
  environment?: Record<string, string>;
  untrusted?: boolean;
}

export function required(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; run this through make`);
  return value;
}

export class CodeServer {
  readonly home = mkdtempSync(path.join(os.tmpdir(), "branchline vs å-"));
  private child: ChildProcess | undefined;

  constructor(private readonly profile: Profile) {
    mkdirSync(path.join(this.home, "workspace"));
    for (const [name, text] of Object.entries(profile.files ?? {})) this.write(name, text);
    this.write("data/User/settings.json", JSON.stringify(QUIET));
    this.configure({});
  }

  write(name: string, text: string): void {
    const file = path.join(this.home, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }

  /** Replaces the machine's settings with the profile's and these. */
  configure(settings: object): void {
    this.write("data/Machine/settings.json", JSON.stringify({ ...this.profile.settings, ...settings }));
  }

  /** Returns the window's address. */
  async start(): Promise<string> {
    const root = required("CODE_SERVER");
    const inHome = (name: string): string => path.join(this.home, name);
    const entry = [`${root}/share/code-server/out/node/entry.js`, "--user-data-dir", inHome("data")];
    entry.push("--extensions-dir", inHome("extensions"));
    const inherited = Object.entries(process.env).filter(([name]) => !/^(PIP_|NODE_TEST|VSCODE_|PYTHON)/.test(name));
    const env = {
      ...Object.fromEntries(inherited),
      PATH: `${path.dirname(required("PYTHON"))}${path.delimiter}${process.env.PATH ?? ""}`,
      XDG_CONFIG_HOME: inHome("config"),
      XDG_DATA_HOME: inHome("share"),
      XDG_CACHE_HOME: inHome("cache"),
      EXTENSIONS_GALLERY: "{}",
      // Whatever a test does, pip reaches no index.
      PIP_NO_INDEX: "1",
      PIP_FIND_LINKS: new URL(`file://${inHome("wheels")}`).href,
      ...this.profile.environment,
    };
    execFileSync(`${root}/bin/node`, [...entry, "--install-extension", path.resolve(required("VSIX"))], {
      env,
      stdio: "pipe",
    });
    const flags =
      "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy".split(" ");
    if (!this.profile.untrusted) flags.push("--disable-workspace-trust");
    const child = spawn(`${root}/bin/node`, [...entry, ...flags], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.child = child;
    process.once("exit", () => this.kill());
    process.once("SIGINT", () => process.exit(1)).once("SIGTERM", () => process.exit(1));
    const address = await new Promise<string>((resolve, reject) => {
      child.once("exit", () => reject(new Error("code-server ended")));
      child.stdout.on("data", (data) => /http:\/\/127\.0\.0\.1:\d+/.exec(String(data))?.forEach(resolve));
    });
    return `${address}/?folder=${encodeURIComponent(this.profile.folder ?? inHome("workspace"))}`;
  }

  /** What the extension has written to its log channel, or another of VS Code's logs. */
  log(name = "Branchline.log"): string {
    const logs = path.join(this.home, "data/logs");
    const files = readdirSync(logs, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(name));
    return files.map((file) => readFileSync(path.join(logs, file), "utf8")).join("");
  }

  /** The ids of the language servers that this VS Code has started and that still run. */
  languageServers(): number[] {
    const rows = execFileSync("ps", ["-A", "-ww", "-o", "pid=,pgid=,args="], { encoding: "utf8" }).trim().split("\n");
    const ours = rows
      .filter((row) => row.endsWith("-m branchline lsp"))
      .map((row) => row.trim().split(/\s+/, 2).map(Number));
    return ours.filter(([, group]) => group === this.child?.pid).map(([id]) => id ?? 0);
  }

  async stop(): Promise<void> {
    const ended = this.child?.exitCode === null && once(this.child, "exit");
    this.kill();
    if (ended) await ended;
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }

  private kill(): void {
    if (this.child?.pid && this.child.exitCode === null) process.kill(-this.child.pid, "SIGKILL");
    this.child = undefined;
  }
}

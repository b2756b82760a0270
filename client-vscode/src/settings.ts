/** What the server is told of the user's choices. What they never set is left to `branchline.toml`. */
import * as vscode from "vscode";
import { notify, openSetting } from "./log";

const FORWARDED = [
  "unfold",
  "depth",
  "against",
  "dialect",
  "includeFolders",
  "diagnostics",
  "coverageHover",
  "tokenHover",
  "inlineSynthesis",
  "synthesisTimeout",
  "llmUrl",
  "llmModel",
  "modelUrl",
];
const SECRETS = [
  { name: "llmKey", url: "llmUrl", label: "LLM key", description: "sent to branchline.llmUrl" },
  { name: "modelToken", url: "modelUrl", label: "Model server token", description: "sent to branchline.modelUrl" },
];
const CONTROLS = ["unfold", "depth", "against"] as const;

/** A setting that the panel's controls override for one workspace, writing no file. */
export type Control = (typeof CONTROLS)[number];

export function configuration(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("branchline");
}

/** For the user, unless the workspace sets it and would win. */
export async function change(name: string, value: unknown): Promise<void> {
  await configuration().update(name, value, configuration().inspect(name)?.workspaceValue === undefined);
}

export class Settings {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(
      context.secrets.onDidChange(() => this.changed.fire()),
      vscode.workspace.onDidChangeConfiguration(async (event) => {
        for (const control of CONTROLS.filter((name) => event.affectsConfiguration(`branchline.${name}`))) {
          await context.workspaceState.update(control, undefined);
        }
        if (FORWARDED.some((name) => event.affectsConfiguration(`branchline.${name}`))) this.changed.fire();
      }),
    );
  }

  async values(): Promise<Record<string, unknown>> {
    const values: Record<string, unknown> = {};
    for (const name of FORWARDED) values[name] = this.context.workspaceState.get(name) ?? this.chosen(name);
    // Reading a secret can raise the system's keyring prompt, so only those with an endpoint are read.
    if (values.llmUrl) values.llmKey = await this.context.secrets.get("llmKey");
    if (values.modelUrl) values.modelToken = await this.context.secrets.get("modelToken");
    return values;
  }

  /** What the user has set in VS Code's settings, if anything. */
  chosen(name: string): unknown {
    const set = configuration().inspect(name);
    return set?.workspaceValue ?? set?.globalValue;
  }

  overridden(): Control[] {
    return CONTROLS.filter((control) => this.context.workspaceState.get(control) !== undefined);
  }

  async override(control: Control, value: number | string | undefined): Promise<void> {
    await this.context.workspaceState.update(control, value);
    this.changed.fire();
  }

  async askForKey(): Promise<void> {
    const secret = await vscode.window.showQuickPick(SECRETS, { title: "Which key?" });
    if (!secret) return;
    const prompt = "It is kept in VS Code's secret storage. Leave it empty to remove it.";
    const value = await vscode.window.showInputBox({ title: secret.label, prompt, password: true });
    if (value === undefined) return;
    await (value ? this.context.secrets.store(secret.name, value) : this.context.secrets.delete(secret.name));
    if (!value) return notify("info", `${secret.label} removed.`);
    if (this.chosen(secret.url)) return notify("info", `${secret.label} saved. It applies from now on.`);
    const message = `${secret.label} saved. It will be used once you set branchline.${secret.url}.`;
    notify("info", message, { "Open Setting": () => openSetting(secret.url) });
  }
}

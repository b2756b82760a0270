/** Starting, restarting and reaching the language server. */
import { createInterface } from "node:readline";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  type LanguageClientOptions,
  type Middleware,
  RevealOutputChannelOn,
  State,
  type StaticFeature,
} from "vscode-languageclient/node";
import { joinGhostTextUndo } from "./ghostText";
import { NoPython, serverPython } from "./interpreter";
import { log, showError } from "./log";
import { FOREIGN_PLI, isForeign, OWN_PLI } from "./pli";
import type { Notifications, Requests } from "./protocol";
import type { Settings } from "./settings";

const SCHEMES = ["file", "untitled", "vscode-notebook-cell"];
/** The only commands that a link in a hover may run. */
const HOVER_COMMANDS = ["branchline.hideTokenHover"];

export class Server {
  private client: LanguageClient | undefined;
  private queue: Promise<void> | undefined;
  /** Kept current, because the client restarts a crashed server by itself. */
  private values: object = {};
  private readonly listeners = new Map<string, ((params: never) => unknown)[]>();
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the coverage may differ from what was last asked for. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly settings: Settings,
  ) {
    this.on("branchline/coverageChanged", () => this.changed.fire());
    settings.onDidChange(async () => {
      await this.queue;
      const message = { settings: { branchline: (this.values = await settings.values()) } };
      if (this.client?.isRunning())
        await this.client.sendNotification(DidChangeConfigurationNotification.type, message);
    });
  }

  /** Whether anything has needed the server yet. */
  get wanted(): boolean {
    return this.queue !== undefined;
  }

  /** The first call starts the server. */
  async running(): Promise<LanguageClient> {
    await (this.queue ?? this.restart());
    if (!this.client || this.client.state === State.Stopped) {
      throw new Error("Branchline's server is not running. Run “Branchline: Restart Server”.");
    }
    return this.client;
  }

  async request<M extends keyof Requests>(
    method: M,
    params: Parameters<Requests[M]>[0],
  ): Promise<ReturnType<Requests[M]>> {
    return (await this.running()).sendRequest(method, params);
  }

  on<M extends keyof Notifications>(method: M, handle: (params: Notifications[M]) => unknown): void {
    this.listeners.set(method, [...(this.listeners.get(method) ?? []), handle]);
  }

  /** Restarts wait for one another. */
  restart(): Promise<void> {
    this.queue = (this.queue ?? Promise.resolve())
      .then(() => this.start())
      .catch((error: unknown) => void explain(error));
    return this.queue;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => log.warn(String(error)));
  }

  private async start(): Promise<void> {
    await this.stop();
    const python = await serverPython(this.context);
    log.info(`Starting the bundled server on Python ${python.version.join(".")} at ${python.executable}`);
    // PYTHONPATH comes before site-packages, and -P keeps the current folder out: nothing shadows the bundle.
    const bundled = this.context.asAbsolutePath("bundled");
    const options = { cwd: bundled, env: { ...process.env, PYTHONPATH: bundled } };
    const executable = { command: python.executable, args: ["-P", "-m", "branchline", "lsp"], options };
    this.values = await this.settings.values();
    const client = new LanguageClient("branchline", "Branchline", executable, this.options());
    client.registerFeature(announceTraits);
    for (const [method, handlers] of this.listeners) {
      client.onNotification(method, (params: unknown) => handlers.forEach((handle) => handle(params as never)));
    }
    client.onDidChangeState(() => this.changed.fire());
    this.client = client;
    await client.start();
  }

  private options(): LanguageClientOptions {
    return {
      documentSelector: ["python", OWN_PLI, ...FOREIGN_PLI].flatMap((language) =>
        SCHEMES.map((scheme) => ({ language, scheme })),
      ),
      initializationOptions: () => ({ branchline: this.values }),
      markdown: { isTrusted: { enabledCommands: HOVER_COMMANDS } },
      outputChannel: log,
      stdioOptions: { stdout: copyToLog, stderr: copyToLog },
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      middleware: { ...yieldToOtherExtensions, workspace: { handleApplyEdit: joinGhostTextUndo } },
    };
  }
}

/** The server logs to stderr, every line of which the client would mark as an error. */
function copyToLog(input: NodeJS.ReadableStream): void {
  createInterface({ input }).on("line", (line) => log.info(line));
}

const announceTraits: StaticFeature = {
  fillClientCapabilities: (capabilities) =>
    (capabilities.experimental = { commands: HOVER_COMMANDS, ghostTextInsertsOnly: true }),
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

/** Where another extension serves PL/I, its diagnostics, colours, outline and folding are the only ones. */
const yieldToOtherExtensions: Middleware = {
  handleDiagnostics: (uri, diagnostics, next) => next(uri, isForeign(uri) ? [] : diagnostics),
  provideDocumentSemanticTokens: (document, token, next) => (isForeign(document.uri) ? null : next(document, token)),
  provideDocumentSymbols: (document, token, next) => (isForeign(document.uri) ? null : next(document, token)),
  provideFoldingRanges: (document, context, token, next) =>
    isForeign(document.uri) ? null : next(document, context, token),
};

async function explain(error: unknown): Promise<void> {
  const choice = await showError(error, ...(error instanceof NoPython ? ["Get Python", "Open Setting"] : []));
  if (choice === "Get Python") await vscode.env.openExternal(vscode.Uri.parse("https://www.python.org/downloads/"));
  if (choice === "Open Setting")
    await vscode.commands.executeCommand("workbench.action.openSettings", "branchline.python");
}

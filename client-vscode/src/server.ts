/** Starting, restarting and reaching the language server. */
import { createInterface } from "node:readline";
import * as vscode from "vscode";
import {
  CloseAction,
  type CloseHandlerResult,
  DidChangeConfigurationNotification,
  ErrorAction,
  ErrorCodes,
  LanguageClient,
  type LanguageClientOptions,
  ResponseError,
  RevealOutputChannelOn,
  State,
  type StaticFeature,
} from "vscode-languageclient/node";
import { serverPython } from "./interpreter";
import { DOCUMENT_SELECTOR } from "./languages";
import { ExplainedError, log, notify, showError } from "./log";
import { middleware } from "./middleware";
import { CancellableProgress } from "./progress";
import type { Notifications, Requests } from "./protocol";
import type { Settings } from "./settings";

/** The only commands that a link in a hover may run. */
const HOVER_COMMANDS = ["branchline.hideTokenHover"];
const RESTARTS = 4;
const RESTARTS_WITHIN_MS = 180_000;
const LOST = [ErrorCodes.PendingResponseRejected, ErrorCodes.ConnectionInactive, ErrorCodes.MessageWriteError];
const RESTART = { "Restart Server": () => vscode.commands.executeCommand("branchline.restart") };

/** The library's own errors go to the log alone, because each failure gets a message that says what to do. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Server {
  private client: LanguageClient | undefined;
  private queue: Promise<void> | undefined;
  private crashes: number[] = [];
  /** Kept current, because the client restarts a crashed server by itself. */
  private values: object = {};
  /** Why there is no server, though one is wanted. */
  failure: Error | undefined;
  private readonly listeners = new Map<string, ((params: never) => unknown)[]>();
  private readonly progress = new CancellableProgress(
    (token) => void this.client?.sendNotification("window/workDoneProgress/cancel", { token }),
  );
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
    if (this.failure || !this.client) throw this.failure ?? new ExplainedError("The server is starting.", RESTART);
    return this.client;
  }

  async request<M extends keyof Requests>(
    method: M,
    params: Parameters<Requests[M]>[0],
  ): Promise<ReturnType<Requests[M]>> {
    try {
      return await (await this.running()).sendRequest(method, params);
    } catch (error) {
      if (error instanceof ResponseError && error.code === ErrorCodes.InternalError)
        throw new Error(`This failed by a fault in Branchline. “Branchline: Show Logs” has the details`, {
          cause: error,
        });
      if (!(error instanceof ResponseError && LOST.some((code) => code === error.code))) throw error;
      throw new ExplainedError("Branchline's server stopped before it had finished this. Try again.");
    }
  }

  on<M extends keyof Notifications>(method: M, handle: (params: Notifications[M]) => unknown): void {
    this.listeners.set(method, [...(this.listeners.get(method) ?? []), handle]);
  }

  /** Restarts wait for one another. */
  restart(): Promise<void> {
    this.queue = (this.queue ?? Promise.resolve()).then(() => this.start()).catch((error: Error) => this.fail(error));
    return this.queue;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => log.warn(String(error)));
  }

  private async start(): Promise<void> {
    await this.stop();
    [this.failure, this.crashes] = [undefined, []];
    const python = await serverPython(this.context);
    log.info(`Starting the bundled server on Python ${python.version.join(".")} at ${python.executable}`);
    // PYTHONPATH comes before site-packages, and -P keeps the current folder out: nothing shadows the bundle.
    const bundled = this.context.asAbsolutePath("bundled");
    const options = { cwd: bundled, env: { ...process.env, PYTHONPATH: bundled } };
    const executable = { command: python.executable, args: ["-P", "-m", "branchline", "lsp"], options };
    this.values = await this.settings.values();
    const client: LanguageClient = new QuietClient(
      "branchline",
      "Branchline",
      executable,
      this.options(() => client),
    );
    client.registerFeature(announceTraits);
    for (const [method, handlers] of this.listeners) {
      client.onNotification(method, (params: unknown) => handlers.forEach((handle) => handle(params as never)));
    }
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Running) this.progress.endAll();
      this.changed.fire();
    });
    this.client = client;
    await client.start().catch(() => {
      throw new ExplainedError(`Branchline's server did not start on ${python.executable}. The log says why.`, RESTART);
    });
  }

  private fail(error: Error): void {
    if (!this.failure) showError(error);
    this.failure = error;
    this.changed.fire();
  }

  private crashed(): CloseHandlerResult {
    this.crashes = [...this.crashes.filter((time) => Date.now() - time < RESTARTS_WITHIN_MS), Date.now()];
    if (this.crashes.length > RESTARTS) {
      const message = `Branchline's server stopped ${this.crashes.length} times in three minutes, and is off for now.`;
      this.fail(new ExplainedError(message, RESTART));
      return { action: CloseAction.DoNotRestart, handled: true };
    }
    const message = "Branchline's server stopped unexpectedly, and is starting again. Your files are unchanged.";
    notify("warning", message, { "Show Logs": () => log.show() });
    return { action: CloseAction.Restart, handled: true };
  }

  private options(client: () => LanguageClient): LanguageClientOptions {
    return {
      documentSelector: DOCUMENT_SELECTOR,
      initializationOptions: () => ({ branchline: this.values }),
      markdown: { isTrusted: { enabledCommands: HOVER_COMMANDS } },
      outputChannel: log,
      stdioOptions: { stdout: copyToLog, stderr: copyToLog },
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      errorHandler: { error: () => ({ action: ErrorAction.Continue, handled: true }), closed: () => this.crashed() },
      middleware: { ...middleware(client), handleWorkDoneProgress: this.progress.middleware },
    };
  }
}

/** The server logs to stderr, every line of which the client would mark as an error. */
function copyToLog(input: NodeJS.ReadableStream): void {
  createInterface({ input }).on("line", (line) => log.info(line));
}

const announceTraits: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = {
      commands: HOVER_COMMANDS,
      ghostTextInsertsOnly: true,
      installsExtras: true,
      untrustedWorkspace: !vscode.workspace.isTrusted,
    };
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

/** VS Code hides a server's progress in the status bar. Work that can be cancelled gets a notification instead. */
import * as vscode from "vscode";
import type { Middleware, ProgressToken, WorkDoneProgressBegin, WorkDoneProgressReport } from "vscode-languageclient";

const QUIET_MS = 600;

export class CancellableProgress {
  private readonly running = new Map<ProgressToken, Task>();

  constructor(private readonly cancel: (token: ProgressToken) => void) {}

  readonly middleware: Middleware["handleWorkDoneProgress"] = (token, params, next) => {
    const task = this.running.get(token);
    if (params.kind === "begin" && params.cancellable) {
      this.running.set(token, new Task(params, () => this.cancel(token)));
    } else if (params.kind === "report" && task) {
      task.report(params);
    } else {
      task?.end();
      this.running.delete(token);
      next(token, params);
    }
  };

  /** For a server that has gone. */
  endAll(): void {
    for (const task of this.running.values()) task.end();
    this.running.clear();
  }
}

class Task {
  private readonly timer: NodeJS.Timeout;
  private bar: vscode.Progress<{ message?: string; increment?: number }> | undefined;
  private close: (() => void) | undefined;
  private latest: Partial<WorkDoneProgressReport> = {};
  private drawn = 0;

  constructor({ title }: WorkDoneProgressBegin, cancel: () => void) {
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    this.timer = setTimeout(() => {
      void vscode.window.withProgress(options, (bar, token) => {
        this.bar = bar;
        this.report(this.latest);
        token.onCancellationRequested(cancel);
        return new Promise<void>((resolve) => (this.close = resolve));
      });
    }, QUIET_MS);
  }

  report(latest: Partial<WorkDoneProgressReport>): void {
    this.latest = latest;
    if (!this.bar) return;
    const increment = Math.max((latest.percentage ?? 0) - this.drawn, 0);
    this.drawn += increment;
    this.bar.report({ message: latest.message, increment: increment || undefined });
  }

  end(): void {
    clearTimeout(this.timer);
    this.close?.();
  }
}

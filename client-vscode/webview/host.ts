/** The page's side of the messages to the extension. */
import type { Choice, Host, News, ToPanel } from "../src/protocol";

/** What survives while the panel is hidden, and a reload of the window. */
export interface Saved {
  choice: Choice;
  scroll: number;
}

export const vscode = acquireVsCodeApi<Saved>();
const waiting = new Map<number, { resolve: (result: never) => void; reject: (error: Error) => void }>();
// An answer to the page that stood here before must not be taken for one of ours.
let asked = Date.now() * 1000;

export function ask<M extends keyof Host>(method: M, params: Parameters<Host[M]>[0]): ReturnType<Host[M]> {
  return new Promise((resolve, reject) => {
    waiting.set(++asked, { resolve, reject });
    vscode.postMessage({ id: asked, method, params });
  }) as ReturnType<Host[M]>;
}

export function listen(onNews: (news: News) => void): void {
  addEventListener("message", ({ data }: MessageEvent<ToPanel>) => {
    if ("news" in data) return onNews(data);
    if (data.error === undefined) waiting.get(data.id)?.resolve(data.result as never);
    else waiting.get(data.id)?.reject(new Error(data.error));
    waiting.delete(data.id);
  });
}

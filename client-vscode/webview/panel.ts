/** The coverage panel's page. The server draws the views; this keeps them current and remembers the place. */
import type { Choice, Page } from "../src/protocol";
import { make, part, patch } from "./dom";
import { Drawer } from "./drawer";
import { controls, header } from "./header";
import { ask, listen, vscode } from "./host";

/** What `page.js` raises. */
type Go = CustomEvent<{ sheet?: string; rule?: string; context?: string[] }>;
type Inspect = CustomEvent<Partial<Choice> & { what: "locations" | "example" | "errors" }>;

const saved = vscode.getState();
let choice: Choice = saved?.choice ?? { currentFile: false };
/** Where to scroll once the page that was asked for is drawn. */
let arrival: number | undefined = saved?.scroll ?? 0;
let overviewScroll = 0;
let drawn: Page | undefined;
let drawing = false;
let stale = false;

const drawer = new Drawer(({ rule }, path) => rule === choice.rule && choose({ path }));

function choose(change: Partial<Choice>): void {
  choice = { ...choice, ...change };
  void refresh();
}

/** One request at a time: edits that come meanwhile share the next. */
async function refresh(): Promise<void> {
  stale = true;
  if (drawing) return;
  drawing = true;
  while (stale) {
    stale = false;
    const asked = choice;
    try {
      const page = await ask("page", { ...asked, width: room() });
      if (asked === choice) draw(page);
    } catch (error) {
      const remedy = (label: string, method: "restart" | "showLogs"): HTMLElement =>
        make("button", { className: "secondary", onclick: () => act(ask(method, {})) }, label);
      notify((error as Error).message, remedy("Restart Server", "restart"), remedy("Show Logs", "showLogs"));
    }
  }
  drawing = false;
}

/** The width for a diagram, in steps, so that dragging the panel's edge does not shuffle it all the while. */
function room(): number {
  const around = matchMedia("(width >= 1080px)").matches ? 366 : 40;
  return Math.max(280, Math.floor((innerWidth - around - 12) / 20) * 20);
}

function notify(...parts: (string | HTMLElement)[]): void {
  part("notice").replaceChildren(...parts.filter(Boolean));
}

function act(action: Promise<void>): void {
  action.catch((error: unknown) => notify((error as Error).message));
}

function noticeFor({ status, language, view }: Page): string {
  if (view) return status.againstError ?? status.languages.find((each) => each.language === language)?.notice ?? "";
  if (choice.currentFile) return "Open a PL/I or Python file to count it alone, or choose Workspace.";
  return status.indexing ? "Reading the workspace…" : "There is no PL/I or Python here yet. Open a folder or a file.";
}

function draw(page: Page): void {
  const { status, language, view } = page;
  const basis = (of: Page): string => [of.language, of.status.unfold, of.status.depth].join();
  if (drawn && basis(drawn) !== basis(page)) drawer.close();
  choice = { ...choice, language, ...(view && { rule: view.rule ?? undefined, context: view.context }) };
  patch(part("header"), header(page, choice.currentFile));
  patch(part("controls"), controls(page));
  notify(noticeFor(page));
  document.body.classList.toggle("indexing", status.indexing);
  if (view?.html !== drawn?.view?.html) patch(part("sheet"), make("div", { innerHTML: view?.html ?? "" }));
  part("sheet").classList.toggle("of-rule", choice.rule !== undefined);
  if (arrival !== undefined && view) {
    scrollTo(0, arrival);
    const lost = document.activeElement === document.body || !document.activeElement?.checkVisibility();
    if (document.hasFocus() && lost) document.getElementById("heading")?.focus({ preventScroll: true });
    arrival = undefined;
  }
  drawn = page;
  save();
  document.dispatchEvent(new Event("drawn"));
}

function save(): void {
  vscode.setState({ choice, scroll: arrival ?? scrollY });
}

function go({ sheet, rule, context }: Go["detail"]): void {
  if (choice.rule === undefined) overviewScroll = scrollY;
  if (rule !== choice.rule || sheet) arrival = rule === "" ? overviewScroll : 0;
  drawer.close();
  // The current file is not in the language of another tab, so that tab shows the workspace.
  const currentFile = choice.currentFile && (sheet ?? choice.language) === choice.language;
  choose({
    language: sheet ?? choice.language,
    currentFile,
    rule: rule === "" ? undefined : rule,
    context,
    path: undefined,
  });
}

function countFile(currentFile: boolean): void {
  drawer.close();
  choose({ currentFile, path: undefined });
}

const BUTTONS: Record<string, () => void> = {
  save: () => act(ask("save", choice)),
  workspace: () => countFile(false),
  file: () => countFile(true),
  compare: () => act(ask("compare", {})),
  uncompare: () => act(ask("reset", { names: ["against"] })),
  reset: () => act(ask("reset", { names: ["unfold", "depth"] })),
};

document.addEventListener("go", (event) => go((event as Go).detail));
document.addEventListener("click", ({ target }) => BUTTONS[(target as HTMLElement).id]?.());

document.addEventListener("inspect", (event) => {
  const { what, ...subject } = (event as Inspect).detail;
  drawer.open({ ...choice, ...subject }, what);
});

document.addEventListener("drawn", () => {
  const { rule, context, node } = drawer.subject ?? {};
  const gap = JSON.stringify({ rule, context, node });
  for (const each of document.querySelectorAll<HTMLElement>("[data-node], [data-gap]")) {
    each.classList.toggle("chosen", each.dataset.gap === gap || each.dataset.node === String(node));
  }
});

part("controls").addEventListener("change", ({ target }) => {
  const { id, value } = target as HTMLSelectElement;
  choice = { ...choice, path: undefined };
  act(ask("control", { name: id as "unfold" | "depth", value: Number(value) }));
});

listen((message) => {
  if (message.news === "language") {
    if (message.language !== choice.language) go({ sheet: message.language });
    return;
  }
  if (message.news === "changed") void refresh();
  drawer.refresh();
});
addEventListener("resize", () => void refresh());
addEventListener("scrollend", save);
void refresh();

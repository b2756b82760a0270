/** The coverage panel's page. The server draws the views; this keeps them current and remembers the place. */
import type { Choice, Page } from "../src/protocol";
import { make, part, patch } from "./dom";
import { Drawer } from "./drawer";
import { header } from "./header";
import { ask, listen, vscode } from "./host";

/** What `page.js` raises. */
type Go = CustomEvent<{ sheet?: string; rule?: string; context?: string[]; path?: number[] }>;
type Inspect = CustomEvent<{ node?: number; path?: number[] }>;

const saved = vscode.getState();
let choice: Choice = saved?.choice ?? { currentFile: false };
/** Where to scroll once the page that was asked for is drawn. */
let arrival: number | undefined = saved?.scroll ?? 0;
let overviewScroll = 0;
let drawn: Page | undefined;
let drawing = false;
let stale = false;

const drawer = new Drawer((path) => choose({ path }));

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
      notify((error as Error).message);
    }
  }
  drawing = false;
}

/** The width for a diagram, in steps, so that dragging the panel's edge does not shuffle it all the while. */
function room(): number {
  const around = matchMedia("(width >= 1080px)").matches ? 366 : 40;
  return Math.max(280, Math.floor((innerWidth - around - 12) / 20) * 20);
}

function notify(text: string): void {
  part("notice").textContent = text;
}

function draw(page: Page): void {
  const { status, language, view } = page;
  if (drawn && (drawn.status.unfold !== status.unfold || drawn.status.depth !== status.depth)) drawer.close();
  choice = { ...choice, language, ...(view && { rule: view.rule ?? undefined, context: view.context }) };
  patch(part("header"), header(page, choice.currentFile));
  notify(
    view
      ? ""
      : status.indexing
        ? "Reading the workspace…"
        : "There is no PL/I or Python here yet. Open a folder or a file.",
  );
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

document.addEventListener("go", (event) => {
  const { sheet, rule, context, path } = (event as Go).detail;
  if (choice.rule === undefined) overviewScroll = scrollY;
  if (rule !== choice.rule || sheet) arrival = rule === "" ? overviewScroll : 0;
  drawer.close();
  choose({ language: sheet ?? choice.language, rule: rule === "" ? undefined : rule, context, path });
});

document.addEventListener("inspect", (event) => drawer.inspect({ ...choice, ...(event as Inspect).detail }));

document.addEventListener("drawn", () => {
  document.querySelector(".chosen")?.classList.remove("chosen");
  document.querySelector(`[data-node="${drawer.node ?? ""}"]`)?.classList.add("chosen");
});

part("header").addEventListener("change", ({ target }) => {
  const { id, value } = target as HTMLSelectElement;
  choice = { ...choice, path: undefined };
  void ask("control", { name: id as "unfold" | "depth", value: Number(value) });
});

part("header").addEventListener("click", ({ target }) => {
  const { id } = target as HTMLElement;
  if (id === "save") ask("save", {}).catch((error: unknown) => notify((error as Error).message));
  if (id === "workspace" || id === "file") {
    drawer.close();
    choose({ currentFile: id === "file", path: undefined });
  }
});

addEventListener("resize", () => void refresh());
addEventListener("scrollend", save);
listen(() => void refresh());
void refresh();

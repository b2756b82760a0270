/** The drawer at the bottom: where the code uses a construct, its errors, or an example. It follows the user's edits. */
import type { Choice, Cursor, Locations } from "../src/protocol";
import { make, part } from "./dom";
import { ask } from "./host";

const LOCATIONS_AT_ONCE = 50;
const PAUSE_MS = 150;
const TOKEN = /('[^'\n]*'|"[^"\n]*"|[\w$#@]+)/;

/** Fetches what the drawer shows, and gives it to `show`, perhaps more than once. */
type Content = (show: (children: HTMLElement[]) => void, again: boolean) => Promise<void>;

export class Drawer {
  private readonly element = part("drawer");
  private opener: Element | null = null;
  private content: Content | undefined;
  private turn = 0;
  private timer: number | undefined;
  /** What it is about. */
  subject: Choice | undefined;

  /** `onPath` draws an example's path on the diagram. */
  constructor(private readonly onPath: (subject: Choice, path: number[]) => void) {
    addEventListener("keydown", ({ key }) => key === "Escape" && this.close(true));
  }

  close(refocus = false): void {
    if (refocus && !this.element.hidden) (this.opener as HTMLElement | null)?.focus();
    this.turn++;
    this.subject = this.content = undefined;
    this.element.hidden = true;
    document.dispatchEvent(new Event("drawn"));
  }

  open(subject: Choice, what: "locations" | "example" | "errors"): void {
    this.opener = document.activeElement;
    this.subject = subject;
    document.dispatchEvent(new Event("drawn"));
    this.load(this[what](subject));
  }

  /** After the text or the cursor has changed, so that no row or preview is of an older text. */
  refresh(): void {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.content && this.load(this.content, true), PAUSE_MS);
  }

  private load(content: Content, again = false): void {
    const turn = ++this.turn;
    const shownAlready = again && this.element.ariaBusy !== "true";
    const show = (children: HTMLElement[]): void => {
      if (turn !== this.turn) return;
      this.element.ariaBusy = "false";
      this.show(children);
    };
    this.content = content;
    if (!again) this.element.ariaBusy = "true";
    if (this.element.hidden) this.show([this.top("Looking…", "")]);
    content(show, shownAlready).catch((error: unknown) => show([this.top("Nothing to show", ""), alert(error)]));
  }

  private show(children: HTMLElement[]): void {
    const { element } = this;
    const focused = element.contains(document.activeElement) ? document.activeElement?.id : undefined;
    const [opening, scroll] = [element.hidden, element.querySelector(".locations")?.scrollTop];
    element.replaceChildren(...children);
    element.hidden = false;
    element.querySelector(".locations")?.scrollTo(0, scroll ?? 0);
    if (document.hasFocus() && (opening || focused !== undefined))
      (document.getElementById(focused ?? "") ?? element).focus({ preventScroll: true });
    const aim = element.querySelector<HTMLElement>(".aim");
    aim?.parentElement?.scrollTo(0, aim.offsetTop - element.clientHeight * 0.7);
    if (document.hasFocus()) document.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
  }

  private top(title: string, note: string, ...buttons: HTMLElement[]): HTMLElement {
    const close = make("button", { id: "close", ariaLabel: "Close", onclick: () => this.close(true) }, "✕");
    return make("div", { className: "top" }, make("h2", {}, title, make("small", {}, note)), ...buttons, close);
  }

  private button(id: string, label: string, content: Content): HTMLElement {
    return make("button", { id, className: "secondary", onclick: () => this.load(content) }, label);
  }

  private errors(choice: Choice): Content {
    return async (show) => show(this.list(await ask("errors", choice), []));
  }

  /** The first few come at once, and the rest when their files have been read. */
  private locations(choice: Choice, limit = LOCATIONS_AT_ONCE): Content {
    return async (show, again) => {
      for (const first of again || limit > LOCATIONS_AT_ONCE ? [false] : [true, false]) {
        const found = await ask("locations", { ...choice, limit, first });
        if (this.subject !== choice) return;
        if (!found.total && !found.excluded && !again) return this.load(this.example(choice));
        const more = found.locations.length < found.total;
        const buttons = [
          ...(more && !first ? [this.button("more", "More", this.locations(choice, limit * 4))] : []),
          ...(found.excluded ? [] : [this.button("another", "Example", this.example(choice))]),
        ];
        show(this.list(found, buttons));
        if (!more) return;
      }
    };
  }

  private list(
    { title, total, excluded, locations, files }: Locations & { files: string[] },
    buttons: HTMLElement[],
  ): HTMLElement[] {
    const rows = locations.map((location, index) =>
      make(
        "button",
        { id: `location${index}`, title: location.text, onclick: () => this.act(ask("jump", location)) },
        make("code", {}, location.text),
        make("small", {}, `${files[index] ?? ""}:${location.range.start.line + 1}`),
      ),
    );
    const shown = locations.length < total ? `${locations.length} of ` : "";
    const note = excluded
      ? `left out: ${excluded}`
      : `${shown}${total.toLocaleString("en")} location${total === 1 ? "" : "s"}`;
    return [this.top(title, note, ...buttons), make("div", { className: "locations" }, ...rows)];
  }

  private example(choice: Choice, seed = 0): Content {
    let previewed: string | undefined;
    return async (show) => {
      const cursor = await ask("cursor", choice);
      if (previewed === JSON.stringify(cursor ?? null)) return;
      const { title, path, preview, focus, keywords, program, edit } = await ask("example", {
        ...choice,
        seed,
        cursor,
      });
      if (this.subject !== choice) return;
      const lines = preview
        .split("\n")
        .map((line, index) =>
          make("span", { className: index === focus ? "aim" : "" }, ...coloured(`${line}\n`, keywords)),
        );
      const insert = make("button", { id: "insert", className: "primary", disabled: !edit }, "Insert");
      insert.onclick = () => {
        insert.disabled = true;
        if (cursor && edit) this.act(ask("insert", { cursor, edit }).then(() => this.close()));
      };
      insert.title = destination(cursor, edit?.range.start.line);
      const open = (): void => this.act(ask("open", { language: choice.language ?? "", text: program }));
      const buttons = [
        insert,
        make(
          "button",
          { id: "open", className: "secondary", onclick: open, title: "As a whole program, read-only" },
          "Open",
        ),
        this.button("another", "Another", this.example(choice, seed + 1)),
      ];
      this.onPath(choice, path);
      show([this.top(title, insert.title, ...buttons), make("pre", { tabIndex: 0 }, ...lines)]);
      if (this.element.contains(insert)) previewed = JSON.stringify(cursor ?? null);
    };
  }

  private act(action: Promise<void>): void {
    action.catch((error: unknown) => {
      this.element.querySelector("[role=alert]")?.remove();
      this.element.append(alert(error));
    });
  }
}

function destination(cursor: Cursor | undefined, line: number | undefined): string {
  if (!cursor) return "open a file to insert it into";
  return line === undefined
    ? `it cannot stand at the cursor in ${cursor.name}`
    : `for ${cursor.name}, line ${line + 1}`;
}

function alert(error: unknown): HTMLElement {
  return make("p", { role: "alert" }, (error as Error).message);
}

function coloured(code: string, keywords: string[]): (HTMLElement | string)[] {
  return code.split(TOKEN).map((token) => {
    const className = keywords.includes(token) ? "keyword" : /^['"\d]/.test(token) ? "literal" : undefined;
    return className ? make("span", { className }, token) : token;
  });
}

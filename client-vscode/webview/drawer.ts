/** The drawer at the bottom: where the code visits a node, or an example that would. */
import type { Choice } from "../src/protocol";
import { make, part } from "./dom";
import { ask } from "./host";

const PLACES_AT_ONCE = 50;
const TOKEN = /('[^'\n]*'|"[^"\n]*"|[\w$#@]+)/;

export class Drawer {
  private readonly element = part("drawer");
  private opener: Element | null = null;
  private turn = 0;
  /** The node that it is about. */
  node: number | undefined;

  /** `onPath` draws an example's path on the diagram. */
  constructor(private readonly onPath: (path: number[]) => void) {
    addEventListener("keydown", ({ key }) => key === "Escape" && this.close(true));
  }

  close(refocus = false): void {
    if (refocus && !this.element.hidden) (this.opener as HTMLElement | null)?.focus();
    this.turn++;
    this.node = undefined;
    this.element.hidden = true;
    document.dispatchEvent(new Event("drawn"));
  }

  inspect(choice: Choice): void {
    this.opener = document.activeElement;
    this.node = choice.node;
    document.dispatchEvent(new Event("drawn"));
    this.load(() => (choice.node === undefined ? this.example(choice, "Proposed path", 0) : this.places(choice)));
  }

  private load(content: () => Promise<() => HTMLElement[]>): void {
    const turn = ++this.turn;
    this.element.ariaBusy = "true";
    if (this.element.hidden) this.show([this.top("Looking…", "")]);
    void content()
      .catch((error: unknown) => () => [
        this.top("Nothing to show", ""),
        make("p", { role: "alert" }, (error as Error).message),
      ])
      .then((draw) => {
        if (turn !== this.turn) return;
        this.element.ariaBusy = "false";
        this.show(draw());
      });
  }

  private show(children: HTMLElement[]): void {
    const focused = this.element.contains(document.activeElement) ? document.activeElement?.id : undefined;
    this.element.replaceChildren(...children);
    this.element.hidden = false;
    if (document.hasFocus()) (document.getElementById(focused ?? "") ?? this.element).focus({ preventScroll: true });
    const aim = this.element.querySelector<HTMLElement>(".aim");
    aim?.parentElement?.scrollTo(0, aim.offsetTop - this.element.clientHeight * 0.7);
    document.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
  }

  private top(title: string, note: string, ...buttons: HTMLElement[]): HTMLElement {
    const close = make("button", { id: "close", ariaLabel: "Close", onclick: () => this.close(true) }, "✕");
    return make("div", { className: "top" }, make("h2", {}, title, make("small", {}, note)), ...buttons, close);
  }

  private async places(choice: Choice, limit = PLACES_AT_ONCE): Promise<() => HTMLElement[]> {
    const { title, visits, excluded, places, files } = await ask("places", { ...choice, limit });
    if (!visits && !excluded) return this.example(choice, title, 0);
    const rows = places.map((place, index) =>
      make(
        "button",
        { title: files[index] ?? "", onclick: () => this.act(ask("jump", place)) },
        make("code", {}, place.text),
        make("small", {}, `${files[index]?.split(/[/\\]/).at(-1) ?? ""}:${place.range.start.line + 1}`),
      ),
    );
    const button = (id: string, label: string, then: () => Promise<() => HTMLElement[]>): HTMLElement =>
      make("button", { id, className: "secondary", onclick: () => this.load(then) }, label);
    const buttons = [
      ...(places.length < visits ? [button("more", "More", () => this.places(choice, limit * 4))] : []),
      ...(excluded ? [] : [button("another", "Example", () => this.example(choice, title, 0))]),
    ];
    const shown = places.length < visits ? `${places.length} of ` : "";
    const note = excluded
      ? `left out: ${excluded}`
      : `${shown}${visits.toLocaleString("en")} place${visits > 1 ? "s" : ""}`;
    return () => [this.top(title, note, ...buttons), make("div", { className: "places" }, ...rows)];
  }

  private async example(choice: Choice, title: string, seed: number): Promise<() => HTMLElement[]> {
    const { path, preview, focus, keywords, program, edit, into } = await ask("example", { ...choice, seed });
    const insert = (): void => this.act(ask("insert", { ...choice, seed }).then(() => this.close(true)));
    const open = (): void => this.act(ask("open", { language: choice.language ?? "", text: program }));
    const another = (): void => this.load(() => this.example(choice, title, seed + 1));
    const lines = preview
      .split("\n")
      .map((line, index) =>
        make("span", { className: index === focus ? "aim" : "" }, ...coloured(`${line}\n`, keywords)),
      );
    const why = into ? `It cannot stand at the cursor in ${into}` : "Open a file to insert it into";
    return () => {
      this.onPath(path);
      const buttons = [
        make(
          "button",
          {
            id: "insert",
            className: "primary",
            disabled: !edit,
            onclick: insert,
            title: edit ? `At the cursor in ${into ?? ""}` : why,
          },
          "Insert",
        ),
        make("button", { id: "open", className: "secondary", onclick: open, title: "As a whole program" }, "Open"),
        make("button", { id: "another", className: "secondary", onclick: another }, "Another"),
      ];
      return [this.top(title, "example", ...buttons), make("pre", { tabIndex: 0 }, ...lines)];
    };
  }

  private act(action: Promise<void>): void {
    action.catch((error: unknown) => {
      this.element.querySelector("[role=alert]")?.remove();
      this.element.append(make("p", { role: "alert" }, (error as Error).message));
    });
  }
}

function coloured(code: string, keywords: string[]): (HTMLElement | string)[] {
  return code.split(TOKEN).map((token) => {
    const className = keywords.includes(token) ? "keyword" : /^['"\d]/.test(token) ? "literal" : undefined;
    return className ? make("span", { className }, token) : token;
  });
}

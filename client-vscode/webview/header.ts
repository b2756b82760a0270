/** The bars on top: the languages and what is counted, and below them how it is counted. */
import { percentage } from "../src/percentage";
import type { Page } from "../src/protocol";
import { make } from "./dom";

const UNFOLD = {
  name: "unfold",
  values: [1, 2, 3, 4, 6, 8],
  title: "N: the first so many items of a list, or statements of a sequence, each count apart",
} as const;
const DEPTH = {
  name: "depth",
  values: [0, 1, 2, 3],
  title: "D: a statement sequence counts apart for each chain of so many blocks around it",
} as const;

/** A tab's figure is the workspace's, so it is not shown beside one file's. */
export function header({ status, language, file }: Page, currentFile: boolean): HTMLElement {
  const tabs = status.languages.map((each) => {
    const properties = { id: `tab-${each.language}`, ariaCurrent: String(each.language === language) };
    const tab = make("button", properties, each.title, currentFile ? "" : make("span", {}, percentage(each.percent)));
    tab.dataset.sheet = each.language;
    return tab;
  });
  const ofFile = { id: "file", ariaPressed: String(currentFile), disabled: !file, title: file ?? "Open a file first" };
  const scope = make(
    "span",
    { className: "switch", role: "group", ariaLabel: "What is counted" },
    make("button", { id: "workspace", ariaPressed: String(!currentFile) }, "Workspace"),
    make("button", ofFile, (currentFile && file?.split(/[/\\]/).at(-1)) || "File"),
  );
  const title = `Save the coverage of ${currentFile ? "this file" : "the workspace"} as one HTML file`;
  return make(
    "header",
    {},
    make("nav", { className: "tabs", ariaLabel: "Languages" }, ...tabs),
    make(
      "div",
      { className: "controls" },
      scope,
      make("button", { id: "save", className: "secondary", title }, "Export"),
    ),
  );
}

export function controls({ status, overridden }: Page): HTMLElement {
  const select = ({ name, values, title }: typeof UNFOLD | typeof DEPTH): HTMLElement => {
    const offered = [...new Set([...values, status[name]])].sort((a, b) => a - b);
    const options = offered.map((value) => make("option", { defaultSelected: value === status[name] }, String(value)));
    return make("select", { id: name, title, ariaLabel: title }, ...options);
  };
  const link = (id: string, label: string, title: string): HTMLElement =>
    make("button", { id, className: "link", title }, label);
  const counting = make(
    "span",
    {},
    "Tell apart ",
    select(UNFOLD),
    ` item${status.unfold === 1 ? "" : "s"} of a list, and `,
    select(DEPTH),
    ` enclosing block${status.depth === 1 ? "" : "s"}`,
  );
  if (overridden.some((name) => name !== "against"))
    counting.append(link("reset", "Reset", "These override your settings in this workspace. Go back to the settings."));
  const comparing = status.against
    ? make("span", {}, "Compared with", link("compare", status.against.split(/[/\\]/).at(-1) ?? "", status.against))
    : make("span", {}, link("compare", "Compare with production code…", "Count only what other code uses"));
  if (overridden.includes("against")) comparing.append(link("uncompare", "Stop", "Stop comparing"));
  return make("div", {}, comparing, counting);
}

/** The bar on top: the languages, N and D, and workspace or current file. */
import { percentage } from "../src/percentage";
import type { Page } from "../src/protocol";
import { make } from "./dom";

const CONTROLS = [
  { name: "unfold", letter: "N", values: [1, 2, 3, 4, 6, 8], title: "Unfold: items of a repetition counted apart" },
  { name: "depth", letter: "D", values: [0, 1, 2, 3], title: "Depth: enclosing clauses told apart" },
] as const;

export function header({ status, language, file }: Page, currentFile: boolean): HTMLElement {
  const tabs = status.languages.map((each) => {
    const percent = make("span", {}, percentage(each.percent));
    const tab = make(
      "button",
      { id: `tab-${each.language}`, ariaCurrent: String(each.language === language) },
      each.title,
      percent,
    );
    tab.dataset.sheet = each.language;
    return tab;
  });
  const controls = CONTROLS.map(({ name, letter, values, title }) => {
    const offered = [...new Set([...values, status[name]])].sort((a, b) => a - b);
    const options = offered.map((value) => make("option", { defaultSelected: value === status[name] }, String(value)));
    return make("label", { title }, letter, make("select", { id: name, ariaLabel: title }, ...options));
  });
  const ofFile = currentFile && file !== undefined;
  const scope = make(
    "span",
    { className: "switch", role: "group", ariaLabel: "What is counted" },
    make("button", { id: "workspace", ariaPressed: String(!ofFile) }, "Workspace"),
    make(
      "button",
      { id: "file", ariaPressed: String(ofFile), disabled: !file, title: file ?? "" },
      ofFile ? file : "File",
    ),
  );
  const save = make("button", { id: "save", className: "secondary", title: "Save as one HTML file" }, "Export");
  return make(
    "header",
    {},
    make("nav", { className: "tabs", ariaLabel: "Languages" }, ...tabs),
    make("div", { className: "controls" }, ...controls, scope, save),
  );
}

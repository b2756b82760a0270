// What the report and the editor's panel both do: search, the keyboard, and turning clicks into events.
//
// Raised on the document: "go" with {sheet} or {rule, context, path}, and "inspect" with {node} or {path}.
// The host raises "drawn" once it has changed the page.
(() => {
  const raise = (name, detail) => document.dispatchEvent(new CustomEvent(name, { detail }));
  const parsed = (text) => (text === undefined ? undefined : JSON.parse(text));
  const rules = () => [...document.querySelectorAll(".list button:not([hidden])")];

  document.addEventListener("click", ({ target }) => {
    const { sheet, rule, context, path, node, example } =
      target.closest("[data-sheet], [data-rule], [data-node], [data-example]")?.dataset ?? {};
    if (sheet !== undefined) raise("go", { sheet });
    else if (rule !== undefined) raise("go", { rule, context: parsed(context), path: parsed(path) });
    else if (node !== undefined) raise("inspect", { node: Number(node) });
    else if (example !== undefined) raise("inspect", { path: parsed(example) });
  });

  function search() {
    const query = document.getElementById("search")?.value.trim().toLowerCase() ?? "";
    for (const row of document.querySelectorAll(".list button")) {
      row.hidden = !`${row.dataset.rule} ${row.dataset.words}`.toLowerCase().includes(query);
    }
    for (const node of document.querySelectorAll(".node")) {
      const label = node.firstChild.textContent.split(": ")[0];
      node.classList.toggle("found", query !== "" && label.toLowerCase().includes(query));
    }
  }
  const searching = (on) => document.getElementById("sheet").classList.toggle("searching", on);
  document.addEventListener("input", ({ target }) => {
    if (target.id === "search") searching(target.value !== "");
    search();
  });
  document.addEventListener("go", () => searching(false));
  document.addEventListener("drawn", search);

  const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

  /** The nearest node that way. One that is out of line counts as much further off. */
  function neighbour(node, [x, y]) {
    const from = node.getBoundingClientRect();
    let best,
      least = Infinity;
    for (const other of node.ownerSVGElement.querySelectorAll(".node")) {
      const to = other.getBoundingClientRect();
      const [across, down] = [to.left - from.left, to.top - from.top];
      const ahead = across * x + down * y;
      const distance = ahead + 4 * Math.abs(across * y + down * x);
      if (ahead > 4 && distance < least) [best, least] = [other, distance];
    }
    return best;
  }

  /** Returns whether the key meant something there. */
  function press(key, target) {
    const direction = DIRECTIONS[key];
    if (target.matches(".node")) {
      if (direction) neighbour(target, direction)?.focus();
      else if (key === "Enter" && target.dataset.leads) raise("go", { rule: target.dataset.leads });
      else if (key === "Enter" || key === " ") raise("inspect", { node: Number(target.dataset.node) });
      else return false;
    } else if (direction?.[1] && target.closest(".rules")) {
      const rows = [document.getElementById("search"), ...rules()];
      rows[rows.indexOf(target) + direction[1]]?.focus();
    } else if (key === "Enter" && target.id === "search") {
      rules()[0]?.click();
    } else return false;
    return true;
  }

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "/" && !event.target.matches("input")) document.getElementById("search")?.focus();
    else if (!press(event.key, event.target)) return;
    event.preventDefault();
  });
})();

// What the report and the editor's panel both do: search, the keyboard, and turning clicks into events.
//
// Raised on the document: "go" with {sheet, rule, context}, and "inspect" with {what} and the node or path.
// The host raises "drawn" once it has changed the page.
(() => {
  const raise = (name, detail) => document.dispatchEvent(new CustomEvent(name, { detail }));
  const parsed = (text) => (text === undefined ? undefined : JSON.parse(text));
  const box = () => document.getElementById("search");
  const rules = () =>
    [...document.querySelectorAll(".list button:not([hidden])")].sort((a, b) => a.style.order - b.style.order);
  const searching = (on) => document.getElementById("sheet").classList.toggle("searching", on);
  const TARGETS = ["sheet", "rule", "node", "example", "gap", "errors", "search"]
    .map((name) => `[data-${name}]`)
    .join();

  document.addEventListener("click", ({ target }) => {
    const data = target.closest(TARGETS)?.dataset ?? {};
    const { sheet, rule, context } = data;
    if ((sheet ?? rule) !== undefined) raise("go", { sheet, rule, context: parsed(context) });
    else if (data.node) raise("inspect", { what: "locations", node: Number(data.node) });
    else if (data.example) raise("inspect", { what: "example", path: parsed(data.example) });
    else if (data.gap) raise("inspect", { what: "example", ...parsed(data.gap) });
    else if ("errors" in data) raise("inspect", { what: "errors" });
    else if (data.search) {
      box().value = data.search;
      box().dispatchEvent(new Event("input", { bubbles: true }));
      box().focus();
    }
  });

  /** A text's words in lower case, each in its usual spelling: DCL becomes declare, and GO TO goto. */
  function wordsOf(text, spellings) {
    const words = text.toLowerCase().match(/[a-z\d]+|[^\sa-z\d_,]+/g) ?? [];
    for (let at = 0; at < words.length; at++) {
      const length = [2, 1].find((n) => spellings.has(words.slice(at, at + n).join(" ")));
      if (length) words.splice(at, length, ...spellings.get(words.slice(at, at + length).join(" ")).split(" "));
    }
    return words;
  }

  /** 0 unless the phrase has all that is wanted. Whole words count most, then the starts of words, then brevity. */
  function fit(wanted, words) {
    const each = wanted.map((part) =>
      words.includes(part) ? 3 : words.some((word) => word.startsWith(part)) ? 2 : +words.join().includes(part),
    );
    return Math.min(...each) && Math.min(...each) + wanted.length / (words.length + wanted.length);
  }

  function search() {
    const spellings = new Map(Object.entries(parsed(box()?.parentElement.dataset.spellings) ?? {}));
    const wanted = wordsOf(box()?.value ?? "", spellings);
    const lettered = wanted.filter((word) => /\w/.test(word));
    const fitOf = (phrase) => fit(wanted, wordsOf(phrase, spellings));
    for (const row of document.querySelectorAll(".list button")) {
      const phrases = wanted.length > 0 ? [row.dataset.rule, ...row.dataset.words.split("\n")] : [];
      const fits = phrases.map(fitOf);
      const best = Math.max(0, ...fits);
      row.hidden = wanted.length > 0 && best === 0;
      // Of two rules with the same phrase, the one that is named after it comes first, then the more common.
      const named = best && lettered.length && fit(lettered, wordsOf(row.dataset.rule, spellings));
      row.style.order = best ? -Math.round(1000 * best + 20 * named + Number(row.dataset.common)) : "";
      if (best > fits[0]) row.dataset.match = phrases[fits.indexOf(best)];
      else delete row.dataset.match;
    }
    const marked = parsed(document.getElementById("diagram")?.dataset.marked) ?? [];
    for (const node of document.querySelectorAll(".node")) {
      const label = wanted.length > 0 ? wordsOf(node.firstChild.textContent.split(": ")[0], spellings) : [];
      const found = label.length > 0 && (fit(wanted, label) >= 2 || fit(label, wanted) >= 3);
      node.classList.toggle("found", found);
      node.classList.toggle("marked", marked.includes(Number(node.dataset.node)));
    }
  }
  document.addEventListener("input", ({ target }) => {
    if (target !== box()) return;
    searching(target.value !== "");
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
      else if (key === "Enter" || key === " ")
        raise("inspect", { what: "locations", node: Number(target.dataset.node) });
      else return false;
    } else if (direction?.[1] && target.closest(".rules")) {
      const rows = [box(), ...rules()];
      rows[rows.indexOf(target) + direction[1]]?.focus();
    } else if (key === "Enter" && target.id === "search") {
      rules()[0]?.click();
    } else return false;
    return true;
  }

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "/" && !event.target.matches("input")) box()?.focus();
    else if (!press(event.key, event.target)) return;
    event.preventDefault();
  });
})();

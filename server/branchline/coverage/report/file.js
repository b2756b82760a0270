// Turns the pages of the self-contained report. The address names the page, so Back and links work.
(() => {
  const holder = document.getElementById("sheet");
  const sheets = [...document.querySelectorAll("body > template")];
  const address = () => new URLSearchParams(location.hash.slice(1));
  let shown;

  function show() {
    const wanted = address();
    const sheet = sheets.find((each) => each.dataset.name === wanted.get("sheet")) ?? sheets[0];
    if (sheet !== shown) holder.replaceChildren(sheet.content.cloneNode(true));
    shown = sheet;
    const pages = [...holder.querySelectorAll("template")].filter((page) => page.dataset.page === wanted.get("rule"));
    const page = pages.find((each) => each.dataset.in === wanted.get("in")) ?? pages[0];
    holder.querySelector("main").innerHTML = (page ?? sheet.content.querySelector("main")).innerHTML;
    holder.classList.toggle("of-rule", page !== undefined);
    for (const tab of document.querySelectorAll(".tabs button")) {
      tab.ariaCurrent = String(tab.dataset.sheet === sheet.dataset.name);
    }
    for (const row of holder.querySelectorAll(".list button")) {
      row.ariaCurrent = String(row.dataset.rule === wanted.get("rule"));
    }
    scrollTo(0, 0);
    if (document.activeElement === document.body || !document.activeElement.checkVisibility())
      document.getElementById("heading")?.focus();
    for (const node of holder.querySelectorAll(".node")) {
      if (node.dataset.node !== wanted.get("node")) continue;
      node.classList.add("chosen");
      node.scrollIntoView({ block: "nearest" });
    }
    document.dispatchEvent(new Event("drawn"));
  }

  function go({ sheet, rule, context, node }) {
    // Another tab keeps the rule, to compare before with after.
    const next = address();
    if (sheet !== undefined) next.set("sheet", sheet);
    if (rule !== undefined) {
      next.set("rule", rule);
      next.set("in", JSON.stringify(context ?? []));
      next.set("node", node ?? "");
    }
    location.hash = next;
  }

  document.addEventListener("go", ({ detail }) => go(detail));
  // A file can write no example, so a gap leads to its diagram.
  document.addEventListener("inspect", ({ detail }) => detail.rule && go(detail));
  addEventListener("hashchange", show);
  show();
})();

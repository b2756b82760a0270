// Turns the pages of the self-contained report. The address names the page, so Back and links work.
(() => {
  const holder = document.getElementById("sheet");
  const address = () => new URLSearchParams(location.hash.slice(1));
  let shown;

  function show() {
    const wanted = address();
    const sheet = document.getElementById(`sheet${wanted.get("sheet")}`) ?? document.getElementById("sheet0");
    if (sheet !== shown) holder.replaceChildren(sheet.content.cloneNode(true));
    shown = sheet;
    const pages = [...holder.querySelectorAll("template")].filter((page) => page.dataset.page === wanted.get("rule"));
    const page = pages.find((each) => JSON.stringify(JSON.parse(each.dataset.in)) === wanted.get("in")) ?? pages[0];
    holder.querySelector("main").innerHTML = (page ?? sheet.content.querySelector("main")).innerHTML;
    holder.classList.toggle("of-rule", page !== undefined);
    for (const tab of document.querySelectorAll("[data-sheet]")) {
      tab.ariaCurrent = String(sheet.id === `sheet${tab.dataset.sheet}`);
    }
    for (const row of holder.querySelectorAll(".list button")) {
      row.ariaCurrent = String(row.dataset.rule === wanted.get("rule"));
    }
    scrollTo(0, 0);
    if (document.activeElement === document.body || !document.activeElement.checkVisibility())
      document.getElementById("heading")?.focus();
    document.dispatchEvent(new Event("drawn"));
  }

  document.addEventListener("go", ({ detail: { sheet, rule, context } }) => {
    // Another tab keeps the rule, to compare before with after.
    const next = address();
    if (sheet !== undefined) next.set("sheet", sheet);
    else {
      next.set("rule", rule);
      next.set("in", JSON.stringify(context ?? []));
    }
    location.hash = next;
  });
  addEventListener("hashchange", show);
  show();
})();

"use strict";
// The address holds all of the page's state, so that a link, a reload and Back show the same view.
const table = document.getElementById("examples");
const form = document.querySelector("form");
const search = document.getElementById("name");
const selects = [...form.querySelectorAll("select")];
const headings = [...table.tHead.rows[0].cells];
const DEFAULT_SORT = headings[2]?.dataset.key ?? "outcome";
// Rows come in groups, which the browser lays out only when they are on screen.
const GROUP_SIZE = 50;

const rows = [...table.querySelectorAll(".row")].map((element) => {
  const next = element.nextElementSibling;
  const name = element.querySelector(".name").textContent;
  return {
    element,
    detail: next?.className === "detail" ? next : null,
    number: element.dataset.number,
    name,
    lowerName: name.toLowerCase(),
    facets: JSON.parse(element.dataset.facets),
    values: [...element.cells].map((cell) => parseFloat(cell.dataset.value)),
  };
});
const rowOf = new Map(rows.map((row) => [row.element, row]));
const collator = new Intl.Collator(undefined, { numeric: true });
rows.slice().sort((a, b) => collator.compare(a.name, b.name)).forEach((row, place) => (row.values[0] = place));

let listed = rows;
let opened = new Set();
const state = () => new URLSearchParams(location.hash.slice(1));

function change(values, { isTyping = false } = {}) {
  const next = state();
  for (const [key, value] of Object.entries(values)) value ? next.set(key, value) : next.delete(key);
  history[isTyping ? "replaceState" : "pushState"](null, "", `#${next}`);
  show();
}

function show() {
  const wanted = state();
  // While someone types, the box is ahead of the address or level with it.
  if (search.value !== (wanted.get("name") ?? "")) search.value = wanted.get("name") ?? "";
  for (const select of selects) {
    select.value = wanted.get(select.id) ?? "";
    if (select.selectedIndex < 0) select.value = "";
  }
  const text = search.value.trim().toLowerCase();
  const chosen = selects.filter((select) => select.value).map((select) => [select.id, select.value]);
  const matching = rows.filter(
    (row) => row.lowerName.includes(text) && chosen.every(([kind, value]) => row.facets[kind]?.includes(value)),
  );
  showOpen(new Set(wanted.get("open")?.split(" ")));
  list(sorted(matching, wanted.get("sort")));
  document.getElementById("shown").value = `${matching.length} of ${rows.length} shown`;
  document.getElementById("clear").hidden = !search.value && !chosen.length;
}

function sorted(matching, order) {
  const sign = order?.startsWith("-") ? -1 : 1;
  const key = order?.replace(/^-/, "") ?? DEFAULT_SORT;
  const column = headings.findIndex((heading) => heading.dataset.key === key);
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[column]?.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  if (!order || column < 0) return matching;
  // A row with no value comes last, whichever way the others go.
  const keyOf = (row) => (isNaN(row.values[column]) ? Number.MAX_VALUE : sign * row.values[column]);
  return matching.sort((a, b) => keyOf(a) - keyOf(b));
}

function list(wanted) {
  if (wanted.length === listed.length && wanted.every((row, index) => row === listed[index])) return;
  listed = wanted;
  table.replaceChildren(table.tHead);
  const groups = [];
  for (let start = 0; start < wanted.length; start += GROUP_SIZE) {
    const group = document.createElement("tbody");
    for (const row of wanted.slice(start, start + GROUP_SIZE)) {
      group.append(row.element);
      if (row.detail && !row.detail.hidden) group.append(row.detail);
    }
    groups.push(group);
  }
  table.append(...groups);
}

function showOpen(numbers) {
  for (const row of rows) {
    const isOpen = numbers.has(row.number);
    if (isOpen === opened.has(row.number)) continue;
    row.detail ??= document.getElementById("closed").content.firstElementChild.cloneNode(true);
    row.detail.hidden = !isOpen;
    row.element.after(row.detail);
    row.element.querySelector(".toggle").setAttribute("aria-expanded", isOpen);
  }
  opened = numbers;
}

function revealOpen() {
  const last = [...opened].pop();
  listed.find((row) => row.number === last)?.element.scrollIntoView();
}

table.addEventListener("click", (event) => {
  const heading = event.target.closest("thead th");
  const row = rowOf.get(event.target.closest(".row"));
  if (heading) {
    const focused = document.activeElement;
    change({ sort: (heading.getAttribute("aria-sort") === "ascending" ? "-" : "") + heading.dataset.key });
    focused.focus({ preventScroll: true });
  }
  // A drag that selects a name, to copy it, ends in a click too.
  const isSelecting = !getSelection().isCollapsed && row?.element.contains(getSelection().anchorNode);
  if (row && (event.target.closest(".toggle") || !isSelecting)) {
    const numbers = new Set(opened);
    numbers.delete(row.number) || numbers.add(row.number);
    change({ open: [...numbers].join(" ") });
  }
});

const noFilters = () => Object.fromEntries([search, ...selects].map((control) => [control.id, ""]));
for (const button of document.querySelectorAll("[data-filter]")) {
  button.addEventListener("click", () => {
    change({ ...noFilters(), [button.dataset.filter]: button.dataset.choice });
    form.scrollIntoView();
  });
}
document.getElementById("clear").addEventListener("click", () => change(noFilters()));
form.addEventListener("input", ({ target }) => change({ [target.id]: target.value }, { isTyping: target === search }));
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("popstate", show);
addEventListener("pageshow", show);
show();
revealOpen();

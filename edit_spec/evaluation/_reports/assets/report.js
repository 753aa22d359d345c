"use strict";
// The address holds all of the page's state, so that a link, a reload and Back show the same view.
const table = document.getElementById("examples");
const form = document.querySelector("form");
const search = document.getElementById("name");
const selects = [...form.querySelectorAll("select")];
const headings = [...table.tHead.rows[0].cells];
const runNames = [...(document.getElementById("run")?.options ?? [])].slice(1).map((option) => option.value);
const DEFAULT_SORT = runNames.length ? "" : (headings[2]?.dataset.key ?? "outcome");
// A smaller difference between two runs is rounding.
const LEAST_CHANGE = 1e-9;
const showAll = document.getElementById("all");
const absent = document.getElementById("absent");
const MOST_LISTED = Number(showAll.dataset.most);

const rows = [...table.querySelectorAll(".row")].map((element) => {
  const next = element.nextElementSibling;
  const name = element.querySelector(".name").textContent;
  return {
    element,
    detail: next?.className === "detail" ? next : null,
    name,
    lowerName: name.toLowerCase(),
    ...JSON.parse(element.dataset.facts),
    values: [...element.cells].map((cell) => parseFloat(cell.dataset.value)),
  };
});
const rowOf = new Map(rows.map((row) => [row.element, row]));
const collator = new Intl.Collator(undefined, { numeric: true });
rows.slice().sort((a, b) => collator.compare(a.name, b.name)).forEach((row, place) => (row.values[0] = place));

const rowNamed = new Map(rows.map((row) => [row.name, row]));
const panesOf = (row) => [...(row.detail?.querySelectorAll("details") ?? [])];

let listed = rows.slice(0, MOST_LISTED);
let opened = new Set();
// Whether the newest step in the history is a name that is being typed.
let isTypingStep = false;
const state = () => new URLSearchParams(location.hash.slice(1));

function change(values, { isTyping = false, isSameStep = false } = {}) {
  const next = state();
  for (const [key, value] of Object.entries(values)) {
    next.delete(key);
    for (const each of [value].flat()) if (each) next.append(key, each);
  }
  next.delete("at");
  rememberPlace();
  history[isSameStep || (isTyping && isTypingStep) ? "replaceState" : "pushState"](history.state, "", `#${next}`);
  isTypingStep = isTyping;
  show();
  if ("open" in values && opened.size > 1) rememberPlace();
}

function matches(row, { run, compared, outcome, cause, ...slices }) {
  const [, word, rival] = compared?.match(/^(\w+) (.*)$/s) ?? [];
  const theirs = row.runs[runNames.indexOf(rival)]?.[0] ?? NaN;
  const fits = ([benefit, outcomes, why]) =>
    (!outcome || outcomes.includes(outcome)) &&
    (!cause || why === cause) &&
    (!compared || (word === "better" ? 1 : -1) * ((benefit ?? NaN) - theirs) > LEAST_CHANGE);
  const runs = run ? [row.runs[runNames.indexOf(run)]] : row.runs;
  return runs.some(fits) && Object.entries(slices).every(([kind, name]) => row.slices[kind]?.includes(name));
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
  const filters = Object.fromEntries(chosen);
  const matching = rows.filter((row) => row.lowerName.includes(text) && matches(row, filters));
  showOpen(new Set(wanted.getAll("open")), new Set(wanted.getAll("pane")));
  const ordered = sorted(matching, wanted.get("sort"));
  const needsAll = wanted.has("all") || ordered.slice(MOST_LISTED).some((row) => opened.has(row.name));
  list(needsAll ? ordered : ordered.slice(0, MOST_LISTED));
  document.getElementById("shown").value = `${listed.length} of ${rows.length} shown`;
  showAll.hidden = listed.length === ordered.length;
  showAll.textContent = `Show all ${ordered.length}`;
  const unknown = [...opened].filter((name) => !rowNamed.has(name));
  absent.hidden = !unknown.length;
  absent.textContent = unknown.map((name) => `This report has no example named “${name}”.`).join(" ");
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
  const body = document.createElement("tbody");
  for (const row of wanted) {
    body.append(row.element);
    if (row.detail && !row.detail.hidden) body.append(row.detail);
  }
  // The heading stays where it is, so that it keeps the focus.
  for (const old of [...table.tBodies]) old.remove();
  table.append(body);
}

function showOpen(names, panes) {
  for (const row of rows) {
    const isOpen = names.has(row.name);
    if (isOpen) panesOf(row).forEach((pane, index) => (pane.open = panes.has(`${index} ${row.name}`)));
    if (isOpen === opened.has(row.name)) continue;
    row.detail ??= document.getElementById("closed").content.firstElementChild.cloneNode(true);
    row.detail.hidden = !isOpen;
    row.element.after(row.detail);
    row.element.querySelector(".toggle").setAttribute("aria-expanded", isOpen);
  }
  opened = names;
}

// The history keeps the row that is in view, and where on screen it is. Unlike a distance from the
// top of the page, that survives another width and a report that was made again.
function rememberPlace() {
  const isInView = (row) => (opened.has(row.name) ? row.detail : row.element).getBoundingClientRect().bottom > 0;
  const row = form.getBoundingClientRect().top < 0 && listed.find(isInView);
  const place = row ? { name: row.name, top: row.element.getBoundingClientRect().top } : { top: scrollY };
  // With several rows open, a link must also say which part of the list it is about.
  const address = state();
  const before = address.get("at");
  address.delete("at");
  if (row && opened.size > 1) address.set("at", row.name);
  history.replaceState(place, "", address.get("at") === before ? undefined : `#${address}`);
}

// Go back to the remembered place, or for a new link, to its row or else to its list.
function restorePlace() {
  const isLink = !history.state;
  const isListed = (name) => listed.includes(rowNamed.get(name));
  const place = history.state ?? { name: [...opened, state().get("at")].findLast(isListed), top: table.tHead.offsetHeight };
  const row = listed.find((each) => each.name === place.name);
  if (row) scrollBy(0, row.element.getBoundingClientRect().top - place.top);
  else if (!isLink) scrollTo(0, place.top);
  else if (state().toString()) scrollBy(0, form.getBoundingClientRect().top);
  if (isLink && row) row.element.querySelector(".toggle").focus({ preventScroll: true });
  else if (isLink && !absent.hidden) absent.focus();
}

function restore() {
  clearTimeout(rememberSoon);
  isTypingStep = false;
  show();
  restorePlace();
}

table.addEventListener("click", (event) => {
  const heading = event.target.closest("thead th");
  const row = rowOf.get(event.target.closest(".row"));
  if (heading) {
    const wasInList = table.getBoundingClientRect().top < 0;
    change({ sort: (heading.getAttribute("aria-sort") === "ascending" ? "-" : "") + heading.dataset.key });
    if (wasInList) scrollBy(0, table.getBoundingClientRect().top);
  }
  // A drag that selects a name, to copy it, ends in a click too.
  const isSelecting = !getSelection().isCollapsed && row?.element.contains(getSelection().anchorNode);
  if (row && (event.target.closest(".toggle") || !isSelecting)) {
    const names = new Set(opened);
    names.delete(row.name) || names.add(row.name);
    change({ open: [...names] });
  }
});

table.addEventListener("click", (event) => {
  const pane = event.target.closest("summary")?.parentElement;
  if (!pane) return;
  event.preventDefault();
  const row = rowOf.get(pane.closest(".detail").previousElementSibling);
  const [panes, own] = [new Set(state().getAll("pane")), `${panesOf(row).indexOf(pane)} ${row.name}`];
  panes.delete(own) || panes.add(own);
  change({ pane: [...panes] }, { isSameStep: true });
});
showAll.addEventListener("click", () => change({ all: "yes" }));

const noFilters = () => Object.fromEntries([search, ...selects].map((control) => [control.id, ""]));
for (const button of document.querySelectorAll("[data-filter]")) {
  button.addEventListener("click", () => {
    change({ ...noFilters(), run: button.dataset.run, [button.dataset.filter]: button.dataset.choice });
    form.scrollIntoView();
    document.getElementById(button.dataset.filter).focus({ preventScroll: true });
  });
}
document.getElementById("clear").addEventListener("click", () => change(noFilters()));
form.addEventListener("input", ({ target }) => change({ [target.id]: target.value }, { isTyping: target === search }));
form.addEventListener("submit", (event) => event.preventDefault());
search.addEventListener("blur", () => (isTypingStep = false));

// This keeps the sticky heading from covering a row that gets the focus.
new ResizeObserver(() => {
  document.documentElement.style.scrollPaddingTop = `${table.tHead.offsetHeight + 12}px`;
}).observe(table.tHead);

for (const box of document.querySelectorAll(".scrolls")) {
  new ResizeObserver(() => box.classList.toggle("is-wide", box.scrollWidth > box.clientWidth + 1)).observe(box);
}

// Browsers limit how often the history may change, so the place is kept once scrolling pauses.
let rememberSoon;
addEventListener("scroll", () => {
  clearTimeout(rememberSoon);
  rememberSoon = setTimeout(rememberPlace, 100);
});
addEventListener("beforeunload", rememberPlace);
history.scrollRestoration = "manual";
addEventListener("popstate", restore);
// A browser may restore the form's fields, or scroll, after the script has run.
addEventListener("pageshow", restore);
restore();

"use strict";
const table = document.querySelector("table");
const bodies = [...table.tBodies];
const [nameBox, tagBox, outcomeBox, shown] = ["name", "tag", "outcome", "shown"].map((id) =>
  document.getElementById(id),
);
const nameOf = (body) => body.querySelector(".name").textContent;

function filter() {
  const wanted = nameBox.value.toLowerCase();
  let count = 0;
  for (const body of bodies) {
    body.hidden =
      !nameOf(body).toLowerCase().includes(wanted) ||
      (tagBox.value !== "" && !body.dataset.tags.includes(` ${tagBox.value} `)) ||
      (outcomeBox.value !== "" && body.dataset.outcome !== outcomeBox.value);
    count += !body.hidden;
  }
  shown.value = `${count} of ${bodies.length} shown`;
}

function sort(heading) {
  const column = heading.cellIndex;
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const cell of heading.parentNode.cells) cell.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const keyOf = column ? (body) => Number(body.rows[0].cells[column].dataset.value) : nameOf;
  const order = column ? (a, b) => a - b : new Intl.Collator(undefined, { numeric: true }).compare;
  const keyed = bodies.map((body) => [keyOf(body), body]).sort(([a], [b]) => sign * order(a, b));
  for (const [, body] of keyed) table.append(body);
}

table.addEventListener("click", (event) => {
  const heading = event.target.closest("thead th");
  const row = event.target.closest(".row");
  if (heading) sort(heading);
  if (row?.nextElementSibling) {
    const detail = row.nextElementSibling;
    detail.hidden = !detail.hidden;
    row.querySelector("button").setAttribute("aria-expanded", !detail.hidden);
  }
});
document.querySelector("form").addEventListener("input", filter);
document.querySelector("form").addEventListener("submit", (event) => event.preventDefault());
filter();

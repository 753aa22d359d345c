"""How long the HTML report takes to sort."""

import statistics

from edit_spec import evaluation as ev

from ..support.browser import chromium
from ..support.generated import Case
from .scoring import predicted

# From a click on a heading to the frame after the next, which is when the new order is painted.
SORT = """async (column) => {
  const start = performance.now();
  document.querySelectorAll("thead button")[column].click();
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""


def report(folder):
    print("The page")
    run, other = (
        list(ev.evaluate(predicted(Case(n, 30), count) for n in range(200))) for count in (1, 2)
    )
    with chromium() as browser:
        for count in (2_000, 20_000):
            path, copies = folder / "page.html", count // len(run)
            ev.write_report(run * copies, path, compare={"other": other * copies})
            page = browser.new_page()
            page.goto(path.as_uri())
            page.locator("form").scroll_into_view_if_needed()
            times = [page.evaluate(SORT, column) for column in (0, 2, 3, 3, 5, 0, 2)]
            size = path.stat().st_size / 2**20
            print(
                f"  {count:,} rows, {size:.0f} MiB: a sort takes {statistics.median(times):.2f} s"
            )
            page.close()

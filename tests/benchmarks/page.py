"""How long it takes to rank runs and draw the page, and to sort its table."""

import itertools
import statistics

import attrs

from edit_spec import evaluation as ev
from edit_spec import write_examples

from ..support.browser import chromium
from ..support.data import COMMAND
from ..support.generated import Case
from .measure import peak_memory, process, seconds
from .scoring import predicted

# From a click on a heading to the frame after the next, which is when the new order is painted.
SORT = """async (column) => {
  const start = performance.now();
  document.querySelectorAll("thead button")[column].click();
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""


def copied(specs, count):
    pairs = zip(range(count), itertools.cycle(specs))
    return (attrs.evolve(spec, name=f"e{number}") for number, spec in pairs)


def answered(seed, run):
    """Return an example with its prompt, and an answer that differs from run to run."""
    case = Case(seed, 60)
    case.rng.seed(f"{seed} {run}")
    spec = predicted(case)
    spec.extra["prompt"] = ev.format_prompt(spec)
    return spec


def report(folder):
    print("The page")
    run, other = ([predicted(Case(n, 60), count) for n in range(200)] for count in (1, 2))
    paths = [folder / f"run{number}.jsonl" for number in range(6)]
    for number, path in enumerate(paths):
        write_examples(copied([answered(seed, number) for seed in range(200)], 2000), path)
    command = "compare", *paths, "--html", folder / "six.html"
    time_taken, peak = seconds(process(*COMMAND, *command)), peak_memory(*command)
    print(f"  compare, six runs of 2,000 examples: {time_taken:.0f} s, {peak:.0f} MiB")

    run, other = (list(ev.evaluate(specs)) for specs in (run, other))
    with chromium() as browser:
        for count in (2_000, 20_000):
            path = folder / "page.html"
            ev.write_report(copied(run, count), path, compare={"other": copied(other, count)})
            page = browser.new_page()
            page.goto(path.as_uri())
            page.locator("form").scroll_into_view_if_needed()
            times = [page.evaluate(SORT, column) for column in (0, 2, 3, 3, 1, 0, 2)]
            size = path.stat().st_size / 2**20
            print(
                f"  {count:,} rows, {size:.0f} MiB: a sort takes {statistics.median(times):.2f} s"
            )
            page.close()

"""A reload, Back and a link show the right row, judged by what is on screen in each engine."""

import pytest

from edit_spec import ExampleSpec
from edit_spec import evaluation as ev

from ..support.browser import DRIVERS, driven
from .test_html import record

# The row at the top of the window, the row in its middle, and how far into that row the middle is.
ON_SCREEN = """
const rowAt = (y) => {
  const row = document.elementFromPoint(60, y).closest("tr");
  return row.matches(".detail") ? row.previousElementSibling : row;
};
const below = document.querySelector("thead").offsetHeight + 8;
const [top, middle] = [below, innerHeight / 2].map(rowAt);
const name = (row) => row.querySelector(".name")?.textContent;
return [name(top), name(middle), Math.round(middle.getBoundingClientRect().top / 4)];
"""
TOGGLE = "document.querySelector(`.toggle[aria-label='${arguments[0]}']`)"


@pytest.fixture(scope="module", params=DRIVERS)
def browser(request):
    with driven(request.param) as browser:
        yield browser


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    errors = ({"error": "a long reason " * 20} if n % 3 else {} for n in range(400))
    records = [record(f"e{n:03}", "x", actual_output="x\n" * 30, **e) for n, e in enumerate(errors)]
    path = tmp_path_factory.mktemp("page") / "run.html"
    ev.write_report(ev.evaluate(map(ExampleSpec.from_dict, records)), path)
    return path.as_uri()


@pytest.fixture(params=[1200, 390], ids=["desktop", "phone"])
def page(request, browser, address):
    """Windows have a least width, so a phone's is given to the page itself."""
    browser.get("about:blank")
    browser.set_window_size(max(request.param, 500), 800)
    if hasattr(browser, "execute_cdp_cmd") and browser.name == "chrome":
        metrics = {"width": request.param, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.get(address + "#sort=name")
    return browser


def settled(page, script=ON_SCREEN):
    # The page notes its place once scrolling has paused. Its own clock is the one to wait by.
    page.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0], 300))")
    return page.execute_script(script)


def test_reload_and_back_show_the_same_rows_with_several_open(page, address):
    for name in ("e010", "e060", "e150", "e210"):
        # A real click, since WebKit's Back skips the steps that only a script has made.
        page.execute_script(f"{TOGGLE}.scrollIntoView({{block: 'center'}})", name)
        page.execute_script(f"return {TOGGLE}", name).click()
    page.execute_script("document.querySelector('.detail:not([hidden]) summary').click()")
    page.execute_script("scrollBy(0, 3000)")
    before = settled(page)
    assert before[0] > "e210"
    page.refresh()
    assert settled(page) == before
    assert (
        page.execute_script("return document.querySelectorAll('.detail details[open]').length") == 1
    )

    page.get(address + "#sort=name&open=e010&open=e060&open=e330")
    assert settled(page)[0] == "e330"
    page.back()
    assert settled(page) == before


def test_a_link_shows_and_focuses_its_row_or_says_that_there_is_none(page, address):
    page.get("about:blank")
    page.get(address + "#sort=name&open=e020&open=e100&open=e300")
    assert settled(page)[0] == "e300"
    assert page.execute_script("return document.activeElement.getAttribute('aria-label')") == "e300"
    page.execute_script("location.hash = 'open=gone'")
    shown = "const box = document.activeElement.getBoundingClientRect();"
    shown += "return document.elementFromPoint(box.left + 5, box.top + 5).textContent"
    assert "no example named “gone”" in settled(page, shown)


def test_sorting_from_the_sticky_heading_stays_in_the_list(page):
    page.execute_script("scrollBy(0, 4000)")
    settled(page)
    page.execute_script("return document.querySelector('thead button')").click()
    assert settled(page)[0] == "e399"


def test_a_link_to_a_filtered_view_shows_its_list(page, address):
    page.get("about:blank")
    page.get(address + "#outcome=failed&open=e000&open=e003")
    assert (
        abs(settled(page, "return document.querySelector('form').getBoundingClientRect().top")) < 2
    )


def test_a_link_with_several_rows_open_shows_what_its_sender_saw(page, address):
    page.get(address + "#sort=name&open=e020&open=e300")
    page.execute_script(f"{TOGGLE}.scrollIntoView(); scrollBy(0, 100)", "e020")
    settled(page)
    link = page.current_url
    page.get("about:blank")
    page.get(link)
    assert "e018" <= settled(page)[0] <= "e021"

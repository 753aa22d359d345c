"""The HTML report, in a real browser."""

import shutil

import pytest

from edit_spec.evaluation._reports.page import MOST_DETAILS

from ..support.data import HEADER, RECORD, json_lines, read, write

HOSTILE = '</script><img src=x onerror="window.hit=1">'


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        # No name resolves, so not even the browser's own services reach out.
        browser = driver.chromium.launch(
            executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        yield browser
        browser.close()


def record(name, added, tags=(), **prediction):
    return RECORD | {
        "name": name,
        "tags": list(tags),
        "cursor_position": "total = <|user_cursor|>0\n",
        "expected_patches": [HEADER + "-total = 0\n+total = price\n"],
        "predictions": [{"actual_patch": f"{HEADER}-total = 0\n+{added}\n"} | prediction],
    }


RUN = [
    record("right", "total = price", ["easy"]),
    record("near", "total = prices", ["easy", "b c"]),
    record(HOSTILE, HOSTILE, [HOSTILE], actual_output=HOSTILE, model=HOSTILE),
    record("broken", "", error=HOSTILE),
]


@pytest.fixture
def page(browser, cli, tmp_path):
    write("other.jsonl", json_lines(record("near", "total = cost")))
    cli(
        "eval",
        write("run.jsonl", json_lines(*RUN)),
        "--html",
        "run.html",
        "--compare",
        "other.jsonl",
    )
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address := (tmp_path / "run.html").as_uri())
    yield page
    assert (requests, errors) == ([address], [])
    page.close()


def names(page):
    return page.locator("tbody:visible .name").all_text_contents()


def test_it_sorts(page):
    assert names(page) == ["broken", HOSTILE, "near", "right"]
    page.get_by_role("button", name="Progress").click()
    assert names(page)[:2] == ["right", "near"]
    page.get_by_role("button", name="Example").click()
    assert names(page) == [HOSTILE, "broken", "near", "right"]


def test_it_filters(page):
    page.get_by_label("Tag").select_option(label="easy")
    assert names(page) == ["near", "right"]
    page.get_by_label("Name").fill("RIG")
    assert names(page) == ["right"]
    page.get_by_label("Outcome").select_option("failed")
    assert (names(page), page.locator("#shown").inner_text()) == ([], "0 of 4 shown")


def test_a_row_opens_by_keyboard_into_both_runs(page):
    assert page.locator(".detail:visible").count() == 0
    page.get_by_role("button", name="near").focus()
    page.keyboard.press("Enter")
    marked = page.locator(".detail:visible .added mark").all_text_contents()
    assert marked == ["price", "prices", "price", "cost"]


def test_text_stays_text(page):
    for button in page.locator("button.name").all():
        button.click()
    page.get_by_text("Raw output").click()
    for place in ("h1", ".name", ".tag", ".added", "pre", ".error"):
        assert page.locator(f"{place}:visible", has_text=HOSTILE).count(), place
    assert page.evaluate("[document.images.length, window.hit]") == [0, None]


def test_a_narrow_window_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator("button.name").nth(1).click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_only_the_worst_open_and_the_page_says_so(cli):
    many = [record(f"e{n}", "total = price") for n in range(MOST_DETAILS)]
    cli("eval", write("run.jsonl", json_lines(*many, record("worst", "x"))), "--html", "run.html")
    html = read("run.html")
    assert html.count('<tr class="detail"') == MOST_DETAILS
    assert 'aria-expanded="false">worst<' in html
    assert "Only the worst 1,000" in html

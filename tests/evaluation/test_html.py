"""The HTML report, in a real browser."""

import pytest

from edit_spec.evaluation._reports.page import MOST_DETAILS

from ..support.browser import chromium
from ..support.data import HEADER, RECORD, json_lines, read, write

HOSTILE = '</script><img src=x onerror="window.hit=1">'


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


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
def report(browser, cli, tmp_path):
    """Gives the page for some runs. It must load nothing, and raise no error."""
    page, requests, errors = browser.new_page(), set(), []
    page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
    page.on("pageerror", lambda error: errors.append(error))
    address = (tmp_path / "run.html").as_uri()

    def opened(run, *others):
        files = [write(f"other{n}.jsonl", json_lines(*each)) for n, each in enumerate(others)]
        compared = [word for file in files for word in ("--compare", file)]
        cli("eval", write("run.jsonl", json_lines(*run)), "--html", "run.html", *compared)
        page.goto(address)
        return page

    yield opened
    assert (requests, errors) == ({address}, [])
    page.close()


@pytest.fixture
def page(report):
    first = [
        record("near", "total = price", model="big"),
        record("right", "total = cost", model="big"),
    ]
    return report(RUN, first, [record("near", "total = cost", model="small", latency_ms=9)])


def names(page):
    return page.locator(".row .name").all_text_contents()


def marks(page, name, side=".answer"):
    page.get_by_role("button", name=name, exact=True).click()
    return page.locator(f".detail:visible {side} mark").all_text_contents()


def test_it_sorts_and_rows_with_no_value_come_last(page):
    assert names(page) == ["broken", HOSTILE, "near", "right"]
    page.get_by_role("button", name="Benefit").click()
    assert names(page)[:2] == ["right", "near"]
    page.get_by_role("button", name="Example").click()
    assert names(page) == [HOSTILE, "broken", "near", "right"]
    for first in (["near", "right"], ["right", "near"]):
        page.get_by_role("button", name="Change 2").click()
        assert names(page)[:2] == first


def test_it_filters(page):
    page.get_by_label("Tag").select_option(label="easy")
    assert names(page) == ["near", "right"]
    page.get_by_label("Name").fill("RIG ")
    assert names(page) == ["right"]
    page.get_by_label("Outcome").select_option("failed")
    assert (names(page), page.locator("#shown").inner_text()) == ([], "0 of 4 shown")


@pytest.mark.parametrize(
    ("choice", "shown"),
    [
        ("b c", ["near"]),
        ("1 exact", ["right"]),
        ("1 × </script>", ["broken"]),
        ("1 got worse", ["near"]),
    ],
)
def test_choosing_in_the_overview_filters_the_table(page, choice, shown):
    page.locator("[data-filter]", has_text=choice).first.click()
    assert names(page) == shown


def test_the_address_holds_the_view(page):
    page.get_by_label("Tag").select_option(label="easy")
    page.get_by_role("button", name="Benefit").click()
    page.get_by_role("button", name="near").click()
    page.get_by_label("Outcome").select_option("partial")
    page.reload()
    assert (names(page), page.locator(".detail:visible").count()) == (["near"], 1)
    page.go_back()
    assert (names(page), page.get_by_label("Outcome").input_value()) == (["right", "near"], "")


def test_a_name_can_be_selected_without_opening_its_row(page):
    name = page.locator(".name", has_text="broken")
    page.locator("form").evaluate("form => form.scrollIntoView()")
    box = name.bounding_box()
    page.mouse.move(box["x"] + 2, middle := box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], middle)
    page.mouse.up()
    assert page.evaluate("String(getSelection())") == "broken"
    assert page.locator(".detail:visible").count() == 0


def test_a_row_opens_by_keyboard_into_every_run_under_its_name(page):
    assert page.locator(".detail:visible").count() == 0
    page.get_by_role("button", name="near").focus()
    page.keyboard.press("Enter")
    titles = page.locator(".detail:visible .answer h3").all_text_contents()
    assert titles[1:] == ["2 big (other0.jsonl)", "3 small (other1.jsonl)"]
    assert page.locator(".detail:visible .answer mark").all_text_contents() == ["prices", "cost"]
    assert page.locator(".plot circle").count() == 1


@pytest.mark.parametrize(
    ("added", "marked"),
    [
        ("totel = price  # todo", ["totel", "  # todo"]),
        ("total =  price", ["  "]),
        ("total = price\n+", [" "]),
        ("total = 0", ["0"]),
        ("total = price", []),
    ],
)
def test_just_what_differs_from_the_expected_text_is_marked(report, added, marked):
    assert marks(report([record("e", added)]), "e") == marked


def test_cutting_keeps_the_evidence(report):
    long, many = "x = 1; " * 200, "".join(f"line {n}\n+" for n in range(400))
    wide = record("wide", long + "wrong") | {
        "expected_patches": [f"{HEADER}-total = 0\n+{long}right\n"]
    }
    tall = record("tall", many + "wrong") | {
        "expected_patches": [f"{HEADER}-total = 0\n+{many}right\n"]
    }
    sixth = record("sixth", "total = price")
    sixth["predictions"] = sixth["predictions"] * 5 + [{"error": "the sixth"}]
    sixth["expected_patches"] += [""]
    page = report([wide, tall, sixth])
    assert marks(page, "wide") == ["wrong"]
    assert marks(page, "tall", ".expected") == ["right", "right"]
    page.get_by_role("button", name="sixth", exact=True).click()
    for text in ("Failed: the sixth", "Prediction 6 of 6", "patch 1 of 2"):
        assert page.locator(".detail:visible", has_text=text).count() == 1


def test_text_stays_text_in_the_address_too(page):
    for button in page.locator("button.toggle").all():
        button.click()
    page.get_by_text("Raw output").click()
    for place in ("h1", ".name", ".tag", ".added", "pre", ".error", ".why"):
        assert page.locator(f"{place}:visible", has_text=HOSTILE).count(), place
    page.get_by_label("Tag").select_option(label=HOSTILE)
    page.goto(f"{page.url}&name={HOSTILE}&sort={HOSTILE}&cause={HOSTILE}")
    page.reload()
    assert names(page) == [HOSTILE]
    assert page.evaluate("[document.images.length, window.hit]") == [0, None]


def test_a_narrow_window_breaks_no_number_and_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 320, "height": 700})
    page.locator("button.toggle").nth(1).click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    sizes = "cells => cells.map(c => [c.offsetHeight < 30, c.scrollWidth <= c.clientWidth])"
    assert all(map(all, page.locator(".row .number").evaluate_all(sizes)))


def test_empty_columns_go_and_headings_stay_in_sight(report):
    page = report([record(f"e{n}", "x") for n in range(200)])
    assert page.locator("thead th").all_text_contents()[-1] == "Exact"
    page.locator(".row").last.scroll_into_view_if_needed()
    assert page.locator("thead").bounding_box()["y"] == 0


def test_the_worst_and_the_fallen_open_and_any_other_row_says_why_not(report):
    many = [record(f"e{n}", "x") for n in range(MOST_DETAILS)]
    fell, right = record("fell", "total = price;"), record("right", "total = price")
    page = report([*many, fell, right], [*many, record("fell", "total = price"), right])
    assert read("run.html").count("<h3>History") == MOST_DETAILS
    for name, text in (("fell", "History"), ("right", "only 1,000 examples open")):
        page.get_by_label("Name").fill(name)
        page.locator(".row .name").click()
        assert text in page.locator(".detail:visible").inner_text()

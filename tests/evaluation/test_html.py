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


RIGHT = record("right", "total = price", ["easy"])
NEAR = record("near", "total = prices", ["easy", "b c"])
BROKEN = record("broken", "", error=HOSTILE)
RUN = [
    RIGHT,
    NEAR,
    record(HOSTILE, HOSTILE, [HOSTILE], actual_output=HOSTILE, model=HOSTILE),
    BROKEN,
]


@pytest.fixture
def report(browser, cli, tmp_path):
    """Return the page for some runs. It must load nothing, and raise no error."""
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
    return report(RUN)


@pytest.fixture
def three_runs(report):
    def run(model, near, right, **more):
        answers = {"near": near, "right": right, "broken": "total = cost"}
        return [record(name, added, model=model, **more) for name, added in answers.items()]

    return report(
        [RIGHT, NEAR, BROKEN],
        run("big", "total = price", "total = price"),
        run("small", "total = cost", "total = cost", latency_ms=9),
    )


def names(page):
    return page.locator(".row .name").all_text_contents()


def marks(page, name, side=".answer"):
    page.get_by_role("button", name=name, exact=True).click()
    return page.locator(f".detail:visible {side} :not(.lacking) > mark").all_text_contents()


def test_it_sorts_and_rows_with_no_value_come_last(page):
    assert names(page) == ["broken", HOSTILE, "near", "right"]
    page.get_by_role("button", name="Benefit").click()
    assert names(page)[:2] == ["right", "near"]
    page.get_by_role("button", name="Example").click()
    assert names(page) == [HOSTILE, "broken", "near", "right"]


def test_the_page_opens_with_the_ranking_and_treats_all_runs_alike(three_runs):
    page = three_runs
    assert page.locator(".card").first.inner_text().startswith("The best model, other0.jsonl,")
    heading, *rows = (row.split("\t") for row in page.locator(".runs tr").all_inner_texts())
    assert [row[heading.index("Failed")] for row in rows] == ["0", "1", "0"]
    assert page.locator(".outcomes .histogram").count() == 3
    page.locator(".outcomes", has_text="other1").get_by_role("button", name="3 miss").click()
    assert sorted(names(page)) == ["broken", "near", "right"]
    page.get_by_label("Outcome").select_option("")
    page.locator("#run").select_option("run.jsonl")
    page.get_by_label("Compared").select_option(label="worse than other0.jsonl")
    assert names(page) == ["near"]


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
        ("easy", ["near", "right"]),
        ("1 exact", ["right"]),
        ("1 × </script>", ["broken"]),
    ],
)
def test_choosing_in_the_overview_filters_the_table(page, choice, shown):
    page.locator("[data-filter]", has_text=choice).first.click()
    assert names(page) == shown
    assert 0 <= page.locator(":focus").bounding_box()["y"] < 700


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


def test_a_row_opens_by_keyboard_into_every_run_under_its_name(three_runs):
    page = three_runs
    assert page.locator(".detail:visible").count() == 0
    page.get_by_role("button", name="near").focus()
    page.keyboard.press("Enter")
    titles = page.locator(".detail:visible .answer h3").all_text_contents()
    assert titles == ["1 other0.jsonl", "2 run.jsonl", "3 other1.jsonl"]
    wrong = page.locator(".detail:visible .answer .added mark")
    assert wrong.all_text_contents() == ["prices", "cost"]
    assert page.locator(".plot circle").count() == 1


@pytest.mark.parametrize(
    ("added", "marked"),
    [
        ("totel = price  # todo", ["totel", "  # todo"]),
        ("total =  price", ["  "]),
        ("total = price\n+", [" "]),
        ("total = 0", []),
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
    for name, text in (("fell", "History"), ("right", "at most 1,000 examples")):
        page.get_by_label("Name").fill(name)
        assert ("no details" in page.locator(".row").inner_text()) == (name == "right")
        page.locator(".row .name").click()
        assert text in page.locator(".detail:visible").inner_text()


@pytest.fixture
def long_page(report):
    """Its rows have unlike heights, so the browser's estimates for those off screen are wrong."""
    errors = ({"error": "a long reason " * 20} if n % 3 else {} for n in range(600))
    return report([record(f"e{n}", "x", **error) for n, error in enumerate(errors)])


def test_typing_a_name_is_one_new_step_in_the_history(page):
    page.get_by_label("Tag").select_option(label="easy")
    page.get_by_label("Name").press_sequentially("rig")
    page.go_back()
    assert names(page) == ["near", "right"]


def test_the_heading_never_covers_the_focused_row(long_page):
    page = long_page
    page.locator(".toggle").nth(40).focus()
    for _ in range(30):
        page.keyboard.press("Shift+Tab")
        assert (
            page.locator(":focus").bounding_box()["y"]
            >= page.locator("thead").bounding_box()["height"]
        )


def test_slices_show_their_whole_counts_and_explain_our_tags(report):
    runs = [
        [record(f"e{n}", added, ["all", "quiet" if n else "x"]) for n in range(450)]
        for added in "ab"
    ]
    slices = report(*runs).locator("#slices")
    text = slices.inner_text()
    assert all(part in text for part in ("449", "other0.jsonl", "no edit is wanted"))
    assert "tag all" not in text
    assert slices.locator(".scrolls").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_score_is_followed_by_its_own_interval(page):
    lines = page.locator(".headlines > div").first.locator("p").all_inner_texts()
    assert "interval" in lines[2] and lines[3].startswith("No edit scores")


def test_a_missing_blank_line_is_marked_on_both_sides(report):
    spaced = {"expected_patches": [HEADER + "-total = 0\n+total = price\n+\n"]}
    page = report([record("e", "total = cost") | spaced])
    assert marks(page, "e") == ["cost", "a blank line is missing here"]
    assert page.locator(".expected mark").all_text_contents() == ["price", " "]


def test_four_answers_break_no_word(report):
    word = "a_long_name" * 8
    page = report(*[[record("e", f"total = {word}")]] * 4)
    assert marks(page, "e") == [word] * 4
    lines = "marks => marks.map(mark => mark.getClientRects().length)"
    assert page.locator(".answer .added mark").evaluate_all(lines) == [1] * 4


def test_each_answer_shows_the_words_that_it_lacks(report):
    whole = {"expected_patches": [HEADER + "-total = 0\n+total = price + tax\n"]}
    page = report(*([record("a", "total = price" + end) | whole] for end in (" + tax", "")))
    page.locator(".row .name").click()
    assert "".join(page.locator(".answer .lacking mark").all_text_contents()) == " + tax"


def test_a_slices_figure_leads_to_its_examples(report):
    tagged = [record(f"e{n}", "x", [tag]) for n, tag in enumerate("aabb")]
    page = report(tagged, tagged)
    page.locator("#slices td button").last.click()
    assert names(page) == ["e2", "e3"]


def test_the_history_opens_on_its_newest_edit(report):
    history = "".join(f"--- a/g\n+++ b/g\n+edit{n}\n" for n in range(40))
    page = report([RIGHT | {"edit_history": history}])
    page.locator(".row .name").click()
    page.locator(".history").scroll_into_view_if_needed()
    box = page.locator(".history").bounding_box()
    at = [box["x"] + 40, box["y"] + box["height"] - 15]
    assert page.evaluate("at => document.elementFromPoint(...at).textContent", at) == "edit39"


def test_labels_differ_choices_are_whole_and_a_miss_is_explained(report):
    others = [("a", "+1\n"), ("a", "+2\n"), ("a (2)", "+3\n")]
    long = "a-rather-long-tag-that-was-once-cut-off"
    page = report(
        [record(name, "x", [long] * (name == "a")) | {"edit_history": h} for name, h in others]
    )
    assert len(set(names(page))) == 3
    page.get_by_label("Tag").select_option(long)
    assert page.get_by_label("Tag").bounding_box()["width"] > 6 * len(long)
    assert "3 miss (100%): an edit that doesn't help" in page.locator(".outcomes").inner_text()


def test_rows_past_the_first_thousands_need_a_click_or_a_link(report, monkeypatch):
    monkeypatch.setattr("edit_spec.evaluation._reports.page._MOST_LISTED", 2)
    page = report(RUN)
    assert page.locator(".row:visible").count() == 2
    page.get_by_text("Show all 4").click()
    assert page.locator(".row:visible").count() == 4
    page.goto(page.url.partition("#")[0] + "#open=right")
    assert page.locator(".detail:visible").count() == 1


def test_every_patch_that_an_answer_is_marked_against_is_open(report):
    patches = [f"{HEADER}-total = 0\n+total = answer{number}\n" for number in range(8)]
    first, last = (
        record("e", f"total = answer{n}") | {"expected_patches": patches} for n in (0, 7)
    )
    page = report([first], [last])
    page.locator(".toggle").click()
    shown = page.locator(".expected").inner_text()
    assert ("answer0" in shown, "answer7" in shown, "answer1" in shown) == (True, True, False)


def test_a_wide_table_says_that_it_scrolls_and_keeps_its_names(report):
    page = report(RUN, RUN)
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_selector("#ranking .is-wide")
    page.eval_on_selector("#ranking .scrolls", "box => box.scrollLeft = 1000")
    assert page.locator("#ranking th[scope]").first.bounding_box()["x"] > 0

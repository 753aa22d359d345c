"""Net benefit in time, from a recording to the page."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edit_spec import ExampleSpec, apply_patch, datasets, make_patch, read_examples, write_examples
from edit_spec import evaluation as ev
from edit_spec.evaluation._metrics.in_time import Offer, values_at

from ..support.browser import driven
from ..support.data import json_lines, read, write

TEXTS = st.text("ab (é\n", max_size=10)
LATENCIES = st.integers(0, 4000)
STEPS = st.lists(
    st.fixed_dictionaries(
        {"delay_ms": st.integers(0, 3000)},
        optional={"offset": st.integers(0, 12), "deleted": st.integers(0, 1), "text": TEXTS},
    )
).map(lambda steps: sorted(steps, key=lambda step: step["delay_ms"]))
START, LINE = "total = ", "price * count + shipping"


def value(latency, original, expected, actual, steps, cursor=0):
    offer = Offer(original, [expected], actual, ev.net_benefit(original, expected, actual), cursor)
    return values_at([latency], offer, steps)[0] or 0


def typed(text, offset, every=100):
    return [
        {"delay_ms": every * (n + 1), "offset": offset + len(text[:n].encode()), "text": letter}
        for n, letter in enumerate(text)
    ]


@given(TEXTS, TEXTS, TEXTS, STEPS)
def test_with_no_latency_it_is_net_benefit(original, expected, actual, steps):
    assert value(0, original, expected, actual, steps) == ev.net_benefit(original, expected, actual)


@given(LATENCIES, TEXTS, TEXTS, STEPS)
def test_no_edit_scores_nothing_at_any_latency(latency, original, expected, steps):
    assert value(latency, original, expected, original, steps) == 0


@given(TEXTS, TEXTS, TEXTS, TEXTS, STEPS)
def test_a_perfect_answer_never_gains_from_being_later(head, new, tail, end, others):
    steps = typed(new, len(head.encode()))
    steps += [step | {"delay_ms": step["delay_ms"] + 1000} for step in others]
    texts = head + tail, head + new + tail + end, head + new + tail + end
    values = [value(latency, *texts, steps) for latency in range(0, 3300, 100)]
    assert values == sorted(values, reverse=True)


@given(st.text("abc (,)", min_size=10, max_size=28))
def test_typing_half_of_a_right_suggestion_leaves_half(new):
    right, steps = f"é={new}\n", typed(new[: len(new) // 2], 3)
    assert value(2000, "é=\n", right, right, steps) == pytest.approx(50, abs=5)


@pytest.mark.parametrize(
    ("actual", "step", "worth"),
    [
        ("a = 1\nb(one, two)\n", {"offset": 8, "text": "one,"}, 50),
        ("aa = 1\nb(one, two)\n", {"offset": 8, "text": "one,"}, 37.5),
        ("a = 1\nb(one, 3456)\n", {"offset": 8, "text": "one,"}, -25),
        ("a = 1\nb(one, two)\n", {"offset": 8, "text": "one, tw"}, 0),
        ("a = 1\nb(one, two)\n", {"offset": 8, "text": "two"}, 0),
        ("a = 1\nb()\nmore\n", {"offset": 8, "text": ")"}, 0),
        ("a = 1\nb(one, two)\n", {"offset": 7, "deleted": 1, "text": ""}, 0),
        ("a = 1\nb(one, two)\n", {"offset": 6}, 100),
        ("a = 1\nb(one, two)\n", {"offset": 5}, 0),
        ("a = 1\nb(wrong)\n", {}, 0),
    ],
)
def test_what_a_step_leaves_of_an_offer(actual, step, worth):
    texts = "a = 1\nb()\n", "a = 1\nb(one, two)\n", actual
    assert value(200, *texts, [{"delay_ms": 100, **step}], cursor=8) == worth


def recording(*more, tick=1):
    """Return the example at which a line is half typed, far down in a file."""
    text = "# é\n" * 900 + "\n"
    keys = [(0, len(text) - 1, START)]
    keys += [(103 * (n + 1), len(text) - 1 + len(START) + n, key) for n, key in enumerate(LINE)]
    log = [
        {"kind": "documentEncountered", "id": 0, "time": 0, "relativePath": "a.py"},
        {"kind": "documentEncountered", "id": 1, "time": 0, "relativePath": ".env"},
        {"kind": "setContent", "id": 0, "time": 0, "content": text},
        {"kind": "setContent", "id": 1, "time": 0, "content": ""},
        *(
            {"kind": "changed", "id": 0, "time": time // tick * tick, "edit": [[at, at, key]]}
            for time, at, key in keys
        ),
        *more,
    ]
    return next(datasets.from_recording(write("a.jsonl", json_lines(*log)), all=True))


def answered(spec, text, name="a", **prediction):
    old = spec.cursor_excerpt().text
    patch = make_patch(old, old.replace(START, START + text), path="a.py")
    predictions = [{"actual_patch": patch, "actual_output": "", **prediction}]
    return ExampleSpec.from_dict(spec.to_dict() | {"name": name, "predictions": predictions})


def test_an_example_keeps_rounded_delays_and_nothing_of_another_file():
    spec = recording({"kind": "changed", "id": 1, "time": 2804, "edit": [[0, 0, "swordfish"]]})
    *keys, last = spec.extra["next_steps"]
    assert keys[1] == {
        "delay_ms": 210,
        "offset": spec.cursor_excerpt().offset + 1,
        "deleted": 0,
        "text": "r",
    }
    assert last == {"delay_ms": 2800} and len(keys) == len(LINE)
    assert LINE in apply_patch(spec.expected_patches[0], spec.cursor_excerpt().text).text
    assert "price" not in ev.format_prompt(spec)["input"]


@pytest.mark.parametrize("tick", [250, 1000])
def test_a_coarse_clock_gives_no_delays(tick):
    spec = recording(tick=tick)
    assert "next_steps" not in spec.extra
    assert "in_time" not in ev.summarize(ev.evaluate([spec], baseline="expected"))


@pytest.mark.parametrize("name", ["b.md", "b.json", "b.jsonl", "b.parquet"])
def test_the_steps_survive_every_format(name):
    write_examples([spec := recording()], name)
    assert next(iter(read_examples(name))).extra["next_steps"] == spec.extra["next_steps"]


def test_the_summary_has_the_runs_own_latency_unless_it_includes_a_queue():
    def in_time(**prediction):
        return ev.summarize(ev.evaluate([answered(recording(), LINE, **prediction)]))["in_time"]

    at_ms = pytest.approx({"100": 100, "300": 100 * 22 / 24, "1000": 100 * 15 / 24})
    assert in_time(latency_ms=1250) == {
        "examples": 1,
        "at_ms": at_ms,
        "net_benefit": 50,
        "shown_rate": 1,
        "at_twice_the_speed": pytest.approx(100 * 18 / 24),
        "at_half_the_speed": 0,
    }
    assert in_time(latency_ms=3001)["shown_rate"] == 0
    assert in_time(latency_ms=5, requests_at_once=2) == in_time() == {"examples": 1, "at_ms": at_ms}


@pytest.fixture
def runs():
    spec = recording()
    for name, text, latency in [("large", LINE, 2000), ("small", "price * count", 90)]:
        specs = [answered(spec, text, f"e{n}-1", latency_ms=latency + n) for n in range(8)]
        write_examples(specs, f"{name}.jsonl")
    return "large.jsonl", "small.jsonl"


def test_the_order_the_verdicts_and_the_gates_go_by_the_score_in_time(cli, runs):
    out = cli("compare", *runs).out
    assert "The best model, small, surely beats having no model" in out
    assert "large is surely behind. Speed has changed the order" in out
    ranking = ev.rank(runs)
    assert (ranking["ranked_by"], ranking["runs"][0]["name"]) == ("in_time", "small")
    slow, fast = (ev.run(a, compare=[b], fail_if_worse=True) for a, b in (runs, runs[::-1]))
    assert (slow.passed, fast.passed) == (False, True)
    comparison = slow.summary["comparison"]
    assert comparison["mean_difference"] == comparison["in_time"]["mean_difference"] < 0
    assert comparison["net_benefit"]["mean_difference"] > 0
    assert cli("eval", runs[0], "--gate", "in_time.at_ms.300>=95").status == 1
    assert cli("eval", runs[0], "--gate", "in_time.at_ms.300>=90").status == 0


def test_a_baseline_takes_no_time():
    summary = ev.summarize(ev.evaluate([recording()], baseline="expected"))
    assert (summary["ranked_by"], summary["in_time"]["net_benefit"]) == ("in_time", 100)


def test_a_latency_with_a_queue_cannot_be_ranked_in_time_or_pass_the_gate(cli, runs):
    specs = [
        answered(recording(), LINE, f"e{n}-1", latency_ms=9, requests_at_once=4) for n in range(8)
    ]
    write_examples(specs, "queued.jsonl")
    assert "The order is by plain net benefit" in cli("compare", *runs, "queued.jsonl").out
    run = cli("eval", "queued.jsonl", "--compare", runs[1], "--fail-if-worse")
    assert (run.status, "includes a queue" in run.err) == (1, True)


def test_a_model_is_not_praised_for_being_wrong_too_late(cli):
    for name, text, latency in [("quiet", "", 50), ("fast", "wrong", 50), ("slow", "wrong", 2000)]:
        specs = [answered(recording(), text, f"e{n}-1", latency_ms=latency) for n in range(8)]
        write_examples(specs, f"{name}.jsonl")
    out = cli("compare", "fast.jsonl", "slow.jsonl").out
    assert "slow, is no better than having no model" in out and "only hides its faults" in out
    run = cli("eval", "slow.jsonl", "--compare", "quiet.jsonl", "--fail-if-worse")
    assert (run.status, "below both 0 and" in run.err) == (1, True)


def test_the_page_says_what_had_happened_when_an_answer_came_too_late(cli):
    write_examples([answered(recording(), LINE, latency_ms=2900)], "run.jsonl")
    cli("eval", "run.jsonl", "--html", "page.html")
    page = read("page.html")
    assert '<option value="too late">' in page
    assert f"It took 2,900 ms. By then the person had typed `{LINE}`" in page


@pytest.mark.parametrize(("theme", "width"), [("light", 1200), ("dark", 1200), ("dark", 390)])
def test_the_chart_fits_and_stands_out(cli, runs, tmp_path, theme, width):
    cli("compare", *runs, "--html", "page.html")
    with driven("chromium") as browser:
        metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        features = [{"name": "prefers-color-scheme", "value": theme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        browser.get((tmp_path / "page.html").as_uri())
        card = browser.find_element("id", "chart")
        large, small = card.find_elements("css selector", "circle")
        assert small.rect["x"] < large.rect["x"] and small.rect["y"] < large.rect["y"]
        labels = [each.rect for each in card.find_elements("css selector", "text")]
        assert all(0 <= each["x"] <= width - each["width"] for each in labels)
        ticks = [each.rect for each in card.find_elements("css selector", "text[y='100%']")]
        assert all(a["x"] + a["width"] < b["x"] for a, b in zip(ticks, ticks[1:], strict=False))
        dot = small.value_of_css_property("fill")
        assert dot == {"light": "rgb(47, 95, 208)", "dark": "rgb(134, 169, 255)"}[theme]

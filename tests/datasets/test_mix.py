"""The fair benchmark, on a generated history."""

import collections
import itertools
import random
import subprocess

import pytest

from edit_spec import (
    Clones,
    EditSpecError,
    apply_patch,
    check_spec,
    datasets,
    load_example,
    read_examples,
)
from edit_spec import evaluation as ev

from ..support.data import URL
from ..support.fairness import by_kind, share_expecting_an_edit_when_outside
from ..support.repository import commit, git, import_history, make_clone
from ..support.trivial import TRIVIAL, summary_of

LINES = "".join(f"line_{n} = total({n})\n" for n in range(9))
RENAMED = LINES.replace("total(2", "price(2").replace("total(6", "price(6")


def versions(count):
    """Each commit renames a name in some places, adds a line like the others, or a new one."""
    rng = random.Random(0)
    words = [
        "".join(pair) for pair in itertools.permutations(["tax", "net", "Cart", "Sum", "_id"], 3)
    ]

    shapes = ["{} = {}.get(key, {})", "{}[key].{}.{}", "yield{}.{}+key*{}", "{}:{}={{key:{}}}"]

    def line():
        return "    " + rng.choice(shapes).format(*rng.choices(words[:3], k=3)) + "\n"

    for number in range(count):
        lines = [line() for _ in range(40)]
        yield {"src/cart.py": "".join(lines), "notes.md": f"{number}\n"}
        if number % 4 == 3:
            name = rng.choice(words[4:])
            lines.insert(rng.randrange(40), f"    {name} = fetch_{number}(limit, {name})\n")
        elif number % 4:
            name = rng.choice(words[4:])
            for row in range(rng.randrange(20), 40, 3)[:4]:
                lines[row] = lines[row].replace("key", name)
        else:
            lines.insert(rng.randrange(40), line())
            lines.insert(rng.randrange(40), f"    report_{number}(key, not_seen_before)\n")
        yield {"src/cart.py": "".join(lines)}
        yield {"src/cart.py": None}


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    folder = tmp_path_factory.mktemp("all") / "shop"
    import_history(folder, versions(200))
    with Clones(folder) as clones:
        yield folder, list(datasets.from_commits(folder, "main", url=URL, mix=True)), clones


def test_every_kind_has_its_share_and_every_example_is_sound(history):
    _, specs, clones = history
    kinds = collections.Counter(spec.tags[1] for spec in specs)
    assert len(kinds) == 5
    assert min(kinds.values()) >= 0.07 * len(specs)
    assert 0.15 <= kinds["writing"] / len(specs) <= 0.35
    for spec in specs:
        assert check_spec(spec, clones=clones) == []
        assert ev.format_prompt(spec, "zeta2", clones.reader(spec))["expected_output"]
        assert (spec.expected_patches == [""]) == ("quiet" in spec.tags)
        assert "notes.md" not in spec.edit_history
        if spec.tags[1] in ("typing", "writing"):
            excerpt = spec.cursor_excerpt()
            text = apply_patch(spec.expected_patches[0], excerpt.text).text
            assert text.startswith(excerpt.before) and text.endswith(excerpt.after)


def test_the_expected_patch_is_perfect_and_copying_helps_with_typing(history):
    _, specs, clones = history
    best, silence, repeat, copy = (
        ev.summarize(ev.evaluate(specs, baseline=name, clones=clones))
        for name in ("expected", "no-edit", "repeat", "copy")
    )
    assert best["edit_progress"] == best["delta_chr_f"] == 100
    assert best["net_benefit"] == best["best_net_benefit"]
    assert by_kind(copy)["typing"] > silence["net_benefit"] == 0 >= by_kind(repeat)["typing"]


@pytest.mark.parametrize("name", TRIVIAL)
def test_a_trivial_predictor_loses_to_silence(history, name):
    summary = summary_of(TRIVIAL[name], *history[1:])
    assert summary["net_benefit"] < 0
    assert max(by_kind(summary).values()) <= 0


def test_a_moved_cursor_does_not_give_away_that_an_edit_is_expected(history):
    assert share_expecting_an_edit_when_outside(*history[1:]) <= 0.8


def test_later_edits_in_range_are_right_with_the_expected_one_or_alone():
    def renamed(*rows):
        lines = LINES.splitlines(keepends=True)
        return "".join(x.replace("total", "price") if n in rows else x for n, x in enumerate(lines))

    make_clone(".", {"a.py": LINES + "end\n" + "total()\n"})
    commit(".", {"a.py": renamed(0, 2, 4, 6, 8) + "end\n" + "price()\n"})
    spec = next(datasets.from_commits(".", all=True, kinds=["nearby"]))
    text = spec.cursor_excerpt().text
    answers = [(2,), (2, 4), (2, 4, 6), (2, 4, 6, 8), (4,), (6,), (8,)]
    assert [apply_patch(patch, text).text for patch in spec.expected_patches] == [
        renamed(0, *rows) + "end\ntotal()\n" for rows in answers
    ]


def test_a_change_is_mined_once_whether_it_is_reverted_or_made_again():
    make_clone(".", {"a.py": LINES})
    for text in (RENAMED, LINES, RENAMED):
        commit(".", {"a.py": text})
    assert len(list(datasets.from_commits(".", kinds=["nearby"]))) == 1


def test_no_closing_bracket_waits_for_its_opening_one():
    make_clone(".", {"a.py": "result = first(items)\n"})
    commit(".", {"a.py": "result = second_function(more, items)\n"})
    assert list(datasets.from_commits(".", kinds=["typing", "writing"])) == []


def test_a_quiet_cursor_may_be_far_away_or_in_another_file():
    make_clone(".", {"a.py": LINES * 9, "b.py": "other = 1\n", "notes.md": "x\n"})
    commit(".", {"a.py": "first = 1\n" + LINES * 9})
    with Clones(".") as clones:
        places = collections.Counter(
            (spec.cursor_path, load_example(spec, clones.reader(spec)).row)
            for seed in range(60)
            for spec in datasets.from_commits(".", kinds=["quiet"], seed=seed)
        )
    assert 20 <= places.pop(("a.py", 0)) <= 40
    assert places.pop(("b.py", 0))
    assert all(path == "a.py" and 3 <= row <= 40 for path, row in places)


@pytest.mark.parametrize("path", ["src/build/a.py", "main.tf", "build.gradle", "Index.cshtml"])
def test_these_are_source_code_too(path):
    make_clone(".", {path: LINES, "build/src/a.py": LINES})
    commit(".", {path: RENAMED, "build/src/a.py": RENAMED})
    assert [s.cursor_path for s in datasets.from_commits(".", all=True, kinds=["nearby"])] == [path]


def test_several_clones_take_turns_and_all_numbers_its_examples(cli):
    for name in ("one", "two"):
        make_clone(name, {f"{name}.py": LINES}, url=f"https://github.com/acme/{name}")
        commit(name, {f"{name}.py": RENAMED})
    cli(
        "from-commits",
        "--checkout",
        "one",
        "--checkout",
        "two",
        "--all",
        "--limit",
        4,
        "-o",
        "a.jsonl",
    )
    specs = list(read_examples("a.jsonl"))
    assert [tuple(spec.name.split("-")[::2]) for spec in specs] == [
        *[("one", "1"), ("two", "1")],
        *[("one", "2"), ("two", "2")],
    ]
    parts = datasets.split(specs, {"a": 0.5, "b": None}, stratify="commit")
    assert [len({spec.revision for spec in part}) for part in parts.values()] == [1, 1]


def test_an_example_depends_on_its_commit_and_the_seed_alone(history):
    folder, specs, _ = history

    def made(revisions="main~90", **options):
        return list(datasets.from_commits(folder, revisions, url=URL, **options))

    older = made(mix=True)
    assert older == specs[-len(older) :] != made(mix=True, seed=1)
    assert {spec.tags[1] for spec in made(kinds=["moved", "quiet"])} == {"moved", "quiet"}
    with pytest.raises(EditSpecError, match="typing, writing"):
        made(kinds=["fast"])


@pytest.mark.parametrize(
    ("path", "top"),
    [
        ("a.md", ""),
        ("vendor/a.py", ""),
        ("a.min.js", ""),
        ("a.js", "x" * 2000 + "\n"),
        ("a.go", "// Code generated by stringer. DO NOT EDIT.\n"),
    ],
)
def test_only_source_code_counts_unless_a_path_is_given(path, top):
    make_clone(".", {path: top + "\n" * 600 + LINES, "b.py": LINES})
    commit(".", {path: top + "\n" * 600 + RENAMED})
    assert list(datasets.from_commits(".", kinds=["nearby"])) == []
    (spec,) = datasets.from_commits(".", kinds=["nearby"], paths=[path])
    assert "price<|user_cursor|>(2)" in spec.cursor_position


@pytest.mark.parametrize("last", ["other(6)", "total(66)", "total( 6)"])
def test_an_edit_that_nothing_foretells_is_not_expected(last):
    make_clone(".", {"a.py": LINES})
    commit(".", {"a.py": RENAMED.replace("price(6)", last)})
    assert list(datasets.from_commits(".", kinds=["nearby", "moved"])) == []


# Each commit's author date and committer date, oldest commit first.
DATES = {
    "june": ("2020-06-01T00:00:00Z", "2020-06-01T00:00:00Z"),
    "backdated": ("2001-01-01T00:00:00Z", "2001-01-01T00:00:00Z"),
    "rebased": ("2020-05-31T23:59:59Z", "2020-06-15T12:00:00Z"),
    "late_june": ("2020-06-30T23:59:59Z", "2020-06-30T23:59:59Z"),
    "july": ("2020-07-01T00:00:00Z", "2020-07-01T00:00:00Z"),
}


@pytest.mark.parametrize(
    ("since", "until", "kept"),
    [
        ("2020-06", "2020-06", {"june", "late_june"}),
        ("2020", "2020", {"june", "rebased", "late_june", "july"}),
        (None, "2020-06-15", {"june", "backdated", "rebased"}),
        ("2020-07-01T01:00+02:00", "2020-06-30T23:59", {"late_june"}),
        ("2 weeks ago", None, set()),
    ],
)
def test_dates_count_whole_in_utc(monkeypatch, since, until, kept):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    make_clone(".", {})
    for name, (authored, committed) in DATES.items():
        monkeypatch.setenv("GIT_AUTHOR_DATE", authored)
        monkeypatch.setenv("GIT_COMMITTER_DATE", committed)
        commit(".", {f"{name}/a.py": LINES})
    specs = datasets.from_commits(".", kinds=["quiet"], since=since, until=until)
    assert {spec.cursor_path.removesuffix("/a.py") for spec in specs} == kept


@pytest.mark.parametrize("date", ["garbage", "2025-13", "2025-02-30", "2025-W10", ""])
def test_what_is_not_a_date_is_wrong_usage(cli, date):
    make_clone(".", {"a.py": LINES})
    run = cli("from-commits", "--until", date)
    assert run.status == 2
    assert "is not a date" in run.err


def test_a_run_prints_its_range_and_why_it_is_empty(cli):
    make_clone(".", {"a.py": LINES})
    assert "from 2020-06-01 00:00:00 UTC" in cli("from-commits", "--since", "2020-06").err
    notes = cli("from-commits", "--", "a.pyy").err
    assert "no commit gave an example" in notes and "no commit touches `a.pyy`" in notes


def test_a_blob_that_a_partial_clone_lacks_skips_its_commit(cli, monkeypatch, tmp_path):
    make_clone("origin", {"old.py": LINES})
    commit("origin", {"old.py": None, "new.py": RENAMED})
    git("origin", "config", "uploadpack.allowFilter", "true")
    address = (tmp_path / "origin").as_uri()
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    subprocess.run(["git", "clone", "-q", "--filter=blob:none", address, "shop"], check=True)
    monkeypatch.chdir("shop")
    commit(".", {"new.py": LINES.replace("total", "sum", 1) + "end\n"})
    run = cli("from-commits", "--url", URL, "-o", "../out.jsonl")
    assert "skipped 1 commit: this partial clone lacks" in run.err
    assert len(list(read_examples("../out.jsonl"))) == 1


@pytest.mark.parametrize(
    ("line", "count"),
    [("line_9 = total(line_3) + line_4\n", 0), ("line_3 = total(3), line_3 = total(3)\n", 1)],
    ids=["new code", "a copy"],
)
def test_a_completion_counts_as_typing_only_if_the_context_spells_it_out(line, count):
    make_clone(".", {"a.py": LINES + "f(x), line_3\n"})
    commit(".", {"a.py": line + LINES + "f(x), line_3\n"})
    assert len(list(datasets.from_commits(".", kinds=["typing"]))) == count


def test_an_edit_that_is_out_of_reach_is_not_expected():
    far_apart = "first = total(1)\n" + "pass\n" * 400 + "last = total(2)\n"
    make_clone(".", {"a.py": far_apart})
    commit(".", {"a.py": far_apart.replace("total", "price")})
    assert list(datasets.from_commits(".", kinds=["nearby"])) == []
    assert len(list(datasets.from_commits(".", kinds=["moved"]))) == 1

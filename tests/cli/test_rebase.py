"""Moving examples to another revision."""

import random

import pytest

from edit_spec import (
    Clones,
    CursorText,
    EditSpecError,
    ExampleSpec,
    RecentFile,
    apply_patch,
    check_spec,
    load_example,
    make_patch,
    read_examples,
    rebase,
    write_examples,
)

from ..support.data import URL, read, write
from ..support.repository import commit, git, make_clone, serve_as, snapshot

BASE = "".join(f"value_{n} = compute({n})\n" for n in range(40))
TYPED = BASE.replace("compute(20)\n", "compute(20)\npri\n")
DONE = TYPED.replace("pri\n", "print()\n")


def changed(text, *numbers):
    for n in numbers:
        text = text.replace(f"compute({n})", f"é_recompute({n})")
    return text


def after(text, part):
    return len(text[: text.index(part) + len(part)].encode())


@pytest.fixture
def spec():
    return ExampleSpec.from_texts(
        "a.py",
        [BASE, TYPED],
        cursor=after(TYPED, "pri"),
        expected=[CursorText(DONE, after(DONE, "print("))],
        name="one",
        repository_url=URL,
        revision=make_clone("shop", {"a.py": BASE, "b.py": "x = 1\ny = 2\n"}),
    )


def move(spec, files):
    """Return the example at a new commit of some files, and its cursor's file there."""
    revision = commit("shop", files)
    with Clones("shop") as clones:
        moved = rebase(spec, clones)
        assert moved.revision == revision != spec.revision
        return moved, load_example(moved, clones.reader(moved))


def findings(spec):
    with Clones("shop") as clones:
        return [finding.rule for finding in check_spec(spec, clones=clones)]


def test_what_still_fits_is_left_as_it_is(spec):
    moved, _ = move(spec, {"a.py": "import os\n" + BASE})
    assert moved.to_dict() == spec.to_dict() | {"revision": moved.revision}


def test_context_and_cursors_follow_the_code(spec):
    spec.rejected_patch = make_patch(TYPED, TYPED.replace("pri\n", "prix\n"), path="a.py")
    spec.extra["more_rejected_patches"] = [spec.rejected_patch.replace("prix", "priy")]
    spec.recently_opened_files = [RecentFile("b.py", 6), RecentFile("a.py")]
    moved, cursor = move(spec, {"a.py": changed(BASE, 18, 22), "b.py": "# é\nx = 1\ny = 2\n"})
    typed, done = changed(TYPED, 18, 22), changed(DONE, 18, 22)
    assert cursor == (typed, after(typed, "pri")) and not findings(moved)
    assert apply_patch(moved.expected_patches[0], typed) == (done, after(done, "print("))
    assert "prix" in apply_patch(moved.rejected_patch, typed).text
    assert "priy" in apply_patch(moved.extra["more_rejected_patches"][0], typed).text
    assert moved.recently_opened_files == [RecentFile("b.py", 11), RecentFile("a.py")]
    assert moved.cursor_position.count("\n") == spec.cursor_position.count("\n")


@pytest.mark.parametrize("prefix", ["", "shop/"])
def test_renamed_files_are_followed(spec, prefix):
    spec.rename_path("a.py", f"{prefix}a.py")
    spec.recently_viewed_files = [RecentFile(f"{prefix}a.py", 0)]
    moved, _ = move(spec, {"a.py": None, "src/c.py": changed(BASE, 18)})
    assert moved.cursor_path == moved.recently_viewed_files[0].path == f"{prefix}src/c.py"
    assert "a.py" not in moved.to_json() and not findings(moved)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_history_inside_the_uncommitted_diff(spec, end):
    spec.revision = commit("shop", {"a.py": BASE.replace("\n", end)})
    write("shop/a.py", TYPED.replace("\n", end))
    spec.uncommitted_diff = git("shop", "diff")
    spec.uncommitted_diff_contains_edit_history = True
    moved, cursor = move(spec, {"a.py": changed(BASE, 18).replace("\n", end)})
    assert cursor.text == changed(TYPED, 18) and not findings(moved)


def test_a_file_that_the_example_renames_or_makes(spec):
    spec.rename_path("a.py", "c.py")
    made = "--- /dev/null\n+++ b/d.py\n@@ -0,0 +1 @@\n+z = 3\n"
    renamed = "diff --git a/a.py b/c.py\nrename from a.py\nrename to c.py\n"
    spec.uncommitted_diff = made + renamed
    moved, cursor = move(spec, {"a.py": changed(BASE, 18)})
    assert cursor.text == changed(TYPED, 18) and moved.uncommitted_diff == spec.uncommitted_diff


def test_marker_lines_stay_marker_lines(spec):
    spec.set_cursor_excerpt(*spec.cursor_excerpt(), "#")
    marker = "#      ^[CURSOR_POSITION]\n"
    spec.expected_patches[0] = spec.expected_patches[0].replace(
        "<|user_cursor|>)\n", f")\n{marker}"
    )
    moved, _ = move(spec, {"a.py": changed(BASE, 22)})
    assert "pri\n#  ^[CURSOR_POSITION]\n" in moved.cursor_position
    assert f"+print()\n{marker}" in moved.expected_patches[0] != spec.expected_patches[0]


def test_an_excerpt_grows_if_it_is_no_longer_unique(spec):
    spec.edit_history, spec.expected_patches = "", [""]
    spec.cursor_position = "value_5 = <|user_cursor|>compute(5)\n"
    _, cursor = move(spec, {"a.py": f"{BASE}value_5 = compute(5)\n"})
    assert cursor.offset == after(BASE, "value_5 = ")


@pytest.mark.parametrize(
    "files, cause",
    [
        ({"a.py": "\n\n" + changed(BASE, 20)}, "conflict with the new `a.py`, at its line 23$"),
        ({"a.py": None}, "`a.py` is deleted"),
        ({"b.py": "x = 1\nz = 3\n"}, "the cursor's line in `b.py` has changed"),
    ],
)
def test_the_cause_is_named(spec, files, cause):
    spec.recently_opened_files = [RecentFile("b.py", 6)]
    with pytest.raises(EditSpecError, match=cause):
        move(spec, files)


def test_after_a_squash_the_commit_before_is_suggested(spec):
    before = commit("shop", {"a.py": changed(BASE, 2)})
    squash = commit("shop", {"a.py": changed(DONE, 2)})
    with pytest.raises(EditSpecError, match=rf"already made this edit.*--to {squash[:12]}\^"):
        move(spec, {"a.py": changed(DONE, 2, 30)})
    with Clones("shop") as clones:
        assert rebase(spec, clones, f"{squash[:12]}^").revision == before


def test_an_example_whose_revision_is_gone_moves_only_if_it_fits(spec):
    spec.revision = "1" * 40
    moved, _ = move(spec, {"a.py": changed(BASE, 2)})
    assert moved.edit_history == spec.edit_history
    with pytest.raises(EditSpecError, match=r"has no revision.*doesn't fit"):
        move(spec, {"a.py": changed(BASE, 18)})


def test_the_old_revision_can_be_fetched(spec, monkeypatch):
    serve_as("shop", URL, monkeypatch)
    make_clone("squashed", {"c.py": changed(BASE, 18)})
    with Clones("squashed", fetch="fetched") as clones:
        assert rebase(spec, clones).cursor_path == "c.py"


def test_a_run_does_not_move(spec):
    spec.extra["predictions"] = [{"actual_patch": ""}]
    with pytest.raises(EditSpecError, match="only fit its own revision"):
        move(spec, {})


@pytest.mark.parametrize("seed", range(8))
def test_edits_apart_from_the_projects_always_move(spec, seed):
    rng = random.Random(seed)
    ours, theirs = rng.sample(range(0, 40, 4), 5), rng.sample(range(2, 40, 4), 5)
    texts = [changed(BASE, *ours[:count]) for count in (0, 2, 3, 5)]
    fields = {"repository_url": URL, "revision": spec.revision}
    spec = ExampleSpec.from_texts("a.py", texts[:3], cursor=0, expected=texts[3:], **fields)
    moved, cursor = move(spec, {"a.py": changed(BASE, *theirs)})
    assert apply_patch(moved.expected_patches[0], cursor.text).text == changed(texts[3], *theirs)


def test_the_command_moves_what_it_can_in_a_bare_clone(cli, spec):
    write("evals/one.md", text := f"{spec.to_markdown()}\nSome prose.\n")
    stuck = ExampleSpec.from_json(spec.to_json().replace('"one"', '"two"'))
    stuck.recently_opened_files = [RecentFile("b.py")]
    spec.name = "three"
    write_examples([stuck, spec], "evals/more.jsonl")
    first_line = read("evals/more.jsonl").splitlines()[0]
    revision = commit("shop", {"a.py": changed(BASE, 18), "b.py": None})
    git(".", "clone", "-q", "--bare", "shop", "clones/shop.git")
    clone, evals = snapshot("clones"), snapshot("evals")

    run = cli("rebase", "evals", "--checkout", "clones", "--diff")
    assert f'+revision = "{revision}"' in run.out and snapshot("evals") == evals
    run = cli("rebase", "evals", "--checkout", "clones")
    assert run.status == 1 and "more.jsonl:1: `two`: `b.py` is deleted" in run.err
    assert "moved 2 examples; 1 could not move" in run.err
    assert read("evals/more.jsonl").splitlines()[0] == first_line
    assert read("evals/one.md") == changed(text, 18).replace(spec.revision, revision)
    assert [each.revision == revision for each in read_examples("evals")] == [False, True, True]
    run = cli("rebase", "evals/one.md", "--checkout", "clones")
    assert run.status == 0 and "1 already there" in run.err and snapshot("clones") == clone


def test_check_says_how_to_pin_an_example_on_a_branch(cli, spec):
    git("shop", "branch", "-M", "main")
    for revision in ("main", commit("shop", {"a.py": changed(BASE, 18)})):
        spec.revision = revision
        run = cli("check", write("one.md", spec.to_markdown()), "--checkout", "shop")
        assert run.status == 1 and ("edit-spec rebase" in run.out) == (revision == "main")

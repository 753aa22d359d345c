"""Each rule: files that trip it, at the right line, and near twins that do not."""

import json

import pytest

from edit_spec import ExampleSpec, check_markdown, check_spec, read_examples
from edit_spec._checks.registry import RULES

from ..support.data import (
    HEADER,
    RECORD,
    REVISION,
    SAMPLES,
    SOUND,
    STRAY,
    changed,
    example,
    json_lines,
    line_of,
    section,
    write,
)
from ..support.repository import make_clone

# For each wrong example in the table of rules, the text that starts the line at fault.
AT_FAULT = {
    "misspelt-marker": "user-cursor",
    "odd-indentation": "+\tprint",
    "wrong-answer-expected": "### Wrong",
    "other-repository": "repository_url",
    "patch-lands-elsewhere": "@@ -34",
    "secret": "--- a/.env",
    "merge-conflict": "<<<<<<<",
    "unfenced-diff": "--- a/cart.py",
    "unknown-rule": "<!--",
    "cursor-path": "```cart.py:3",
    "similar-path": "--- a/carts",
    "answers-in-one-block": "-pri",
    "reversed-patch": "-print()",
    "syntax": "## Expected Patches",
    "front-matter-layout": "\n+++\nrepository_url",
    "missing-repository": "repository_url",
    "no-repository": "repository_url",
    "unpinned-revision": "revision",
    "offset-in-path": "util.go",
    "unknown-key": "tag =",
    "unknown-section": "```diff\n---",
    "name-markup": "# fix",
    "unclosed-fence": "```diff",
    "accepted-marker": "// user",
    "unsafe-path": "```/home",
    "language-as-path": "```python",
    "cursor-marker": "<|cursor|>",
    "cursor-past-line-end": "#     ^",
    "cursor-misaligned": "#         ^",
    "legacy-patch-cursor": "#      ^",
    "misplaced-cursor": " <|user_cursor|>checkout",
    "missing-file-header": "-pri",
    "stray-diff-line": "total = 0",
    "zed-misreads-diff": "@@ -2",
    "hunk-counts": "@@ -1",
    "git-refuses-diff": "@@ ...",
    "repeated-edit": "-tax = 0",
    "zed-refuses-json": '{"tags"',
    "accidental-rename": "+++ b/carts",
    "leftover-marker": "<|editable",
    "zed-cannot-check-out": "# Finish",
    "no-expected-patch": "## Expected Patch",
    "patch-changes-nothing": "```diff",
    "duplicate-patch": "```diff",
    "rejected-is-expected": "```diff",
    "excerpt-mismatch": "-prin",
    "duplicate-name": "# add tax",
    "revision-not-found": "revision",
    "file-not-found": "```carts.py",
    "hunk-does-not-apply": "-prin",
    "excerpt-not-found": "```cart.py",
}


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_the_wrong_example_trips_its_rule_alone_and_the_right_one_is_clean(cli, rule):
    options, revision = [], REVISION
    if rule.needs_checkout:
        options = ["--checkout", "shop"]
        far = ("\n" * 30 + "pri\n") * (rule.name == "patch-lands-elsewhere")
        revision = make_clone("shop", {"cart.py": "tax = 0\ntotal = 0\npri\n" + far})
    own = section("Cursor Position", "total = 0<|user_cursor|>\n", info="cart.py")
    write("add-tax.md", example(own).replace(REVISION, revision))

    def check(part):
        name, text = ("a.json", part) if part.startswith("{") else ("a.md", example(part))
        write(name, text.replace(REVISION, revision))
        findings = json.loads(cli("check", "add-tax.md", name, "--format", "json", *options).out)
        return text, [(found["rule"], found["line"]) for found in findings]

    text, findings = check(rule.wrong)
    assert findings == [(rule.name, line_of(AT_FAULT[rule.name], text))]
    assert check(rule.right)[1] == []


def expected(*patches):
    return example(section("Expected Patch", *patches))


def history(*blocks):
    return example(section("Edit History", *blocks))


def uncommitted(diff):
    return example(section("Uncommitted Diff", diff))


def excerpt(text, path="cart.py"):
    return example(section("Cursor Position", text, info=path))


EDIT = HEADER + " before\n-a\n+b\n after\n"
UNDO = HEADER + " before\n-b\n+a\n after\n"
TRIPS = [
    ("syntax", changed("## Expected Patch", "##Expected Patch"), "##Exp"),
    ("syntax", changed("## Expected Patch", "### Expected Patch"), "### Exp"),
    ("syntax", changed("## Edit History", "## Edit Histroy"), "## Edit"),
    ("syntax", changed("```\n\n## Expected", "\n## Expected"), "```cart.py"),
    ("syntax", expected(HEADER + "-a\n ```\n+b\n"), " ```\n+b"),
    ("syntax", changed("+++\n", "tags = 1\n+++\n"), "tags"),
    ("front-matter-layout", SOUND.replace("\n", "\r\n"), "+++\r\nrepo"),
    ("front-matter-layout", changed("+++\n", "+++ \n"), "+++ \n"),
    ("missing-repository", changed(f'revision = "{REVISION}"\n', ""), "+++\nrepo"),
    ("name-markup", changed("# finish-print", "# use `x` here"), "# use"),
    ("accepted-marker", changed("## Cursor", "// User accepted prediction:\n\n## Cursor"), "//"),
    ("unsafe-path", history("--- a/f\n+++ b/../f\n-a\n+b\n"), "+++ b/"),
    ("unsafe-path", example(section("Recently Opened Files", "a\n/etc/b\t1\n", info="")), "/etc"),
    ("cursor-marker", excerpt("a\n"), "```cart.py"),
    ("cursor-marker", excerpt("a<|user_cursor|>\nb<|user_cursor|>\n"), "b<|"),
    ("cursor-marker", excerpt("ab\n#^[CURSOR_POSITION]\ncd\n#^[CURSOR_POSITION]\n"), "#^"),
    ("cursor-past-line-end", excerpt("\tx\n    // <[CURSOR_POSITION]\nlonger\n"), "    //"),
    ("cursor-misaligned", excerpt("日本 = x\n#      ^[CURSOR_POSITION]\n"), "#   "),
    ("misplaced-cursor", history(HEADER + "-a\n+b<|user_cursor|>\n"), "+b<"),
    ("misplaced-cursor", expected(HEADER + "-a\n+b<|user_cursor|>\n+c<|user_cursor|>\n"), "+c"),
    ("missing-file-header", expected("@@ -1 +1 @@\n-a\n+b\n" + EDIT), "@@"),
    ("zed-misreads-diff", expected(HEADER + "--- a comment\n+b\n"), "--- a comment"),
    ("zed-misreads-diff", expected("--- a/my f\n+++ b/my f\n-a\n+b\n"), "--- a/my"),
    ("zed-misreads-diff", expected('--- "a/\\303\\251"\n+++ "b/\\303\\251"\n-a\n+b\n'), '--- "'),
    ("zed-misreads-diff", expected("--- i/f\n+++ w/f\n-a\n+b\n"), "--- i/"),
    ("zed-misreads-diff", history("diff --git a/f b/g\nrename from f\nrename to g\n"), "rename f"),
    ("git-refuses-diff", uncommitted("--- f\n+++ f\n@@ -1 +0,0 @@\n-a\n"), "--- f"),
    ("repeated-edit", history(EDIT) + section("Expected Patch", EDIT), " before"),
    ("excerpt-mismatch", changed("+    pri\n", "+\tpri\n"), "+\tpri"),
]


@pytest.mark.parametrize(("rule", "text", "at"), TRIPS, ids=[case[0] for case in TRIPS])
def test_one_mistake_is_one_finding(rule, text, at):
    assert [(found.rule, found.line) for found in check_markdown(text)] == [
        (rule, line_of(at, text))
    ]


CORRECT = {
    "wrong counts": changed("@@ -1,4 +1,4 @@", "@@ -7,9 +2,1 @@"),
    "no first hunk header": changed("@@ -1,4 +1,4 @@\n", ""),
    "no H1": changed("# finish-print\n", ""),
    "prose and comments": changed("## Cursor", "Why.\n\n### Note\n\n- a\n- b\n\n## Cursor"),
    "an H3 that names its own section": changed("```cart.py", "### Cursor position\n```cart.py"),
    "an unknown section with no block": SOUND + "\n## Notes\n\nText.\n",
    "code under Reasoning": SOUND + "\n" + section("Reasoning", "x\n"),
    "underscores inside words": changed("# finish-print", "# a_b_c * 2 [x]"),
    "empty context lines": expected(HEADER + " a\n\n-b\n+c\n\n"),
    "a hunk outside the excerpt": changed("@@ -1,4", "@@ -40 +40 @@\n-x = 1\n+x = 2\n@@ -1,4"),
    "git's own lines": history("Subject\n\ndiff --git a/f b/f\nindex 1a..2b 100644\n" + EDIT),
    "a new file": expected("--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n"),
    "an edit made again after an undo": history(EDIT, UNDO, EDIT),
    "the same edit elsewhere": history(EDIT, EDIT.replace("before", "other")),
    "a file named like a language": example(
        section("Edit History", "--- a/go\n+++ b/go\n-a\n+b\n"),
        section("Cursor Position", "b<|user_cursor|>\n", info="go"),
    ),
    "a block that the last edit duplicated": example(
        section("Edit History", HEADER + " one()\n two()\n+one()\n+two()\n end()\n"),
        section("Cursor Position", "one()\ntwo()\n<|user_cursor|>other()\n", info="f"),
    ),
    "a hunk that starts where the excerpt ends": example(
        section("Cursor Position", "<|user_cursor|>one()\ntwo()\nthree()\nfour()\n", info="f"),
        section("Expected Patch", HEADER + " four()\n one()\n two()\n-five()\n"),
    ),
    "dots in a name": excerpt("a<|user_cursor|>\n", "a..b/..c"),
    "wide text after the cursor": excerpt("x = 日本\n# ^[CURSOR_POSITION]\n"),
    "patches that differ in their cursor": expected(
        HEADER + "-a\n+<|user_cursor|>b\n", HEADER + "-a\n+b<|user_cursor|>\n"
    ),
    "an ignore comment": changed(REVISION, "main")
    + "\n<!-- edit-spec: ignore syntax, unpinned-revision -->\n",
}


@pytest.mark.parametrize("text", CORRECT.values(), ids=CORRECT)
def test_a_correct_file_has_no_findings(text):
    assert check_markdown(text) == []


def test_one_run_reports_every_section():
    text = changed("## Edit History", "## Edit History:", changed(REVISION, "main"))
    text = changed("#  ^[", "#  [", changed(" def total", "def total", text))
    assert [(found.rule, found.line, found.path) for found in check_markdown(text, path="a")] == [
        ("unpinned-revision", 3, "a"),
        ("syntax", 8, "a"),
        ("cursor-marker", 26, "a"),
        ("stray-diff-line", 36, "a"),
    ]


def test_a_specs_findings_name_the_field_and_have_no_line():
    spec = ExampleSpec.from_markdown(STRAY)
    (found,) = check_spec(spec)
    assert found.rule == "stray-diff-line"
    assert found.line is None
    assert found.fixable is True
    assert found.message.startswith("expected_patches[0], line 4: ")


@pytest.mark.parametrize(
    ("change", "rules"),
    [
        ({"recently_opened_files": [{"path": "a", "cursor_position": 1.0}]}, "zed-refuses-json"),
        ({"telemetry": {"request_id": "r"}}, "zed-refuses-json"),
        ({"tags": 1, "revision": "main"}, "syntax unpinned-revision"),
        ({"expected_patches": []}, "no-expected-patch"),
        ({"reasoning": None, "rating": None, "score": []}, ""),
    ],
)
def test_a_records_findings_are_on_its_line(cli, change, rules):
    rows = json_lines(RECORD | {"name": "other"}, RECORD | change)
    findings = json.loads(cli("check", "-", "--format", "json", stdin=rows).out)
    assert [(found["rule"], found["line"]) for found in findings] == [
        (rule, 2) for rule in rules.split()
    ]


@pytest.mark.parametrize(
    "score", [{1: 2}, [(1,)], json.loads("[" * 300 + "]" * 300)], ids=["key", "tuple", "depth"]
)
def test_a_value_that_would_not_come_back_from_json_is_reported(score):
    spec = ExampleSpec.from_dict(RECORD)
    spec.extra["score"] = score
    assert [found.rule for found in check_spec(spec)] == ["zed-refuses-json"]


def test_the_samples_are_clean():
    assert [check_spec(spec) for spec in read_examples(SAMPLES)] == [[]] * 4

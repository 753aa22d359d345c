"""The table of rules. `edit-spec rules` and docs/checks.md both come from it.

A wrong or right example shows only the part of a file that matters. The tests complete each one
and check that the wrong one trips its rule and the right one does not.
"""

from typing import NamedTuple

ERROR, WARNING = "error", "warning"


class Rule(NamedTuple):
    name: str
    severity: str
    summary: str
    explanation: str
    wrong: str
    right: str
    fixable: bool = False
    needs_checkout: bool = False


def _front(*lines: str) -> str:
    return "\n".join(["+++", *lines, "+++\n"])


def _section(heading: str, *blocks: str, info: str = "diff") -> str:
    return f"## {heading}\n" + "".join(f"\n```{info}\n{block}```\n" for block in blocks)


def _diff(*lines: str, path: str = "cart.py") -> str:
    return "\n".join([f"--- a/{path}", f"+++ b/{path}", *lines, ""])


def _expected(*lines: str) -> str:
    return _section("Expected Patch", _diff(*lines))


def _uncommitted(header: str) -> str:
    return _section("Uncommitted Diff", _diff(header, "-tax = 0", "+tax = 1", " total = 0"))


def _cursor(*lines: str, path: str = "cart.py") -> str:
    return _section("Cursor Position", "\n".join([*lines, ""]), info=path)


def _record(tags: str) -> str:
    return (
        f'{{"tags": {tags}, "repository_url": "https://github.com/acme/shop",\n'
        f' "revision": "{_HASH}",\n'
        ' "cursor_path": "cart.py", "cursor_position": "pri<|user_cursor|>",\n'
        ' "edit_history": "", "expected_patches": [""]}\n'
    )


_HASH = "0123456789abcdef0123456789abcdef01234567"
_URL = 'repository_url = "https://github.com/acme/shop"'
_REVISION = f'revision = "{_HASH}"'
_FRONT = _front(_URL, _REVISION)
_PRINT = _diff("-pri", "+print()")
_OTHER = _diff("-pri", "+price = 0")
_TAX = _diff("-tax = 0", "+tax = 1", " total = 0")
_EXPECTED = _section("Expected Patch", _PRINT)
_CURSOR = _cursor("pri<|user_cursor|>")
_EXCERPT = _cursor("tax = 0", "total = 0", "pri<|user_cursor|>")

_TABLE = (
    Rule(
        "syntax",
        ERROR,
        "Whatever the reader refuses, bad JSON and bad UTF-8",
        "Zed misreads most of these without a word: here it would drop the patch.",
        _section("Expected Patches", _PRINT),
        _EXPECTED,
    ),
    Rule(
        "front-matter-layout",
        ERROR,
        "A BOM, CRLF, blank lines or spaces that hide the front matter from Zed",
        "Zed needs `+++` and LF as the first four bytes, and otherwise empties the URL and the "
        "revision. This wrong example starts with a blank line.",
        "\n" + _FRONT,
        _FRONT,
        fixable=True,
    ),
    Rule(
        "missing-repository",
        ERROR,
        "No `repository_url` or `revision`, or a URL with no owner and name",
        "Zed fetches the repository to load an example, and files it by owner and name.",
        _front('repository_url = "shop"', _REVISION),
        _FRONT,
    ),
    Rule(
        "unpinned-revision",
        WARNING,
        "A revision that is not a full commit hash",
        "A branch or a tag can move and a short hash can't be fetched, so the example may stop "
        "loading.",
        _front(_URL, 'revision = "main"'),
        _FRONT,
    ),
    Rule(
        "unknown-key",
        WARNING,
        "A front-matter key that nothing reads",
        "It is usually a misspelling, so the hint names the nearest known key.",
        _front(_URL, _REVISION, 'tag = ["python"]'),
        _front(_URL, _REVISION, 'tags = ["python"]'),
    ),
    Rule(
        "unknown-section",
        WARNING,
        "A code block under an unknown H2, or before the first",
        "Nothing reads such a block. Code that only explains belongs under Reasoning.",
        _section("Other Answers", _OTHER),
        _section("Expected Patch", _OTHER),
    ),
    Rule(
        "name-markup",
        WARNING,
        "An H1 that Zed would read as another name",
        "Zed loses text at emphasis, code, links and HTML: it reads this wrong name as `init now`.",
        "# fix __init__ now\n",
        "# fix \\_\\_init\\_\\_ now\n",
        fixable=True,
    ),
    Rule(
        "unclosed-fence",
        ERROR,
        "A block that is never closed",
        "Whatever is added to the file later becomes part of the block.",
        _EXPECTED.removesuffix("```\n"),
        _EXPECTED,
    ),
    Rule(
        "accepted-marker",
        ERROR,
        "`// User accepted prediction:` misspelt, or with no block after it",
        "Only the exact line, directly above a block of the history, marks an accepted prediction.",
        f"## Edit History\n\n// user accepted prediction\n```diff\n{_TAX}```\n",
        f"## Edit History\n\n// User accepted prediction:\n```diff\n{_TAX}```\n",
    ),
    Rule(
        "unsafe-path",
        ERROR,
        "A path that is absolute or has `..`",
        "Paths start at the repository's root. Any other could reach files outside it.",
        _cursor("pri<|user_cursor|>", path="/home/me/shop/cart.py"),
        _CURSOR,
    ),
    Rule(
        "language-as-path",
        WARNING,
        "A cursor block labelled with a language, where no diff names such a file",
        "Unlike other Markdown, the text after this fence is the path of the cursor's file.",
        _cursor("pri<|user_cursor|>", path="python"),
        _CURSOR,
    ),
    Rule(
        "cursor-marker",
        ERROR,
        "An excerpt whose cursor can't be decoded, or that has two markers",
        "An excerpt has one `<|user_cursor|>`, or one marker line with `^` or `<` under the "
        "cursor's line.",
        _cursor("pri", "#  [CURSOR_POSITION]"),
        _cursor("pri", "#  ^[CURSOR_POSITION]"),
    ),
    Rule(
        "cursor-past-line-end",
        ERROR,
        "A `^` or `<` beyond the end of its line",
        "The cursor runs on into a later line. The usual causes are trimmed trailing space, and "
        "spaces in the marker line under tabs.",
        _cursor("pri", "#     ^[CURSOR_POSITION]", "checkout()"),
        _cursor("pri", "#  ^[CURSOR_POSITION]", "checkout()"),
    ),
    Rule(
        "cursor-misaligned",
        WARNING,
        "A `^` that seems to stand under another character than it selects",
        "The column counts bytes, so wide or multi-byte text before the cursor shifts it.",
        _cursor("café = pri", "#         ^[CURSOR_POSITION]"),
        _cursor("café = pri<|user_cursor|>"),
    ),
    Rule(
        "legacy-patch-cursor",
        ERROR,
        "A `# ^[CURSOR_POSITION]` line in a patch",
        "Zed has not read this form since June 2026: it loses the cursor and drops the rest of the "
        "patch. It is fixed when it points inside an added line.",
        _expected("-pri", "+print()", "#      ^[CURSOR_POSITION]"),
        _expected("-pri", "+print(<|user_cursor|>)"),
        fixable=True,
    ),
    Rule(
        "misplaced-cursor",
        ERROR,
        "An inline marker outside an added line or twice in a patch, or any marker in the history",
        "Anywhere but once in a patch's added lines, a marker is read as the file's text or "
        "ignored.",
        _expected("-pri", "+print()", " <|user_cursor|>checkout()"),
        _expected("-pri", "+print()<|user_cursor|>", " checkout()"),
    ),
    Rule(
        "missing-file-header",
        ERROR,
        "Hunk lines with no `---` and `+++` pair before them",
        "Zed needs the pair to know which file a hunk edits.",
        _section("Expected Patch", "-pri\n+print()\n"),
        _EXPECTED,
    ),
    Rule(
        "stray-diff-line",
        ERROR,
        "A line in a hunk with no prefix",
        "Zed drops the line and the file's hunk lines after it. It is fixed into a context line "
        "when the excerpt has that line.",
        _expected("total = 0", "-pri", "+print()"),
        _expected(" total = 0", "-pri", "+print()"),
        fixable=True,
    ),
    Rule(
        "zed-misreads-diff",
        WARNING,
        "A right diff that Zed gets wrong",
        "The cases are a content line that looks like a file header, a path with an unquoted space "
        "or an octal escape, git's `i/` and `w/` prefixes, a rename with no hunk, and a hunk of "
        "added lines only below the top of a file.",
        _expected("@@ -2,0 +3 @@", "+print()"),
        _expected("@@ -2 +2,2 @@", " total = 0", "+print()"),
    ),
    Rule(
        "hunk-counts",
        ERROR,
        "Wrong counts in the Uncommitted Diff",
        "It is the one diff that Zed hands to `git apply`. In the others, counts do not matter.",
        _uncommitted("@@ -1,7 +1,7 @@"),
        _uncommitted("@@ -1,2 +1,2 @@"),
        fixable=True,
    ),
    Rule(
        "git-refuses-diff",
        ERROR,
        "In the Uncommitted Diff, a hunk with no numbers or a path with no `a/` or `b/`",
        "`git apply` needs both.",
        _uncommitted("@@ ... @@"),
        _uncommitted("@@ -1,2 +1,2 @@"),
    ),
    Rule(
        "repeated-edit",
        WARNING,
        "A hunk that makes a change of the history again, in the same context",
        "`git diff` is cumulative, so stage each edit before making the next.",
        _section("Edit History", _TAX, _diff("-tax = 0", "+tax = 1", " total = 0", "+pri")),
        _section("Edit History", _TAX, _diff(" tax = 1", " total = 0", "+pri")),
    ),
    Rule(
        "zed-refuses-json",
        WARNING,
        "A JSON record that we read and Zed does not",
        "Exports from pandas and `datasets` have null for a list and a float for an integer, which "
        "`edit-spec convert` mends. Zed also needs all five keys of `telemetry`.",
        _record("null"),
        _record("[]"),
    ),
    Rule(
        "no-expected-patch",
        WARNING,
        "No expected patch at all",
        "Nothing can be scored. If no edit is the right answer, say so with an empty block.",
        _section("Expected Patch"),
        _section("Expected Patch", ""),
    ),
    Rule(
        "patch-changes-nothing",
        WARNING,
        "A patch that is not empty and leaves the text as it was",
        "Usually a `+` or a `-` is missing, or the added line was never edited.",
        _expected("-pri", "+pri"),
        _EXPECTED,
    ),
    Rule(
        "duplicate-patch",
        WARNING,
        "An expected patch that repeats an earlier one",
        "Counts and the form of the cursor marker make no difference; the cursor's place does.",
        _section("Expected Patch", _PRINT, _PRINT),
        _section("Expected Patch", _PRINT, _OTHER),
    ),
    Rule(
        "rejected-is-expected",
        ERROR,
        "A rejected patch that equals an expected one",
        "One prediction can't be both right and wrong.",
        f"{_EXPECTED}\n{_section('Rejected Patch', _PRINT)}",
        f"{_EXPECTED}\n{_section('Rejected Patch', _OTHER)}",
    ),
    Rule(
        "excerpt-mismatch",
        WARNING,
        "A patch or the last edit that overlaps the excerpt and disagrees with it",
        "A hunk in the cursor's file overlaps when at least two substantial lines, and half of "
        "those side by side, are equal once trimmed. Code that was moved or repeats is no "
        "mismatch. A hunk for look-alike code elsewhere in the file can set it off, unless "
        "`--checkout` shows that everything applies.",
        f"{_EXCERPT}\n{_expected(' tax = 0', ' total = 0', '-prin', '+print()')}",
        f"{_EXCERPT}\n{_expected(' tax = 0', ' total = 0', '-pri', '+print()')}",
    ),
    Rule(
        "duplicate-name",
        ERROR,
        "Two examples of one run with the same `filename()`",
        "Zed names its output files after examples, so one would overwrite the other. With no H1, "
        "the name is the file's. Here another file is named `add-tax`.",
        "# add tax\n",
        "# add tax to the total\n",
    ),
    Rule(
        "revision-not-found",
        ERROR,
        "The clone lacks the revision",
        "Nothing is ever fetched for you. The hint gives the `git fetch` command.",
        _front(_URL, f'revision = "{"0" * 40}"'),
        _FRONT,
        needs_checkout=True,
    ),
    Rule(
        "file-not-found",
        ERROR,
        "A path that is not in the revision and that no earlier edit made",
        "A path that starts with the repository's name is tried without it first.",
        _cursor("pri<|user_cursor|>", path="carts.py"),
        _CURSOR,
        needs_checkout=True,
    ),
    Rule(
        "hunk-does-not-apply",
        ERROR,
        "A hunk with no match, or with several and none on its header's line",
        "Several matches are counted as Zed counts them, inside lines too. The Uncommitted Diff "
        "must also pass the real `git apply`. Here the file has `pri`.",
        _expected("-prin", "+print()"),
        _EXPECTED,
        needs_checkout=True,
    ),
    Rule(
        "excerpt-not-found",
        ERROR,
        "The excerpt occurs in the edited file never, or more than once",
        "Zed finds the cursor by searching for the excerpt. Here two lines of the file end in `= "
        "0`.",
        _cursor("= <|user_cursor|>0"),
        _cursor("total = <|user_cursor|>0"),
        needs_checkout=True,
    ),
)
RULES = {rule.name: rule for rule in _TABLE}

"""Rules about where an example happens: its repository, revision, paths and name."""

import re
import shlex
from collections.abc import Iterator

from ..._formats.names import filename, is_unsafe, is_web_page, split_repository_url
from ..._git.clone import PINNED
from ..._git.clone import REVISION as REVISION_NAME
from ..._text.display import quote
from ..model import Fault, Subject
from ..registry import ERROR, WARNING, rule
from ..samples import CURSOR, FRONT, REVISION, URL, cursor, front

# No `makefile` or `dockerfile`: those are file names too.
_LANGUAGES = frozenset(
    """bash c c# c++ clojure console cpp cs csharp css dart diff elixir erlang go golang haskell
    hcl html java javascript js json jsx julia kotlin kt lua markdown md ocaml perl php plaintext
    powershell py python python3 r rb rs ruby rust scala scss sh shell sql svelte swift text toml
    ts tsx txt typescript vue xml yaml yml zig zsh""".split()  # noqa: SIM905
)


_URL_HINT = 'for example, repository_url = "https://github.com/owner/name"'
_REVISION_HINT = "set revision to the hash that `git rev-parse HEAD` prints"


@rule(
    "missing-repository",
    ERROR,
    "No `repository_url` or `revision`, or a URL that is not a repository's",
    "Zed fetches the repository to load an example, and files it by owner and name. The "
    "address of a page, such as `/owner/name/tree/main`, can't be fetched.",
    front('repository_url = "shop"', REVISION),
    FRONT,
)
def missing_repository(subject: Subject) -> Iterator[Fault]:
    if subject.never_had_repository:
        return
    url = subject.repository_url
    if missing := [field for field in (url, subject.revision) if field and not field.text]:
        message = f"the example has no {' and no '.join(field.name for field in missing)}"
        yield Fault(missing[0].start(), message, _URL_HINT if missing[0] is url else _REVISION_HINT)
    if url and is_web_page(url.text):
        repository = "/".join(url.text.split("/")[:5])
        hint = f"write {quote(url.text.partition('/-/')[0] if '/-/' in url.text else repository)}"
        yield Fault(url.start(), f"{quote(url.text)} is a web page, not a repository", hint)
    elif url and url.text and not split_repository_url(url.text):
        message = f"{quote(url.text)} is not a URL with an owner and a name"
        yield Fault(url.start(), message, _URL_HINT)


@rule(
    "no-repository",
    WARNING,
    "Examples that never had a repository: from a recording, or in Zeta's first layout",
    "We score these from their excerpts, but Zed can't load them. This takes the place of "
    "`missing-repository`, and is reported once for each file.",
    front('repository_url = ""', 'revision = ""', 'tags = ["from-recording"]'),
    FRONT,
)
def no_repository(subject: Subject) -> Iterator[Fault]:
    if subject.repository_url and subject.never_had_repository:
        message = "there is no repository, so Zed can't load such examples"
        hint = "`edit-spec eval` scores them from their excerpts"
        yield Fault(subject.repository_url.start(), message, hint)


@rule(
    "unpinned-revision",
    WARNING,
    "A revision that is not a full commit hash",
    "A branch or a tag can move and a short hash can't be fetched, so the example may stop "
    "loading. `~N` or `^` may follow the hash. With `--checkout`, `--fix` expands a short hash.",
    front(URL, 'revision = "main"'),
    FRONT,
    fixable=True,
)
def unpinned_revision(subject: Subject) -> Iterator[Fault]:
    revision = subject.revision
    if revision and revision.text and not re.fullmatch(PINNED, revision.text):
        message = f"{quote(revision.text)} is not a full commit hash, so its meaning can change"
        if full := _expanded(revision.text, subject):
            yield Fault(revision.start(), message, f"write `{full}`", revision.rewrite({0: full}))
        else:
            yield Fault(revision.start(), message, _how_to_pin(revision.text))


def _expanded(revision: str, subject: Subject) -> str | None:
    """Return the revision with its short hash in full, if it has one and there is a clone."""
    found = re.fullmatch(r"([0-9a-fA-F]{4,})((?:[~^][0-9]*)*)", revision)
    if not (found and subject.trial and subject.trial.revision):
        return None
    full = subject.trial.revision.clone.commit_hash(found[1])
    # A branch's name may look like a hash.
    return full + found[2] if full and full.startswith(found[1].lower()) else None


def _how_to_pin(revision: str) -> str:
    if not REVISION_NAME.fullmatch(revision):
        return "set revision to the commit's full hash"
    # A name may be that of a tag, which has a hash of its own.
    is_commit = re.fullmatch(r"[0-9a-fA-F]+|HEAD|.*[~^][0-9]*", revision)
    argument = shlex.quote(revision if is_commit else revision + "^{commit}")
    return f"set revision to the hash that `git rev-parse {argument}` prints"


@rule(
    "unsafe-path",
    ERROR,
    "A path that is absolute or has `..`",
    "Paths start at the repository's root. Any other could reach files outside it.",
    cursor("pri<|user_cursor|>", path="/home/me/shop/cart.py"),
    CURSOR,
)
def unsafe_path(subject: Subject) -> Iterator[Fault]:
    places = [
        (field.text, field.start())
        for field in (subject.cursor_path, *subject.recent_paths)
        if field and is_unsafe(field.text)
    ]
    for field in subject.diffs():
        for file in field.diff.files:
            for row, path in enumerate((file.old_path, file.new_path), file.row):
                if path and is_unsafe(path):
                    places.append((path, field.at(row if file.has_header_pair else file.row)))
                    break
    for path, place in places:
        message = f"{quote(path)} is absolute or has `..`, so it can lead out of the repository"
        yield Fault(place, message, "give the path from the repository's root")


@rule(
    "language-as-path",
    ERROR,
    "A cursor block labelled with a language, where no diff names such a file",
    "Unlike other Markdown, the text after this fence is the path of the cursor's file. "
    "`python cart.py` is fixed into `cart.py`, and `python` into the one file that the diffs name.",
    cursor("pri<|user_cursor|>", path="python cart.py"),
    CURSOR,
    fixable=True,
)
def language_as_path(subject: Subject) -> Iterator[Fault]:
    path = subject.cursor_path
    language, _, rest = path.text.partition(" ") if path else ("", "", "")
    if path is None or language.lower() not in _LANGUAGES or subject.applies_to_clone:
        return
    named = [each for field in subject.diffs() for each in field.diff.paths()]
    if subject.paths.cursor in map(subject.paths.identity, named):
        return
    message = f"{quote(path.text)} is read as the path of the cursor's file, not as a language"
    if rest := rest.strip(" "):
        yield Fault(path.start(), message, f"write only {quote(rest)}", path.rewrite({0: rest}))
    elif len(set(map(subject.paths.identity, named))) == 1:
        yield Fault(path.start(), message, f"write {quote(named[0])}", path.rewrite({0: named[0]}))
    else:
        likely = named[-1] if named else "src/main.rs"
        yield Fault(path.start(), message, f"write the path, such as {quote(likely)}")


@rule(
    "duplicate-name",
    ERROR,
    "Two examples with the same `filename()`",
    "Zed names its output files after examples, so one would overwrite the other. With no H1, "
    "the name is the file's. A named file of one example is also compared with those beside it. "
    "Records with predictions don't count. Here another file is named `add-tax`.",
    "# add tax\n",
    "# add tax to the total\n",
)
def duplicate_name(subject: Subject) -> Iterator[Fault]:
    if subject.same_name_at:
        name = quote(filename(subject.name))
        message = f"the example at {subject.same_name_at} has the file name {name} too"
        yield Fault(
            subject.name_place, message, "rename one; an example with no name takes its file's"
        )

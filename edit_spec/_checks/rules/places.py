"""Rules about where an example happens: its repository, revision and paths."""

import re
from collections.abc import Iterator

from ..._formats.names import is_unsafe, split_repository_url
from ..._text.display import quote
from ..model import Example, Fault

# No `makefile` or `dockerfile`: those are file names too.
_LANGUAGES = frozenset(
    """bash c c# c++ clojure console cpp cs csharp css dart diff elixir erlang go golang haskell
    hcl html java javascript js json jsx julia kotlin kt lua markdown md ocaml perl php plaintext
    powershell py python python3 r rb rs ruby rust scala scss sh shell sql svelte swift text toml
    ts tsx txt typescript vue xml yaml yml zig zsh""".split()  # noqa: SIM905
)


def repository(example: Example) -> Iterator[Fault]:
    url, revision = example.repository_url, example.revision
    url_hint = 'for example, repository_url = "https://github.com/owner/name"'
    revision_hint = "set revision to the hash that `git rev-parse HEAD` prints"
    if missing := [field for field in (url, revision) if field and not field.text]:
        message = f"the example has no {' and no '.join(field.name for field in missing)}"
        hint = url_hint if missing[0] is url else revision_hint
        yield Fault("missing-repository", missing[0].start(), message, hint)
    if url and url.text and not split_repository_url(url.text):
        message = f"{quote(url.text)} is not a URL with an owner and a name"
        yield Fault("missing-repository", url.start(), message, url_hint)
    if (
        revision
        and revision.text
        and not re.fullmatch("(?i)[0-9a-f]{40}|[0-9a-f]{64}", revision.text)
    ):
        message = f"{quote(revision.text)} is not a full commit hash, so its meaning can change"
        yield Fault("unpinned-revision", revision.start(), message, revision_hint)


def unsafe_path(example: Example) -> Iterator[Fault]:
    places = [
        (field.text, field.start())
        for field in (example.cursor_path, *example.recent_paths)
        if field and is_unsafe(field.text)
    ]
    for field in example.diffs():
        for section in field.diff.sections:
            for row, path in enumerate((section.old_path, section.new_path), section.row):
                if path and is_unsafe(path):
                    places.append((path, field.at(row if section.has_header_pair else section.row)))
                    break
    for path, place in places:
        message = f"{quote(path)} is absolute or has `..`, so it can lead out of the repository"
        yield Fault("unsafe-path", place, message, "give the path from the repository's root")


def language_as_path(example: Example) -> Iterator[Fault]:
    path = example.cursor_path
    if path is None or path.text.lower() not in _LANGUAGES:
        return
    sections = [section for field in example.diffs() for section in field.diff.sections]
    if not any(path.text in (section.old_path, section.new_path) for section in sections):
        likely = next(
            (section.path for section in reversed(sections) if section.path), "src/main.rs"
        )
        message = f"{quote(path.text)} is read as the path of the cursor's file, not as a language"
        yield Fault(
            "language-as-path", path.start(), message, f"write the path, such as {quote(likely)}"
        )

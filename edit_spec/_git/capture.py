"""Make an example from a clone's staged and unstaged changes."""

from .._errors import EditSpecError
from .._formats.names import repo_name
from .._patch.headers import DEV_NULL, spell
from .._patch.write import unified_hunks
from .._spec import ExampleSpec
from .._text.display import plural, quote
from .._text.offsets import BOM, byte_offset, shield_cr, to_lf
from .worktree import Change, WorkTree

_EXCERPT_CONTEXT = 5


def capture(tree: WorkTree, path: str, line: int, column: int) -> tuple[ExampleSpec, list[str]]:
    """The example, without a name, and the paths that were left out for not being text."""
    if path not in tree.index:
        raise EditSpecError(f"{quote(path)} is not a file in git's index: run `git add` on it")
    text = _as_text(tree.clone.read(tree.index[path]))
    if text is None:
        raise EditSpecError(f"{quote(path)} is not UTF-8 text")
    staged, unstaged = tree.staged(), tree.unstaged()
    url = tree.remote_url()
    known = {*tree.index, *(change.old_path for change in staged if change.old_path)}
    writer = _DiffWriter(repo_name(url)[1], known)

    # The history ends at the cursor's file, and the expected patch starts there.
    staged.sort(key=lambda change: change.new_path == path)
    unstaged.sort(key=lambda change: change.old_path != path)
    spec = ExampleSpec(
        repository_url=url,
        revision=tree.head,
        cursor_path=writer.path(path),
        edit_history="".join(map(writer.section, staged)),
        expected_patches=["".join(map(writer.section, unstaged))],
    )
    excerpt, index = _unique_excerpt(text, _index_of(text, line, column))
    # Zed adds a newline to a block that lacks one, and only a marker line takes it off again.
    prefix = None if excerpt.endswith("\n") else "//"
    spec.set_cursor_excerpt(excerpt, byte_offset(excerpt, index), prefix)
    return spec, writer.left_out


def _as_text(data: bytes | None) -> str | None:
    if data is None or b"\0" in data:
        return None
    try:
        return to_lf(data.decode().removeprefix(BOM))
    except UnicodeDecodeError:
        return None


class _DiffWriter:
    def __init__(self, repository: str, known_paths: set[str]) -> None:
        self.repository = repository
        self.known_paths = known_paths
        self.left_out: list[str] = []

    def path(self, path: str) -> str:
        """A reader first tries a path without the repository's name, which may be another file."""
        first, _, rest = path.partition("/")
        return f"{first}/{path}" if first == self.repository and rest in self.known_paths else path

    def section(self, change: Change) -> str:
        old, new = _as_text(change.old), _as_text(change.new)
        if old is None or new is None:
            self.left_out.append(change.new_path or change.old_path or "")
            return ""
        hunks = unified_hunks(old, new)
        if not hunks and change.old_path == change.new_path:
            return ""
        if not hunks and (newline := old.find("\n")) >= 0:
            hunks = f"@@ -1 +1 @@\n {old[:newline]}\n"  # Zed skips a rename with no hunk.
        old_name = spell(f"a/{self.path(change.old_path)}") if change.old_path else DEV_NULL
        new_name = spell(f"b/{self.path(change.new_path)}") if change.new_path else DEV_NULL
        return f"--- {old_name}\n+++ {new_name}\n{shield_cr(hunks)}"


def _index_of(text: str, line: int, column: int) -> int:
    lines = text.split("\n")
    if line > len(lines):
        raise EditSpecError(f"there is no line {line}: the staged file ends at line {len(lines)}")
    if column > len(lines[line - 1]) + 1:
        size = plural(len(lines[line - 1]), "character")
        raise EditSpecError(
            f"there is no column {column}: line {line} has {size} in the staged file, "
            "which is the file before the expected edit"
        )
    return sum(len(above) + 1 for above in lines[: line - 1]) + column - 1


def _unique_excerpt(text: str, index: int) -> tuple[str, int]:
    """Whole lines around the cursor that the text has only once, and the cursor's index in them."""
    start, stop = text.rfind("\n", 0, index) + 1, text.find("\n", index) + 1 or len(text)
    growth = _EXCERPT_CONTEXT
    while True:
        for _ in range(growth):
            start = text.rfind("\n", 0, max(start - 1, 0)) + 1
            stop = text.find("\n", stop) + 1 or len(text)
        excerpt = text[start:stop]
        if text.find(excerpt) == text.rfind(excerpt):
            return excerpt, index - start
        growth += growth // 2

"""Make an example from changed files."""

from collections.abc import Callable

from .._errors import EditSpecError
from .._formats.names import repo_name
from .._limits import MAX_LINES, MAX_RECORD_SIZE
from .._patch.headers import file_header, spell
from .._patch.write import unified_hunks
from .._spec import ExampleSpec
from .._text.display import plural, quote
from .._text.excerpt import unique_excerpt
from .._text.offsets import protect_cr
from .._text.private import Allowance, find_keys, is_allowed, is_withheld
from .changes import FileChange, as_text
from .worktree import WorkTree

CAPTURED_FIELDS = (
    *("repository_url", "revision", "uncommitted_diff", "uncommitted_diff_contains_edit_history"),
    *("cursor_path", "cursor_position", "edit_history", "expected_patches"),
)
_SHORTEST_PART = 8  # Of a key, for it to be recognised in an example.
_ALLOW = "nothing was written, and --allow-secrets takes it anyway"


def capture(
    tree: WorkTree,
    url: str,
    path: str,
    line: int,
    column: int,
    *,
    allow_secrets: Allowance,
    is_wanted: Callable[[FileChange], bool],
) -> tuple[ExampleSpec, list[str]]:
    """Make an example with the staged changes as its history and the rest as its patch.

    It has the changes to the cursor's file, and the others that are wanted. Also return a
    description of each file that had to be left out.
    """
    if is_withheld(path, allow_secrets):
        raise EditSpecError(f"{quote(path)} is a private file; {_ALLOW}")
    if path not in tree.index:
        raise EditSpecError(f"{quote(path)} is not a file in git's index: run `git add` on it")
    text = as_text(tree.clone.read(tree.index[path]), path)
    if text is None:
        raise EditSpecError(f"{quote(path)} is not UTF-8 text, or its name is not")
    staged, unstaged = tree.staged(), tree.unstaged()
    known = {*tree.index, *(change.old_path for change in staged)}
    writer = DiffWriter(url, known.__contains__)
    unstaged = [each for each in unstaged if each.path == path or is_wanted(each)]
    needed = {path, *(change.path for change in unstaged)}
    staged = [each for each in staged if each.path in needed or is_wanted(each)]
    private = {
        each.path
        for each in staged + unstaged
        if is_withheld(each.path, allow_secrets) or is_withheld(each.old_path or "", allow_secrets)
    }
    staged = [each for each in staged if each.path not in private]
    unstaged = [each for each in unstaged if each.path not in private]
    if private:
        names = ", ".join(sorted(private))
        writer.left_out.append(f"{plural(len(private), 'private file')}: {names}")
    # The history ends at the cursor's file, and the expected patch starts there.
    staged.sort(key=lambda change: change.new_path == path)
    unstaged.sort(key=lambda change: change.old_path != path)
    uncommitted, history = writer.past(staged, needed)
    spec = ExampleSpec(
        repository_url=url,
        revision=tree.head,
        uncommitted_diff=uncommitted,
        cursor_path=writer.path(path),
        edit_history=history,
        expected_patches=["".join(map(writer.file, unstaged))],
    )
    index = _index_of(text, line, column)
    spec.cursor_position = unique_excerpt(text, index, index, index)
    versions = [(path, text)]
    versions += [
        (each.path, side or "") for each in staged + unstaged for side in (each.new, each.old)
    ]
    _refuse_keys(spec, [each for each in versions if not is_allowed(each[0], allow_secrets)])
    return spec, writer.left_out


def _refuse_keys(spec: ExampleSpec, files: list[tuple[str, str]]) -> None:
    """Raise if the example has any line of a key that one of these paths and texts has."""
    taken = spec.edit_history + spec.cursor_excerpt().text + spec.expected_patches[0]
    for path, text in files:
        for start, stop, kind, _ in find_keys(text, path):
            if any(
                len(part) >= _SHORTEST_PART and part in taken for part in text[start:stop].split()
            ):
                line = text.count("\n", 0, start) + 1
                raise EditSpecError(f"this looks like {kind}; {_ALLOW}", path=path, line=line)


class DiffWriter:
    """Writes changed files as diffs that Zed can load, and lists what it leaves out."""

    def __init__(self, url: str, exists: Callable[[str], bool]) -> None:
        self.repository = repo_name(url)[1]
        self.exists = exists
        self.left_out: list[str] = []

    def path(self, path: str) -> str:
        """Spell a path so that it can't be mistaken for one with the repository's name in front."""
        first, _, rest = path.partition("/")
        return f"{first}/{path}" if first == self.repository and self.exists(rest) else path

    def past(self, changes: list[FileChange], needed: set[str]) -> tuple[str, str]:
        """Return the uncommitted diff and the history for some changes.

        Zed can't load a deletion or an empty new file from the history. An empty file that is
        `needed` is created in the uncommitted diff, and the others are left out.
        """
        uncommitted, history = "", ""
        for change in changes:
            if change.new_path is None:
                self.left_out.append(f"{change.path}, since Zed can't load a deletion")
            elif change.new != "" or change.old != "" or change.old_path == change.new_path:
                history += self.file(change)
            elif change.path in needed:
                old, new = spell(f"a/{change.path}"), spell(f"b/{change.path}")
                uncommitted += f"diff --git {old} {new}\nnew file mode 100644\n"
            else:
                self.left_out.append(f"{change.path}, since Zed can't load an empty new file")
        return uncommitted, history

    def file(self, change: FileChange) -> str:
        old_path, new_path, old, new = change
        if old is None or new is None:
            self.left_out.append(f"{change.path}, which is not UTF-8 text")
            return ""
        # The diff is at least as large as the difference, which is quick to tell.
        if max(len(old), len(new)) > MAX_LINES:
            _refuse_large(change, abs(len(old) - len(new)), abs(old.count("\n") - new.count("\n")))
        hunks = unified_hunks(old, new)
        _refuse_large(change, len(hunks), hunks.count("\n"))
        if not hunks and old_path == new_path:
            return ""
        if not hunks and old:  # Zed skips a rename with no hunk.
            first, newline, _ = old.partition("\n")
            hunks = f"@@ -1 +1 @@\n {first}\n"
            if not newline:
                hunks += "\\ No newline at end of file\n"
        if old_path and new_path:
            old_path, new_path = self.path(old_path), self.path(new_path)
        elif old_path:
            old_path = self.path(old_path)
        elif new_path and new_path.startswith(f"{self.repository}/"):
            new_path = f"{self.repository}/{new_path}"  # A new file can't be told by trying.
        return file_header(old_path, new_path) + protect_cr(hunks)


def _refuse_large(change: FileChange, size: int, lines: int) -> None:
    if size > MAX_RECORD_SIZE or lines > MAX_LINES:
        limit = f"{MAX_LINES:,} lines" if lines > MAX_LINES else f"{MAX_RECORD_SIZE // 2**20} MiB"
        raise EditSpecError(f"the change to {quote(change.path)} is over the limit of {limit}")


def _index_of(text: str, line: int, column: int) -> int:
    lines = text.split("\n", line)
    if line > len(lines):
        raise EditSpecError(f"there is no line {line}: the staged file ends at line {len(lines)}")
    if column > len(lines[line - 1]) + 1:
        size = plural(len(lines[line - 1]), "character")
        raise EditSpecError(
            f"there is no column {column}: line {line} has {size} in the staged file, "
            "which is the file before the expected edit"
        )
    return sum(len(above) + 1 for above in lines[: line - 1]) + column - 1

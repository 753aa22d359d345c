"""Make the example that a commit gives with `--no-mix`.

It expects the edit that is most like an earlier one, with the cursor on that edit.
"""

from .._spec import ExampleSpec
from .._text.align import common_ends
from .._text.tokens import visible_tokens
from ._edits import CommitEdit, ExampleMaker, Moment, Skipped

_FEWEST_EDITS, _MOST_LINES = 2, 10


def plain_example(edits: list[CommitEdit], maker: ExampleMaker) -> ExampleSpec | Skipped:
    if len(edits) < _FEWEST_EDITS:
        return Skipped("commit", f"fewer than {_FEWEST_EDITS} edits")
    changed = [_changed_tokens(edit) for edit in edits]

    def preference(index: int) -> float:
        mine = changed[index]
        earlier = (changed[other] for other in range(index) if edits[other].can_be_history)
        return max((len(mine & each) / (len(mine | each) or 1) for each in earlier), default=-1)

    candidates = [
        index
        for index, edit in enumerate(edits)
        if index and edit.can_be_expected and max(len(edit.removed), len(edit.added)) <= _MOST_LINES
    ]
    for index in sorted(candidates, key=preference, reverse=True):
        edit = edits[index]
        start, removed = edit.start, "".join(edit.removed)
        cursor = start + common_ends(removed, "".join(edit.added))[0]
        path = str(edit.file.old_path)
        moment = Moment(path, edit.before, cursor, start, start + len(removed))
        history = [each for each in edits[:index] if each.can_be_history]
        if spec := maker.example(history, moment, [edit.after]):
            return spec
    return Skipped(
        "commit", "no example passes `check`" if candidates else "no short edit to expect"
    )


def _changed_tokens(edit: CommitEdit) -> set[str]:
    old, new = (set(visible_tokens("".join(lines[:100]))) for lines in (edit.removed, edit.added))
    return {f"-{token}" for token in old - new} | {f"+{token}" for token in new - old}

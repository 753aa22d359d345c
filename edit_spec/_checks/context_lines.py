"""Tell which lines of a diff are context that has lost its leading space."""

import contextlib

from .._git.clone import MissingRevisionError
from .._patch.diff import FileDiff, Line
from .._text.offsets import to_lf
from .model import Field, Subject

# Each file costs a pass over all the diffs, so an example with more gets no repairs past these.
MOST_FILES = 100


def known_lines(subject: Subject, file: FileDiff) -> set[str]:
    """Return the lines that the example, or its clone, shows a file to have at some time."""
    paths, revision = subject.paths, subject.trial and subject.trial.revision
    key = paths.identity(file.path)
    known = {
        line.content
        for field in subject.diffs()
        for other in field.diff.files
        if paths.identity(other.path) == key
        for hunk in other.hunks
        for line in hunk.lines
        if line.sign != " "
    }
    if subject.excerpt and (key == paths.cursor or not file.path):
        known.update(to_lf(subject.excerpt.text).split("\n"))
    with contextlib.suppress(MissingRevisionError):
        for spelling in paths.spellings(file.old_path or paths.cursor_path) if revision else ():
            known.update(to_lf((revision and revision.read_file(spelling)) or "").split("\n"))
    return known


def lost_spaces(subject: Subject, field: Field) -> list[Line]:
    """Return the indented context lines whose first space is taken for their prefix."""
    alignment, trial = subject.alignment, subject.trial
    if alignment is None:
        return []
    lost = dict.fromkeys(alignment.lost_spaces(field.diff))
    if trial and any(failure.field == field.name for failure in trial.failures):
        for file in field.diff.files[:MOST_FILES]:
            known = known_lines(subject, file)
            lines = (line for hunk in file.hunks for line in hunk.lines if line.sign == " ")
            lost |= {n: None for n in lines if n.text not in known and " " + n.text in known}
    elif field is subject.history:
        # Without a clone, a patch that has the same mistake is the only witness.
        same = {n.text for each in subject.expected for n in alignment.lost_spaces(each.diff)}
        same -= set(alignment.lines)
        lost |= {n: None for n in field.diff.lines() if n.sign == " " and n.text in same}
    return list(lost)

"""Pick moments from a recording's steps, and make them examples."""

import collections
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..._checks.record_fields import record_subject
from ..._checks.registry import ERROR, RULES
from ..._checks.run import check
from ..._errors import EditSpecError
from ..._formats import json_text
from ..._formats.names import RECORDING_TAG, branch_name
from ..._formats.record import STARTS_FILE
from ..._limits import LONGEST_DELAY, MAX_SCORED_CHANGE
from ..._patch.write import make_patch
from ..._spec import ExampleSpec
from ..._text.offsets import byte_offset
from ..._text.ranges import excerpt_around
from .._chance import Chance
from .._edits import Skipped
from .answers import LONGEST_ANSWER, LONGEST_GAP, Answer, answer_at
from .delays import next_steps
from .history import History
from .steps import Maker, Step

_SHORTEST_REST = 500  # A cursor that moves on within so many milliseconds was only passing.
_MOST_WAITING = 100_000  # Steps that wait for their future, even if the log's clock stands still.
_MOST_CANDIDATES = 3  # For a stretch, in case the first makes no valid example.
# A file with a key gives no moments, unless the user allows them.
_ERRORS = {name for name, rule in RULES.items() if rule.severity == ERROR} - {"secret"}


class _Moment(NamedTuple):
    step: Step
    text: str
    history: str
    answer: Answer
    soon: list[Step] | None  # The steps of the next seconds, if their delays are known.


def examples_from(
    steps: Iterable[Step], *, seed: int, takes_all: bool, has_delays: bool
) -> Iterator[ExampleSpec | Skipped]:
    """Yield an example for every usable moment, or for one in each stretch of editing."""
    chance = Chance(str(seed))
    texts: dict[str, str] = {}
    history = History()
    candidates: list[tuple[float, _Moment]] = []  # The stretch's moments with the lowest numbers.
    for step, later in _with_future(steps):
        old = texts[step.path] if step.first_text is None else step.first_text
        texts[step.path] = text = step.edit.applied_to(old) if step.edit else old
        history = history.after(step, old, text)
        if _is_moment(step, later):
            number = chance.number(step.name)
            if len(candidates) < _MOST_CANDIDATES or number < candidates[-1][0]:
                found = _moment(step, text, history, later, has_delays)
                if takes_all and found:
                    yield _example(found) if isinstance(found, _Moment) else found
                elif isinstance(found, _Moment):
                    candidates.append((number, found))
                    candidates = sorted(candidates, key=lambda each: each[0])[:_MOST_CANDIDATES]
        if _ends_stretch(step, later):
            for _, moment in candidates:
                yield (result := _example(moment))
                if isinstance(result, ExampleSpec):
                    break
            candidates = []


def _with_future(steps: Iterable[Step]) -> Iterator[tuple[Step, collections.deque[Step]]]:
    """Yield each step with those after it, as far as an answer can reach and one step more."""
    waiting: collections.deque[Step] = collections.deque()
    for step in steps:
        waiting.append(step)
        while step.time - waiting[0].time > LONGEST_ANSWER or len(waiting) > _MOST_WAITING:
            yield waiting.popleft(), waiting
    while waiting:
        yield waiting.popleft(), waiting


def _is_moment(step: Step, later: collections.deque[Step]) -> bool:
    if not (step.is_source and step.has_plain_cursor):
        return False
    if step.edit:
        return step.edit.maker is not Maker.TOOL
    return not later or later[0].time - step.time >= _SHORTEST_REST


def _ends_stretch(step: Step, later: collections.deque[Step]) -> bool:
    if step.edit is None:
        return not later
    for other in later:
        if other.time - step.time >= LONGEST_GAP:
            break
        if other.edit:
            return other.path != step.path or not other.edit.is_near(step.edit)
    return True


def _moment(
    step: Step, text: str, history: History, later: Iterable[Step], has_delays: bool
) -> _Moment | Skipped | None:
    """Return the moment with its answer. With an empty history, a step is no moment."""
    answer = answer_at(step, text, later)
    if isinstance(answer, Skipped):
        return answer
    if not (events := history.text()):
        return None
    return _Moment(step, text, events, answer, _soon_after(step, later) if has_delays else None)


def _soon_after(moment: Step, later: Iterable[Step]) -> list[Step]:
    """Return the steps of the next seconds, and one more, which may tell that a file was closed."""
    steps = []
    for step in later:
        steps.append(step)
        if step.time - moment.time > LONGEST_DELAY:
            break
    return steps


def _example(moment: _Moment) -> ExampleSpec | Skipped:
    step, text, history, answer, soon = moment
    top, bottom = excerpt_around(text, step.cursor)
    top, bottom = min(top, answer.start), max(bottom, answer.stop)
    excerpt, head, tail = text[top:bottom], text[top : answer.start], text[answer.stop : bottom]
    kind = "quiet" if not answer.regions else "typing" if step.edit else "moved"
    spec = ExampleSpec(
        name=branch_name(step.name),
        tags=[RECORDING_TAG, kind, *(["accepted"] if answer.has_suggestion else [])],
        cursor_path=step.path,
        edit_history=history,
    )
    if any(len(region) + len(excerpt) > MAX_SCORED_CHANGE for region in answer.regions):
        return Skipped("moment", "the edit is too large to score")
    if "\r" in excerpt or any("\r" in region for region in answer.regions):
        return Skipped("moment", "the text has a CR that ends no line")
    try:
        spec.set_cursor_excerpt(excerpt, byte_offset(excerpt, step.cursor - top), None)
        patches = (
            make_patch(excerpt, head + each + tail, path=step.path) for each in answer.regions
        )
        spec.expected_patches = list(patches) or [""]
        if not top:
            spec.extra[STARTS_FILE] = True
        if soon is not None:
            spec.extra["next_steps"] = next_steps(step, excerpt, top, soon)
        json_text.dump(record := spec.to_dict())
        is_valid = not check(record_subject(record), _ERRORS).faults
    except EditSpecError:
        is_valid = False
    return spec if is_valid else Skipped("moment", "the example would not pass `check`")

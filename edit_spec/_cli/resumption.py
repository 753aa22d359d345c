"""Resume a run from `OUT.partial`, and from the `OUT` that an unfinished run left."""

import collections
import os
from collections.abc import Iterator

from .._errors import EditSpecError
from .._files.atomic import remove_leftovers
from .._files.read import read_examples
from .._spec import ExampleSpec
from .._text.display import plural
from ..evaluation._context.inputs import digest
from ..evaluation._running.job import Job
from ..evaluation._running.plan import Plan
from ..evaluation._running.saved import SavedAnswers, partial_path
from ..evaluation._running.stale import is_outdated, made_from
from .terminal import UsageError, note


class Resumption:
    """Keeps a run's answers safe between its start and the moment that its output is in place.

    With `forced`, the output may be replaced whatever it contains.
    """

    def __init__(self, plan: Plan, *, forced: bool, scope: str) -> None:
        self._plan, self._forced, self._scope = plan, forced, scope
        self._output = ""
        self.saved: SavedAnswers | None = None
        self.lacks_answers = False
        # What the old output has and the new one does not have yet.
        self._records: collections.Counter[str] = collections.Counter()
        self._answers: collections.Counter[str] = collections.Counter()

    def begin(self, output: str) -> bool:
        """Open the saved answers.

        Return whether the output is an unfinished run's, and replaceable.
        """
        if self._plan.model is None:
            return False
        self._output = output
        refresh = self._plan.refresh
        self.saved = SavedAnswers(partial_path(output), refresh=refresh, scope=self._scope)
        if self.saved.is_refreshing and not refresh:
            note("finishing the --refresh that an earlier run began")
        remove_leftovers(output)
        if self._forced or not os.path.exists(output) or self.saved.output_stamp != _stamp(output):
            return False
        for spec in read_examples(output, on_error=self._count_unreadable):
            self._records[spec.name] += 1
            self._answers.update(marks[0] for marks in _answer_marks(spec))
        return True

    def add_to_output(self, job: Job) -> None:
        if self.saved:
            self.saved.are_in_output(job.written_answers)
        if self._records:
            self._records[job.spec.name if job.spec else ""] -= 1
            for marks in _answer_marks(job.spec) if job.spec else ():
                self._answers.subtract(set(marks))

    def refuse_loss(self) -> None:
        """Raise if the old output has records or answers that the new one lacks.

        Call it when everything is written, but before the old output is replaced.
        """
        records, answers = (+self._records).total(), (+self._answers).total()
        if records or answers:
            raise UsageError(
                f"{self._output} has {plural(records, 'record')} and {plural(answers, 'answer')} "
                "that this run lacks, so it was left as it is; --force replaces it"
            )

    def end(self) -> None:
        """Remove `OUT.partial`, unless it is still needed. Call it once the output is in place."""
        if self.saved is None:
            return
        if self.lacks_answers:
            command = "the command without --refresh" if self._plan.refresh else "the same command"
            note(f"some answers are missing: {command} asks only for those")
        elif count := self.saved.count_only_here:
            note(f"kept {self.saved.path}: it has {plural(count, 'answer')} that the output lacks")
        else:
            self.saved.discard()
            return
        self.saved.keep_for(_stamp(self._output))

    def close(self) -> None:
        if self.saved:
            self.saved.close()

    def _count_unreadable(self, _: EditSpecError) -> None:
        self._records[""] += 1


def _answer_marks(spec: ExampleSpec) -> Iterator[tuple[str, str]]:
    """Identify each answer by its request, and by its text for releases that stored no request.

    A newer answer to the same request has the same mark, since it may take the old one's place.
    """
    predictions = spec.extra.get("predictions")
    for each in predictions if isinstance(predictions, list) else ():
        if isinstance(each, dict) and not is_outdated(each):
            by_text = digest(spec.name, None, each.get("actual_output"))
            request = made_from(each).get("request")
            yield digest(spec.name, request) if request else by_text, by_text


def _stamp(path: str) -> list[int]:
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns]

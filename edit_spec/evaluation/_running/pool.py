"""Stream examples through the steps, in order, while a model answers out of order."""

import collections
import contextlib
from collections.abc import Generator, Iterable, Iterator

from .asking import Asker
from .job import Job
from .plan import Plan
from .saved import SavedAnswers
from .server import ServerError

# How many examples may wait behind one slow answer. This is what keeps memory flat.
_MOST_WAITING = 2000
# If the requests of this many examples fail before any is answered, the fault is the run's.
_MOST_FIRST_FAILURES = 8


def run_jobs(
    jobs: Iterable[Job], plan: Plan, saved: SavedAnswers | None = None
) -> Generator[Job, None, None]:
    """Take each job through the plan's steps, and yield it when it is finished."""
    if plan.model is None:
        for job in jobs:
            job.start(plan)
            job.finish(plan)
            yield job
        return
    with contextlib.closing(Asker(plan.model, plan.parallelism, saved)) as asker:
        lacks_answers = False
        for job in _stop_if_all_fail(_answered(jobs, plan, asker)):
            lacks_answers |= job.lacks_answers
            yield job
    if saved:
        saved.end_run(lacks_answers=lacks_answers)


def _answered(jobs: Iterable[Job], plan: Plan, asker: Asker) -> Iterator[Job]:
    waiting: collections.deque[Job] = collections.deque()
    source = iter(jobs)
    has_more = True
    while has_more or waiting:
        asker.collect(wait=False)
        has_room = asker.open_count < 2 * plan.parallelism and len(waiting) < _MOST_WAITING
        if waiting and all(question.is_settled for question in waiting[0].questions):
            waiting[0].finish(plan)
            yield waiting.popleft()
        elif not (has_more and has_room):
            asker.collect(wait=True)
        elif job := next(source, None):
            job.start(plan, asker.saved)
            waiting.append(job)
            for question in job.questions:
                if not question.is_settled:
                    asker.ask(question)
        else:
            has_more = False


def _stop_if_all_fail(jobs: Iterator[Job]) -> Iterator[Job]:
    """Raise one error if every request fails, as with a wrong URL, in place of one per example."""
    held: list[Job] = []
    errors: list[ServerError] = []
    for job in jobs:
        held.append(job)
        error = job.error if isinstance(job.error, ServerError) else None
        if error and not (error.is_too_long or any(q.has_answer for q in job.questions)):
            errors.append(error)
        elif job.questions or len(held) > _MOST_WAITING:
            errors.clear()
            break
        if len(errors) == _MOST_FIRST_FAILURES:
            break
        if not errors:
            yield held.pop()
    if len(errors) > 1:
        advice = errors[0].advice or "check the URL, the model's name and the server's log"
        stop = ServerError(f"every request has failed: {errors[0].message}; {advice}")
        stop.final = True
        raise stop
    yield from held
    yield from jobs

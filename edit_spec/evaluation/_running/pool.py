"""Stream examples through the steps, in order, while a model answers out of order."""

import collections
import contextlib
from collections.abc import Generator, Iterable, Iterator

from ..._files.spool import Spool
from ..._spec import ExampleSpec
from .asking import Asker
from .job import Job
from .plan import Plan
from .question import Question
from .reuse.choice import Reuse
from .server import ServerError

# How many examples may wait behind one slow answer. This is what keeps memory flat.
_MOST_WAITING = 2000
# If the requests of this many examples fail in a row, the server is given up.
_MOST_FAILURES = 10


def run_jobs(
    jobs: Iterable[Job], plan: Plan, reuse: Reuse | None = None
) -> Generator[Job, None, None]:
    """Take each job through the plan's steps, and yield it when it is finished."""
    if plan.model is None:
        for job in jobs:
            job.start(plan)
            job.finish(plan)
            yield job
        return
    waiting: Spool[Job] = Spool()
    asker = Asker(plan.model, plan.parallelism, reuse)
    with contextlib.closing(waiting), contextlib.closing(asker):
        if reuse:
            if reuse.needs_all_records:
                for job in jobs:
                    waiting.add(job)
                jobs = waiting
            reuse.begin(
                lambda: ((job.spec, job.origin) for job in waiting if job.spec),
                lambda spec: _questions_of(spec, plan),
            )
        lacks_answers = False
        for job in _stop_if_all_fail(_answered(jobs, plan, asker)):
            lacks_answers |= job.lacks_answers
            yield job
    if reuse:
        reuse.end(lacks_answers=lacks_answers)


def _questions_of(spec: ExampleSpec, plan: Plan) -> list[Question]:
    job = Job(spec)
    job.start(plan)
    return job.questions


def _answered(jobs: Iterable[Job], plan: Plan, asker: Asker) -> Iterator[Job]:
    waiting: collections.deque[Job] = collections.deque()
    source = iter(jobs)
    has_more = True
    while has_more or waiting:
        asker.collect(wait=False)
        has_room = asker.open_count < 2 * plan.parallelism and len(waiting) < _MOST_WAITING
        if waiting and all(question.outcome is not None for question in waiting[0].questions):
            waiting[0].finish(plan)
            yield waiting.popleft()
        elif not (has_more and has_room):
            asker.collect(wait=True)
        elif job := next(source, None):
            job.start(plan, asker.reuse)
            waiting.append(job)
            for question in job.questions:
                if question.outcome is None:
                    asker.ask(question)
        else:
            has_more = False


def _stop_if_all_fail(jobs: Iterator[Job]) -> Iterator[Job]:
    """Raise one error if the requests keep failing, in place of one for each example."""
    held: list[Job] = []
    errors: list[ServerError] = []
    has_answer = False
    for job in jobs:
        held.append(job)
        error = job.error if isinstance(job.error, ServerError) else None
        if error and not (error.is_too_long or any(q.has_answer for q in job.questions)):
            errors.append(error)
        elif job.questions or len(held) > _MOST_WAITING:
            has_answer, errors = True, []
        if len(errors) == _MOST_FAILURES:
            break
        if not errors:
            yield from held
            held = []
    if len(errors) > (_MOST_FAILURES - 1 if has_answer else 1):
        cause = (
            f"{len(errors)} examples in a row have failed"
            if has_answer
            else "every request has failed"
        )
        advice = errors[0].advice or "check the URL, the model's name and the server's log"
        stop = ServerError(f"{cause}: {errors[-1].message}; {advice}")
        stop.final = True
        raise stop
    yield from held

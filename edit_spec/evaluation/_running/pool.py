"""Stream examples through the steps, in order, while a model answers out of order."""

import collections
import contextlib
from collections.abc import Callable, Generator, Iterable, Iterator

from ..._files.spool import Spool
from .._asking.asker import Asker
from .._asking.server import Server, ServerError
from .._saved.answers import SavedAnswers, Use, answers_for
from .job import Job
from .plan import Plan

# How many examples may wait behind one slow answer. This is what keeps memory flat.
_MOST_WAITING = 2000
# If the requests of this many examples fail in a row, the server is given up.
_MOST_FAILURES = 10


def run_jobs(
    jobs: Iterable[Job],
    plan: Plan,
    saved: SavedAnswers | None = None,
    on_start: Callable[[], object] = lambda: None,
) -> Generator[Job, None, None]:
    """Take each job through the plan's steps, and yield it when it is finished.

    Before a server is asked, all the jobs are read and then `on_start` is called. So whatever is
    wrong with them costs no request.
    """
    if plan.model is None:
        on_start()
        for job in jobs:
            job.start(plan)
            job.finish(plan)
            yield job
        return
    waiting: Spool[Job] = Spool()
    with contextlib.ExitStack() as stack:
        stack.callback(waiting.close)
        saved = saved or stack.enter_context(answers_for(None, plan.model, Use.NONE))
        has_delays = False
        if isinstance(plan.model, Server) or saved.use is Use.ALL:
            for job in jobs:
                waiting.add(job)
                has_delays |= job.has_delays
            jobs = waiting
        on_start()
        if saved.use is Use.ALL:
            saved.take_in(job.spec for job in waiting if job.spec)
        saved.start()
        asker = Asker(plan.model, plan.parallelism(has_delays=has_delays), saved.add)
        stack.callback(asker.close)
        yield from _stop_if_all_fail(_answered(jobs, plan, asker, saved))


def _answered(jobs: Iterable[Job], plan: Plan, asker: Asker, saved: SavedAnswers) -> Iterator[Job]:
    waiting: collections.deque[Job] = collections.deque()
    source = iter(jobs)
    has_more = True
    while has_more or waiting:
        asker.collect(wait=False)
        has_room = asker.open_count < 2 * asker.parallelism and len(waiting) < _MOST_WAITING
        if waiting and all(question.outcome is not None for question in waiting[0].questions):
            waiting[0].finish(plan)
            yield waiting.popleft()
        elif not (has_more and has_room):
            asker.collect(wait=True)
        elif job := next(source, None):
            job.start(plan)
            waiting.append(job)
            for question in job.questions:
                assert job.spec
                saved.settle(question, job.spec)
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
        raise ServerError.stopping(f"{cause}: {errors[-1].message}; {advice}")
    yield from held

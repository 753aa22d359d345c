"""Stream examples through the steps, in order, while a model answers out of order."""

import collections
import contextlib
from collections.abc import Generator, Iterable

from .asking import Asker
from .job import Job
from .plan import Plan
from .saved import SavedAnswers

# How many examples may wait behind one slow answer. This is what keeps memory flat.
_MOST_WAITING = 2000


def run_jobs(
    jobs: Iterable[Job], plan: Plan, saved: SavedAnswers | None = None
) -> Generator[Job, None, None]:
    if plan.model is None:
        for job in jobs:
            job.start(plan)
            job.finish(plan)
            yield job
        return

    waiting: collections.deque[Job] = collections.deque()
    source = iter(jobs)
    has_more = True
    with contextlib.closing(Asker(plan.model, plan.parallelism, saved)) as asker:
        while has_more or waiting:
            asker.collect(wait=False)
            is_hungry = asker.open_count < 2 * plan.parallelism and len(waiting) < _MOST_WAITING
            if waiting and waiting[0].is_answered:
                waiting[0].finish(plan)
                yield waiting.popleft()
            elif not (has_more and is_hungry):
                asker.collect(wait=True)
            elif fresh := next(source, None):
                fresh.start(plan)
                waiting.append(fresh)
                for question in fresh.questions:
                    asker.ask(question)
            else:
                has_more = False
    if saved:
        saved.asked_all()

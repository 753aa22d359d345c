"""The inputs, and the clock."""

import itertools
import statistics
import subprocess
import time

import attrs

from edit_spec import read_examples, write_examples

from ..support.data import SAMPLES, ZED_EVALS

CORPUS = ZED_EVALS if ZED_EVALS.is_dir() else SAMPLES


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def compare(rounds, *jobs):
    """The first job's time, and each other's as a multiple of it.

    The jobs take turns and each figure is the median of the rounds, because a machine's speed
    drifts by more than the differences that matter here.
    """
    times = [[seconds(job) for job in jobs] for _ in range(rounds)]
    figures = [[first, *(other / first for other in others)] for first, *others in times]
    return [statistics.median(column) for column in zip(*figures, strict=True)]


def process(*command, allowed=(0,)):
    def run():
        done = subprocess.run(command, capture_output=True)
        if done.returncode not in allowed:
            raise RuntimeError(done.stderr.decode())

    return run


def dataset(folder, count):
    """A JSON Lines file of the corpus over and over, under distinct names."""
    path = folder / f"{count}.jsonl"
    if not path.exists():
        specs = zip(range(count), itertools.cycle(read_examples(CORPUS)))
        write_examples((attrs.evolve(spec, name=f"{spec.name}-{n}") for n, spec in specs), path)
    return path

"""The inputs, and the clock."""

import itertools
import subprocess
import time

import attrs

from edit_spec import read_examples, write_examples

from ..data import SAMPLES, ZED_EVALS

CORPUS = ZED_EVALS if ZED_EVALS.is_dir() else SAMPLES


def best_times(rounds, *jobs):
    """Each job's shortest time. They take turns, so that a busy moment slows them alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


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

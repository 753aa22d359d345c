"""The inputs, and the clock."""

import itertools
import statistics
import subprocess
import sys
import time

import attrs

from edit_spec import read_examples, write_examples

from ..support.data import COMMAND, SAMPLES, ZED_EVALS

CORPUS = ZED_EVALS if ZED_EVALS.is_dir() else SAMPLES
# A child's peak starts at its parent's, so the command is started from a small process.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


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


def peak_memory(*arguments):
    command = [sys.executable, "-c", PEAK_MEMORY, *COMMAND, *arguments]
    peak = int(subprocess.run(command, check=True, capture_output=True).stdout)
    return peak / (2**20 if sys.platform == "darwin" else 2**10)

"""The time and the memory that it takes to look up 100,000 saved answers."""

import resource
import subprocess
import sys

from edit_spec import ExampleSpec
from edit_spec.evaluation._asking.question import Question, Request
from edit_spec.evaluation._asking.replies import Answer
from edit_spec.evaluation._providers.table import DEFAULT
from edit_spec.evaluation._saved.answers import Use, answers_at

from .measure import seconds

COUNT = 100_000


def questions():
    for number in range(COUNT):
        prompt = f"{number} " * 400
        yield Question(Request(DEFAULT, prompt, {"prompt": prompt}), str(number), 0)


def report(folder):
    print("The log")
    with answers_at(path := str(folder / "log"), None, Use.NONE) as saved:
        for each in questions():
            saved.add(each, Answer("text " * 200))
    # A child's peak starts at its parent's, so the lookup is started from a small process.
    start = "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)"
    subprocess.run([sys.executable, "-c", start, sys.executable, "-m", __name__, path], check=True)


def look_up(path):
    with answers_at(path, None, Use.LOG) as saved:
        for each in questions():
            saved.settle(each, ExampleSpec())
        assert not saved.asked_count


if __name__ == "__main__":
    time = seconds(lambda: look_up(sys.argv[1]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
    print(f"  Looking up {COUNT:,} answers: {time:.1f} s and {peak:.0f} MiB")
    hashing = seconds(lambda: all(each.request.digest for each in questions()))
    print(f"  of which making and hashing their prompts: {hashing:.1f} s")

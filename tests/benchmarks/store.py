"""The time and the memory that it takes to look up 100,000 stored answers."""

import resource
import subprocess
import sys

from edit_spec.evaluation._providers.table import DEFAULT
from edit_spec.evaluation._running.question import Question, Request
from edit_spec.evaluation._running.replies import Answer
from edit_spec.evaluation._running.reuse.store import Store

from .measure import seconds

COUNT = 100_000


def questions():
    for number in range(COUNT):
        prompt = f"{number} " * 400
        yield Question(Request(DEFAULT, prompt, {"prompt": prompt}), str(number), 0)


def report(folder):
    print("The store")
    store = Store(path := str(folder / "answers.sqlite"), print)
    store.add(("set", each.request.digest, 0, Answer("text " * 200)) for each in questions())
    store.close()
    subprocess.run([sys.executable, "-m", __name__, path], check=True)  # For its own peak.


def look_up(path):
    store = Store(path, print)
    assert all(store.find("set", each) for each in questions())


if __name__ == "__main__":
    time = seconds(lambda: look_up(sys.argv[1]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
    print(f"  Looking up {COUNT:,} answers: {time:.1f} s and {peak:.0f} MiB")
    hashing = seconds(lambda: all(each.request.digest for each in questions()))
    print(f"  of which making and hashing their prompts: {hashing:.1f} s")

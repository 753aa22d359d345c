"""How long the files at and past the limits take."""

import functools

from ..support.data import write
from ..support.extremes import EXTREMES, run_capped
from .measure import seconds


def report(folder):
    print("Limits: the seconds for a whole process of convert and of check, under 1 GiB")
    for name, (make, _) in EXTREMES.items():
        path = write(folder / name, make())
        jobs = (functools.partial(run_capped, command, path) for command in ("convert", "check"))
        print(f"  {name:24}", *(f"{seconds(job):5.2f}" for job in jobs))
        path.unlink()

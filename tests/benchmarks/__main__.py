"""The figures of docs/performance.md: python -m tests.benchmarks [PART...]"""

import sys
import tempfile
from pathlib import Path

from . import datasets, growth, limits, mining, page, recorder, recordings, scoring, speed, store

PARTS = {
    "speed": speed,
    "growth": growth,
    "limits": limits,
    "scoring": scoring,
    "store": store,
    "page": page,
    "datasets": datasets,
    "mining": mining,
    "recordings": recordings,
    "recorder": recorder,
}

with tempfile.TemporaryDirectory() as folder:
    for name in sys.argv[1:] or PARTS:
        PARTS[name].report(Path(folder))

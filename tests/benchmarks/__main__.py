"""The figures of docs/performance.md: python -m tests.benchmarks [speed] [growth] [limits]"""

import sys
import tempfile
from pathlib import Path

from . import growth, limits, speed

PARTS = {"speed": speed, "growth": growth, "limits": limits}

with tempfile.TemporaryDirectory() as folder:
    for name in sys.argv[1:] or PARTS:
        PARTS[name].report(Path(folder))

"""Print the figures of docs/performance.md: python -m tests.benchmarks [speed] [growth]"""

import sys
import tempfile
from pathlib import Path

from . import growth, speed

with tempfile.TemporaryDirectory() as folder:
    for name in sys.argv[1:] or ["speed", "growth"]:
        {"speed": speed, "growth": growth}[name].report(Path(folder))

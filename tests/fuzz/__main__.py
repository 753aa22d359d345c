"""Fuzz one target with atheris: python -m tests.fuzz TARGET -max_total_time=300

Other options are libFuzzer's too. Add what it finds to `FINDS` in tests/test_fuzz_targets.py.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["edit_spec", "mistune"]):
    import edit_spec._checks.rules.markdown
    import edit_spec._formats.markdown.writer  # noqa: F401

from ..support.data import write
from ..support.strategies import DIFF_ROWS, MISTAKES, PIECES
from .targets import TARGETS, seeds

name, *options = sys.argv[1:]
target = TARGETS[name]
# libFuzzer ends the process itself, so nothing could remove this. It prints the folder's name.
folder = Path(tempfile.mkdtemp(prefix="edit-spec-fuzz-"))
for number, seed in enumerate(seeds(name)):
    write(folder / "corpus" / str(number), seed.encode(errors="surrogatepass"))
words = {*PIECES, *(f"\n{line}\n" for line in DIFF_ROWS + MISTAKES)}
spelt = ("".join(f"\\x{byte:02x}" for byte in word.encode()[:60]) for word in sorted(words))
write(folder / "words", "".join(f'"{word}"\n' for word in spelt))

atheris.Setup(
    [sys.argv[0], str(folder / "corpus"), f"-dict={folder / 'words'}", "-timeout=5", *options],
    lambda data: target(data.decode(errors="surrogateescape")),
)
atheris.Fuzz()

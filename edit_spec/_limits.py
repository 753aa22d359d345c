"""Limits that keep broken or hostile input from taking minutes or gigabytes.

The writers obey them too, so whatever is written can be read. A later release may raise a limit,
but never lower one. docs/performance.md lists them.
"""

MAX_RECORD_SIZE = 16 * 2**20
MAX_LINES = 1_000_000
# Python's own stack ends a little before this, for reading and writing alike.
MAX_JSON_DEPTH = 1000

MAX_FRONT_MATTER_SIZE = 64 * 2**10
# tomllib takes quadratic time and memory in the parts of a dotted key.
MAX_FRONT_MATTER_DOTS = 100

MAX_BLOCKS = 100_000
MAX_PROSE_SIZE = 2**20
MAX_PROSE_LINES = 50_000
# Past 19 levels mistune silently reads a list or quote as text.
MAX_NESTING = 16

# The characters that an edit may remove and add, and still be scored.
MAX_SCORED_CHANGE = 2**18
MAX_REPLY_SIZE = 16 * 2**20
MAX_LOG_LINE_SIZE = 64 * 2**20  # A line of a recording may have a whole file.

TOO_LARGE = f"the example is larger than the limit of {MAX_RECORD_SIZE // 2**20} MiB"
TOO_DEEP = "is nested too deeply"
TOO_MANY_LINES = f"the example is longer than the limit of {MAX_LINES:,} lines"


def has_too_many_lines(text: str) -> bool:
    return len(text) > MAX_LINES and text.count("\n") > MAX_LINES


# The milliseconds after its moment for which an example keeps what the person did. A prediction
# that takes longer is never shown.
LONGEST_DELAY = 3000

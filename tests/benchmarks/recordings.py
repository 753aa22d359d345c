"""The speed and memory of `from-recording`."""

from ..support.data import COMMAND, SESSIONS, json_lines, write
from ..support.sessions import Session
from .measure import compare, peak_memory, process


def _long_file_log(folder, first):
    text = f"# {first}\n" + "value = 1\n" * 2000
    log = [
        {"kind": "documentEncountered", "id": 0, "time": 0, "relativePath": "a.py"},
        {"kind": "setContent", "id": 0, "time": 0, "content": text},
        *(
            {"kind": "changed", "id": 0, "time": 99 * n, "edit": [[n, n, "x"]]}
            for n in range(9, 3000)
        ),
    ]
    return write(folder / f"{ord(first)}.workspaceRecording.jsonl", json_lines(*log))


def report(folder):
    print("Recordings")
    for path in sorted(SESSIONS.glob("*.workspaceRecording.jsonl.gz")):
        (seconds,) = compare(3, process(*COMMAND, "from-recording", path))
        print(f"  {path.name}: {seconds:.1f} s, {peak_memory('from-recording', path):.0f} MiB")

    plain, with_emoji = (_long_file_log(folder, first) for first in ("e", "😀"))
    _, ratio = compare(
        3, *(process(*COMMAND, "from-recording", each) for each in (plain, with_emoji))
    )
    print(f"  with one emoji in the file: {ratio:.1f}x the time")

    # The same session over and over, so that the log grows and its documents do not.
    session = Session(0, 300)
    paths = []
    for count in (4, 40):
        shifts = (turn * (session.time + 60_000) for turn in range(count))
        log = (each | {"time": each["time"] + shift} for shift in shifts for each in session.log)
        paths.append(write(folder / f"{count}.workspaceRecording.jsonl", json_lines(*log)))
    _, ratio = compare(3, *(process(*COMMAND, "from-recording", path) for path in paths))
    short, long = (peak_memory("from-recording", path) for path in paths)
    print(f"  ten times the log: {ratio:.1f}x the time, and {short:.0f} then {long:.0f} MiB")

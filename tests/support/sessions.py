"""Seeded recordings of someone who types, deletes, moves and pauses."""

import random

from .generated import WIDE_WORDS, code, code_line

SECRET = "hunter2"


def units(text):
    return len(text.encode("utf-16-le")) // 2


class Session:
    """`log` has the entries. `states` has the path, text and cursor after each, by its number."""

    def __init__(self, seed, bursts=25):
        rng = self.rng = random.Random(seed)
        self.log, self.states, self.time = [], {}, 0
        self.line_end = rng.choice(["\n", "\r\n"])
        self.paths = ["src\\a.py", "b.rs", ".env"]
        self.texts = [code(rng, rng.choice([0, 5, 80]), WIDE_WORDS) for _ in self.paths]
        for file, path in enumerate(self.paths):
            self.add("documentEncountered", file, relativePath=path)
            self.add("setContent", file, content=self.recorded(self.texts[file]))
        for _ in range(bursts):
            self.burst(rng.choice([0, 0, 0, 1, 2]))

    def recorded(self, text):
        return text.replace("\n", self.line_end)

    def add(self, kind, file, **fields):
        self.log.append({"kind": kind, "id": file, "time": self.time, **fields})

    def note_state(self, file, cursor):
        path = self.paths[file].replace("\\", "/")
        self.states[len(self.log)] = path, self.texts[file], cursor

    def burst(self, file):
        rng = self.rng
        self.time += rng.choice([600, 3000, 12_000, 40_000])
        cursor = rng.randint(0, len(self.texts[file]))
        offset = units(self.recorded(self.texts[file][:cursor]))
        self.add("selectionChanged", file, selection=[[offset, offset]])
        self.note_state(file, cursor)
        line = SECRET if file == 2 else code_line(rng, WIDE_WORDS)[:12] + "\n"
        for typed in rng.choice([[line], line, ["", ""]]):
            self.time += rng.choice([150, 150, 2500])
            text = self.texts[file]
            start = cursor if typed else max(cursor - 1, 0)
            offsets = (units(self.recorded(text[:at])) for at in (start, cursor))
            source = rng.choice(["cursor"] * 8 + ["inlineCompletionAccept", "Chat.applyEdits"])
            edit = [[*offsets, self.recorded(typed)]]
            self.add("changed", file, edit=edit, metadata={"source": source})
            self.texts[file], cursor = text[:start] + typed + text[cursor:], start + len(typed)
            self.note_state(file, cursor)

"""Seeded source files, edits to them, and whole examples."""

import random

from edit_spec import INLINE_CURSOR_MARKER, ExampleSpec, byte_offset, make_patch

from .data import REVISION, URL

WORDS = ["total", "tax_rate", "itemCount", "HTTPPrice", "x2", "cart"]
WIDE_WORDS = [*WORDS, "größe", "合計", "🛒"]
SHAPES = [
    "    {0} += {1}[{2}]",
    "    if {0} >= {2}: {1}()",
    "\t{0} = {{'{1}': {2}}}",
    "    // {0}  {1} {2}",
    "fn {0}_{2}({1}) {{",
]
PLAIN = ["", "", "}", "    return;", "  "]


def code_line(rng, words=WORDS, plain=0.2):
    if rng.random() < plain:
        return rng.choice(PLAIN)
    return rng.choice(SHAPES).format(rng.choice(words), rng.choice(words), rng.randrange(10**4))


def code(rng, count, words=WORDS):
    return "".join(code_line(rng, words) + "\n" for _ in range(count))


def edited(rng, text, row, words=WORDS):
    """`text` with one or two small changes within three lines of `row`."""
    lines = text.split("\n")
    for _ in range(rng.choice([1, 1, 2])):
        at = min(max(row + rng.randint(-3, 3), 0), max(len(lines) - 2, 0))
        kind = rng.randrange(4)
        if kind == 0:
            lines.insert(at, code_line(rng, words))
        elif kind == 1 and len(lines) > 2:
            del lines[at]
        elif kind == 2:
            lines[at] += f" + {rng.choice(words)}"
        else:
            lines[at] = code_line(rng, words, plain=0)
    return "\n".join(lines)


def related_files(rng, words):
    def excerpt(start):
        text = code(rng, rng.choice([0, 2, 9, 120]), words)[: rng.choice([None, -1])]
        rows = {"start": start, "end": start + rng.choice([2, 20])}
        return {"row_range": rows, "text": text, "order": rng.randrange(3)}

    return [
        {"path": path, "max_row": rng.choice([22, 60]), "excerpts": [excerpt(0), excerpt(20)]}
        for path in rng.sample(["shop/tax.py", "shop/é.py", "cart.py"], rng.randrange(4))
    ]


class Case:
    """An example whose excerpt is its whole file, with the texts that it was made from."""

    def __init__(self, seed, lines=None, *, with_cursor=False):
        self.rng = rng = random.Random(seed)
        self.words = rng.choice([WORDS, WIDE_WORDS])
        count = lines or rng.choice([3, 12, 40, 150, 400])
        self.row = rng.randrange(count)
        self.committed = self.text = code(rng, count, self.words)
        history = ""
        for _ in range(rng.choice([0, 1, 2, 8])):
            before, self.text = self.text, self.edit()
            if patch := make_patch(before, self.text, path="cart.py"):
                history += "// User accepted prediction:\n" * (rng.random() < 0.2) + patch
        self.expected = self.edit()
        self.cursor = None
        if with_cursor and self.expected != self.text:
            differs = (
                n
                for n, pair in enumerate(zip(self.text, self.expected, strict=False))
                if pair[0] != pair[1]
            )
            self.cursor = byte_offset(self.expected, next(differs, 0))
        index = min(
            len("\n".join(self.text.split("\n")[: self.row + 1])) - rng.randrange(3), len(self.text)
        )
        index = max(index, 0)
        self.spec = ExampleSpec(
            name=f"case-{seed}",
            repository_url=URL,
            revision=REVISION,
            cursor_path="cart.py",
            cursor_position=self.text[:index] + INLINE_CURSOR_MARKER + self.text[index:],
            edit_history=history,
            expected_patches=[self.patch(self.expected, self.cursor)],
        )
        self.read_file = {"cart.py": self.committed}.get

    def edit(self, text=None):
        return edited(self.rng, self.text if text is None else text, self.row, self.words)

    def patch(self, text, cursor=None):
        return make_patch(self.text, text, path="cart.py", cursor=cursor)

    def guess(self):
        """A text that is right, near, or has little to do with the expected one."""
        return self.rng.choice([self.expected, self.edit(self.expected), self.edit(), self.text])

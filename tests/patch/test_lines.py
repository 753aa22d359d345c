"""The paged and indexed list of lines behaves as a plain one."""

import random

import pytest

from edit_spec._patch import lines as paged


def plain_find(lines, block, loose):
    def matches(row):
        first, *rest = lines[row : row + len(block)]
        return rest == block[1:] and (first.endswith(block[0]) if loose else first == block[0])

    return [row for row in range(len(lines)) if matches(row)]


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    for name, value in (("_PAGE_SIZE", 4), ("_PLAIN_SEARCHES", 0), ("_FEW_PAGES", 1)):
        monkeypatch.setattr(paged, name, value)


@pytest.mark.parametrize("seed", range(30))
def test_edits_and_searches_agree_with_a_list(seed):
    rng = random.Random(seed)
    words = ["", "a", "ba", *map(str, range(rng.choice([0, 5, 100])))]
    plain = rng.choices(words, k=80)
    versions = [(plain, paged.Lines.of(plain))]
    for _ in range(150):
        plain, lines = rng.choice(versions[-3:])
        start = rng.randint(0, len(plain))
        stop = min(start + rng.choice([0, 1, 4, 9]), len(plain))
        new = rng.choices(words, k=rng.choice([0, 0, 1, 4, 10]))
        plain, lines = plain[:start] + new + plain[stop:], lines.replace(start, stop, new)
        versions.append((plain, lines))
        assert lines.slice(0, len(lines)) == plain
        row, loose = max(start - rng.randrange(4), 0), rng.random() < 0.3
        if block := plain[row : row + rng.choice([1, 2, 5, 20])]:
            assert lines.find(block, 1000, loose=loose) == plain_find(plain, block, loose)


def test_a_line_that_moves_on_leaves_no_trail_of_pages_to_search():
    lines = paged.Lines.of(["end"])
    for row in range(300):
        lines = lines.replace(row, row, [str(row)])
    ((_, searched),) = lines._stretches(["end"], False)
    assert searched.count("\n") < 12

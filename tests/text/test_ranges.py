import random

import pytest

from edit_spec._text.ranges import Rows


@pytest.mark.parametrize("lengths", [[5], [0, 5], [0, 2, 5, 8, 40], [5] * 20 + [900]])
def test_leaving_out_the_rows_beyond_a_budget_changes_no_range(lengths):
    rng = random.Random(0)
    for _ in range(300):
        data = b"\n".join(b"x" * rng.choice(lengths) for _ in range(rng.choice([1, 30, 300])))
        cursor = rng.choice([0, len(data), rng.randint(0, len(data))])
        size, further = rng.choice([0, 4, 40]), rng.choice([0, 1, 15])
        count = rng.randrange(4)
        starts = sorted((rng.randint(0, cursor) for _ in range(count)), reverse=True)
        ends = sorted(rng.randint(cursor, len(data)) for _ in range(count))
        nodes = [{"start": start, "end": end} for start, end in zip(starts, ends, strict=True)]
        found = []
        for rows in (Rows(data, cursor, nodes), Rows(data, cursor, nodes, budget=size + further)):
            span = rows.editable(size)
            found.append((rows.range(span), rows.range(rows.context(span, further))))
        assert found[0] == found[1]

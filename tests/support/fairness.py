"""Measurements of how fair a mix is, for the tests and the benchmark."""

from edit_spec import load_example
from edit_spec._patch.diff import Diff


def by_kind(summary):
    """Return the net benefit on each kind of example."""
    tags = summary["slices"]["tag"]
    return {tag: each["net_benefit"] for tag, each in tags.items() if not tag.startswith("from-")}


def is_outside_last_edit(spec, clones):
    """Return whether the cursor is in another file than the last edit, or on none of its rows."""
    event = spec.edit_events()[-1]
    if event.path != spec.cursor_path:
        return True
    rows = set()
    for hunk in Diff(event.diff).hunks():
        row = hunk.numbers.new_start - 1
        for line in hunk.lines:
            if line.sign != " ":
                rows.add(row)
            row += line.sign != "-"
    return load_example(spec, clones.reader(spec)).row not in rows


def share_expecting_an_edit_when_outside(specs, clones):
    outside = [spec for spec in specs if is_outside_last_edit(spec, clones)]
    return sum("quiet" not in spec.tags for spec in outside) / len(outside)

"""`update_markdown` changes what it must, and nothing else."""

import difflib

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edit_spec import ExampleSpec, ParseError, update_markdown

from ..support import strategies
from ..support.data import HEADER, REVISION, SAMPLES, URL, read, vector_cases

WRITTEN = f"""\
+++
# Where it is from.
repository_url = '{URL}'  # a fork
revision = "{REVISION}"
tags = [
  # The kind.
  "a",  # first
  "b",
]
+++

A name
======

Some prose. <!-- a comment -->

## Edit History

First this:

~~~patch
{HEADER}-x
+y
~~~

// User accepted prediction:

```diff
{HEADER}-y
+z
```

## Cursor Position

  ```f
  a<|user_cursor|>
  ```

## Expected Patch

Either:

```diff
{HEADER}-a
+b
```

Or:

```diff
{HEADER}-a
+c
```

## Notes

The end."""
TEXTS = [
    WRITTEN,
    "\ufeff" + WRITTEN.replace("\n", "\r\n"),
    *map(read, sorted(SAMPLES.glob("*.md"))),
    *(case["markdown"] for case in vector_cases("read") if "spec" in case),
]
FIELDS = [field.name for field in attrs.fields(ExampleSpec)]


def difference(old, new):
    lines = difflib.ndiff(old.split("\n"), new.split("\n"))
    return [line for line in lines if line[0] in "-+"]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_with_nothing_changed_the_text_comes_back(text):
    assert update_markdown(text, ExampleSpec.from_markdown(text)) == text


@given(st.sampled_from(TEXTS), strategies.specs, st.sets(st.sampled_from(FIELDS)))
def test_the_result_reads_as_the_spec(text, other, fields):
    spec = attrs.evolve(ExampleSpec.from_markdown(text), **{k: getattr(other, k) for k in fields})
    assert ExampleSpec.from_markdown(update_markdown(text, spec)) == spec


@given(strategies.specs, st.sets(st.sampled_from(FIELDS)))
def test_prose_comments_and_other_fields_stay(other, fields):
    spec = attrs.evolve(
        ExampleSpec.from_markdown(WRITTEN), **{k: getattr(other, k) for k in fields}
    )
    updated = update_markdown(WRITTEN, spec)
    kept = ["# Where it is from.", "# a fork", "# The kind.", "# first", "<!-- a comment -->"]
    kept += ["First this:", "## Notes\n\nThe end."]
    kept += ["Either:", "Or:"] * (len(spec.expected_patches) > 1)
    typed = {"repository_url": f"'{URL}'", "name": "======", "edit_history": "~~~patch"}
    kept += [text for field, text in typed.items() if field not in fields]
    assert [part for part in kept if part not in updated] == []


@pytest.mark.parametrize(
    ("changes", "lines"),
    [
        ({"tags": ["a", "b", "c"]}, ['+   "c",']),
        ({"revision": "main"}, [f'- revision = "{REVISION}"', '+ revision = "main"']),
        ({"expected_patches": [HEADER + "-a\n+b\n", HEADER + "-a\n+d\n"]}, ["- +c", "+ +d"]),
        (
            {"cursor_position": "<|user_cursor|>a\n"},
            ["-   a<|user_cursor|>", "+   <|user_cursor|>a"],
        ),
    ],
)
@pytest.mark.parametrize("end", ["", "\r"])
def test_only_the_fields_lines_differ(changes, lines, end):
    text = WRITTEN.replace("\n", end + "\n")
    updated = update_markdown(text, attrs.evolve(ExampleSpec.from_markdown(text), **changes))
    assert sorted(difference(text, updated)) == sorted(line + end for line in lines)


def test_a_text_that_does_not_read_is_refused():
    with pytest.raises(ParseError, match="Missing cursor"):
        update_markdown("# a\n", ExampleSpec.from_markdown(WRITTEN))

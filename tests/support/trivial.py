"""Predictors that understand nothing, which a fair benchmark must not reward."""

import re

import attrs

from edit_spec import evaluation as ev
from edit_spec import load_example, make_patch

CONSTANTS = [")", "()", ";", " ", "s", "e", ",", "\n", "self.", "):", "return ", "err", " = None"]


def _inserting(text):
    return lambda above, start, end, below: above + start + text + end + below


# Each takes the lines above, the cursor's line in two halves, and all from that line's LF on.
TRIVIAL = {
    "delete to the end of the line": lambda above, start, _, below: above + start + below,
    "delete the line": lambda above, _, __, below: above + below[1:],
    "delete a character": lambda above, start, end, below: above + start + (end + below)[1:],
    "backspace": lambda above, start, end, below: (above + start)[:-1] + end + below,
    "delete the last word": lambda above, start, end, below: (
        above + re.sub(r"\w+$", "", start) + end + below
    ),
    "copy the line": lambda above, start, end, below: f"{above}{start}{end}\n{start}{end}{below}",
    **{f"insert {text!r}": _inserting(text) for text in CONSTANTS},
}


def summary_of(predictor, specs, clones=None):
    def answered(spec):
        cursor = load_example(spec, clones.reader(spec)) if clones else spec.cursor_excerpt()
        above, newline, start = cursor.before.rpartition("\n")
        end, next_newline, below = cursor.after.partition("\n")
        new = predictor(above + newline, start, end, next_newline + below)
        patch = make_patch(cursor.text, new, path=spec.cursor_path)
        return attrs.evolve(spec, extra={"predictions": [{"actual_patch": patch}]})

    return ev.summarize(ev.evaluate(map(answered, specs), clones=clones))

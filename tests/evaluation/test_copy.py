"""The baseline `copy`."""

import pytest

from edit_spec import ExampleSpec, apply_patch, make_patch
from edit_spec import evaluation as ev


@pytest.mark.parametrize(
    ("earlier", "now", "predicted"),
    [
        pytest.param(
            "f(total_price)\n",
            "f(total_price)\ng(tot|)\n",
            "f(total_price)\ng(total_price)\n",
            id="a word",
        ),
        pytest.param(
            "self.log.flush()\n",
            "self.log.flush()\nself.l|\n",
            "self.log.flush()\n" * 2,
            id="a line",
        ),
        pytest.param(
            "a = old(1)\nb + old\n",
            "a = new|(1)\nb + old\n",
            "a = new(1)\nb + new\n",
            id="a rename",
        ),
        pytest.param("a = 1\n", "a = 1\nunseen|\n", "a = 1\nunseen\n", id="nothing to copy"),
    ],
)
def test_what_it_predicts(earlier, now, predicted):
    text = now.replace("|", "")
    spec = ExampleSpec(
        cursor_path="a.py",
        cursor_position=now.replace("|", "<|user_cursor|>"),
        edit_history=make_patch(earlier, text, path="a.py"),
    )
    (scored,) = ev.evaluate([spec], baseline="copy")
    assert apply_patch(scored.extra["predictions"][0]["actual_patch"], text).text == predicted

"""Authors are told when the default model could not make their expected edit."""

import pytest

from ..support.data import HEADER, RECORD, json_lines, write

LONG = "a<|user_cursor|>\n" + "".join(f"line number {row}\n" for row in range(300))
NEAR = HEADER + "-line number 2\n+two\n"
FAR = HEADER + "-line number 290\n+far\n"
ELSEWHERE = "--- a/g\n+++ b/g\n-a\n+b\n"


def write_examples(*patches):
    records = [RECORD | {"cursor_position": LONG, "expected_patches": [each]} for each in patches]
    return write("a.jsonl", json_lines(*records))


@pytest.mark.parametrize(("patch", "reason"), [(FAR, "too far"), (ELSEWHERE, "another file")])
def test_show_gives_the_reason(cli, patch, reason):
    (line,) = (line for line in cli("show", write_examples(patch)).out.split("\n") if "!" in line)
    assert "out of the default model's reach" in line
    assert reason in line


def test_show_is_silent_about_edits_within_reach(cli):
    assert "reach" not in cli("show", write_examples(NEAR, "")).out


def test_format_prompt_counts_them(cli):
    run = cli("format-prompt", write_examples(NEAR, FAR, FAR, ""))
    assert "for 2 examples, the expected edit is out of the provider's reach" in run.err

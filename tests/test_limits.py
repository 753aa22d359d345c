"""Extreme input gets a result or a clear refusal. The benchmark says how soon."""

import os

import pytest

from .support.data import write
from .support.extremes import EXTREMES, run_capped


@pytest.mark.parametrize("name", EXTREMES)
def test_a_result_or_a_clear_refusal_within_the_memory_cap(name):
    make, refusal = EXTREMES[name]
    write(name, make())
    converted, checked = run_capped("convert", name), run_capped("check", name)
    os.unlink(name)
    assert converted.returncode == (1 if refusal else 0)
    assert (refusal or "wrote 1 example") in converted.stderr.decode()
    assert checked.stderr == b""
    assert checked.returncode in (0, 1)
    assert (refusal or "Checked 1 example") in checked.stdout.decode()

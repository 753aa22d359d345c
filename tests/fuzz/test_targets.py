"""The fuzzer's targets, on its seeds and on each kind of input that it has found."""

import pytest

from edit_spec import ExampleSpec

from ..support.data import SOUND, changed
from .targets import TARGETS, seeds

FINDS = {
    "a lone surrogate in a link definition": SOUND + "\n[a]: \udc88\n",
    "a lone surrogate in a link in the name": changed("finish-print", "[a](\udc88)"),
    "an endless entity in a link definition": SOUND + f"\n[a]: &#{'9' * 5000};\n",
}


@pytest.mark.parametrize("name", TARGETS)
def test_the_seeds_pass(name):
    texts = list(seeds(name))
    assert texts
    for text in texts:
        TARGETS[name](text)


@pytest.mark.parametrize("text", FINDS.values(), ids=FINDS)
def test_a_find_reads_as_the_example_that_it_is(text):
    for target in TARGETS.values():
        target(text)
    assert ExampleSpec.from_markdown(text).cursor_path == "cart.py"


def test_many_seeds_get_as_far_as_a_replay():
    assert sum(map(TARGETS["patches"], seeds("patches"))) > 60

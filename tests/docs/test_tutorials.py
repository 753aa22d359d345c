"""The tutorials' commands run. The pre-commit hook's part is in tests/test_integrations.py."""

import random

from ..support.data import ROOT, URL, read
from ..support.generated import code
from ..support.platforms import needs_git, needs_unix
from ..support.repository import git, import_history
from ..support.server import completion, serving
from .transcripts import follow

pytestmark = [needs_git, needs_unix("a POSIX shell")]


def test_the_first_example():
    page = read(ROOT / "docs" / "first-example.md")
    steps = list(follow(page[: page.index("## Check every commit")]))
    assert any(step.command.startswith("edit-spec convert") for step in steps)
    for step in steps:
        assert step.is_as_shown(), step.printed


def test_choosing_a_model():
    """The page shows the output for pallets/click. Here a generated history takes its place."""
    rng = random.Random(0)
    commits = [{"cart.py": (text := code(rng, 40))}]
    for number in range(80):
        text = text.replace("\n", f"\n    total_{number} = tax_rate * price_of(cart)\n", 1)
        commits.append({"cart.py": text})
    import_history("click", commits)
    git("click", "symbolic-ref", "HEAD", "refs/heads/main")
    git("click", "remote", "add", "origin", URL)

    with serving(lambda _: completion("<|marker_1|><|marker_1|>")) as server:
        page = read(ROOT / "docs" / "choosing-a-model.md")
        steps = list(follow(page.replace("http://127.0.0.1:8080/v1", server.url)))
    assert [step for step in steps if step.status] == []
    assert server.requests
    ranking = [step for step in steps if "edit-spec bench" in step.command][-1].printed
    assert "leads, with a net benefit of" in ranking
    assert "zeta" in read("click/runs/report.html")

"""The tutorials' commands run. The pre-commit hook's part is in tests/test_integrations.py."""

import random

from ..support.data import ROOT, URL, json_lines, read, write
from ..support.editor import changed, entries_in, logs_in, opened, replacing, serve
from ..support.generated import code
from ..support.platforms import needs_git, needs_unix
from ..support.repository import git, import_history, make_clone
from ..support.server import completion, serving
from .transcripts import follow

pytestmark = [needs_git, needs_unix("a POSIX shell")]


def test_the_first_example(cli):
    page = read(ROOT / "docs" / "first-example.md")
    steps = list(follow(page[: page.index("## Check every commit")]))
    assert any(step.command.startswith("edit-spec convert") for step in steps)
    for step in steps:
        assert step.is_as_shown(), step.printed
    assert cli("check", "--strict", "shop").status == 0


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


def test_choosing_from_your_own_typing():
    """An editor's messages take the place of an afternoon's work."""
    make_clone(".", {"cart.py": "x = 1\n"})
    typed = [
        changed("cart.py", replacing((1, n), (1, n), key)) for n, key in enumerate("total = 2")
    ]
    serve(opened("cart.py", "x = 1\n"), *typed)
    (log,), entries = logs_in(".git"), entries_in(".git")
    stretches = (
        entry | {"time": 20_000 * turn + 97 * number}
        for turn in range(4)
        for number, entry in enumerate(entries)
    )
    write(log, json_lines(*stretches))

    with serving(lambda _: completion("<|marker_1|><|marker_1|>")) as server:
        page = read(ROOT / "docs" / "your-typing.md")
        steps = list(follow(page.replace("http://127.0.0.1:8080/v1", server.url)))
    assert [step for step in steps if step.status] == []
    assert "In time" in steps[-1].printed and server.requests[-1]["logprobs"]
    assert 'id="chart"' in read("runs/report.html")

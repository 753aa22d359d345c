"""What earlier releases wrote and promised. The files in version-* are never made again."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from edit_spec import datasets, read_examples
from edit_spec import evaluation as ev

from ..support.data import read, read_json_lines, write
from ..support.platforms import needs_git
from ..support.server import completion, serving
from .program import full_spec

HERE = Path(__file__).parent
FIRST = HERE / "version-1"
SECOND = HERE / "version-2"  # Release 0.3.0 wrote these.
THIRD = HERE / "version-3"  # 0.4.0 wrote these.
FOURTH = HERE / "version-4"  # And 0.5.0 these.


def test_a_program_for_the_first_release_prints_what_it_did():
    done = subprocess.run([sys.executable, HERE / "program.py"], capture_output=True, check=True)
    printed = done.stdout.replace(b"; 1 not replayed (give a clone with --checkout DIR)", b"")
    assert printed.splitlines() == (FIRST / "program.txt").read_bytes().splitlines()


@pytest.mark.parametrize(
    "name", ["markdown.md", "record.json", "lines.jsonl", "packed.jsonl.gz", "table.parquet"]
)
def test_its_files_open_whole(name):
    assert list(read_examples(FIRST / name)) == [full_spec(name.partition(".")[0])]


def test_its_rule_names_stay(cli):
    names = {line.split()[0] for line in cli("rules").out.splitlines()}
    assert names >= set(read(FIRST / "rules.txt").split())


def includes(new, old):
    """Return whether `new` has all that `old` has. A later release may add keys."""
    if isinstance(old, dict):
        return all(key in new and includes(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(includes, new, old))
    return new == old


@needs_git
def test_a_program_for_scoring_and_datasets_gets_what_it_did():
    command = [sys.executable, HERE / "scoring_program.py"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    for new, old in zip(printed, read_json_lines(FIRST / "scoring-program.txt"), strict=True):
        assert includes(json.loads(new), old), new


def test_a_scored_run_opens_and_scores_the_same():
    stored = list(read_examples(shutil.copy(FIRST / "scored.ndjson", "scored.jsonl")))
    assert ev.summarize(stored)["avg_delta_chr_f"] == 50
    ev.write_report(stored, "run.html", compare={"again": stored})
    assert "50.0" in read("run.html")
    for new, old in zip(ev.evaluate(stored), stored, strict=True):
        assert includes(new.to_dict(), old.to_dict())


@pytest.mark.parametrize("provider", ["zeta2.1", "teacher"])
def test_an_unfinished_run_goes_on(cli, provider):
    shutil.copy(FIRST / f"{provider}.partial", "out.jsonl.partial")
    with serving() as server:
        options = *server.options, "--provider", provider, "-o", "out.jsonl"
        assert cli("score", FIRST / "unasked.jsonl", *options, "--resume").status == 0
    assert (asked_now("out.jsonl"), len(server.requests)) == ([False, True], 1)
    assert read("out.jsonl.partial") == read(FIRST / f"{provider}.partial")


@pytest.mark.parametrize(
    ("name", "options"), [("scored", []), ("own", ["-p", SECOND / "own.toml"])]
)
def test_a_run_of_0_3_keeps_its_scores_and_is_not_asked_again(cli, name, options):
    stored = list(read_examples(shutil.copy(SECOND / f"{name}.ndjson", "run.jsonl")))
    with serving() as server:
        assert cli("score", "run.jsonl", "-i", *server.options, "--reuse", *options).status == 0
    assert server.requests == []
    for new, old in zip(read_examples("run.jsonl"), stored, strict=True):
        assert includes(new.to_dict(), old.to_dict())


def outputs_in(path):
    return [spec.extra["predictions"][0]["actual_output"] for spec in read_examples(path)]


def answering(first):
    """A server that gives `first` for the first example."""
    spec = next(read_examples(FIRST / "unasked.jsonl"))
    prompt = ev.format_prompt(spec)["input"]
    return serving(lambda request: completion(first if request["prompt"] == prompt else "new"))


def asked_now(path):
    return ["asked_at" in spec.extra["predictions"][0] for spec in read_examples(path)]


def test_a_run_that_0_3_left_unfinished_goes_on(cli):
    shutil.copy(SECOND / "stopped.partial", "out.jsonl.partial")
    with answering("saved") as server:
        assert (
            cli(
                "score", FIRST / "unasked.jsonl", *server.options, "-o", "out.jsonl", "--resume"
            ).status
            == 0
        )
    assert (outputs_in("out.jsonl"), asked_now("out.jsonl")) == (["saved", "new"], [False, True])


def test_an_earlier_resume_file_gives_up_its_answers():
    shutil.copy(SECOND / "stopped.partial", "answers")
    with answering("saved") as server:
        for _ in range(2):
            specs = read_examples(FIRST / "unasked.jsonl")
            first, _ = ev.evaluate(specs, ev.Server(server.url, "m"), resume="answers")
            assert first.extra["predictions"][0]["latency_ms"] == 3
    assert (len(server.requests), read("answers")) == (1, read(SECOND / "stopped.partial"))


def test_a_refresh_that_0_3_left_unfinished_goes_on(cli):
    shutil.copy(SECOND / "scored.ndjson", "run.jsonl")
    shutil.copy(SECOND / "refreshing.partial", "run.jsonl.partial")
    with answering("refreshed") as server:
        assert cli("score", "run.jsonl", "-i", *server.options, "--resume").status == 0
    assert (outputs_in("run.jsonl"), asked_now("run.jsonl")) == (
        ["refreshed", "new"],
        [False, True],
    )


def test_a_bench_of_0_4_goes_on_with_its_models_file_and_its_answers(cli):
    Path("runs").mkdir()
    stored = list(read_examples(shutil.copy(THIRD / "zeta.ndjson", "runs/zeta.jsonl")))
    shutil.copy(THIRD / "summary.txt", "runs/summary.json")
    with serving(lambda _: completion("<|marker_1|><|marker_1|>")) as server:
        models = write("models.toml", read(THIRD / "models.toml").replace("URL", server.url))
        assert cli("bench", models, FIRST / "unasked.jsonl", "-o", "runs", "--reuse").status == 0
    for new, old in zip(read_examples("runs/zeta.jsonl"), stored, strict=True):
        del old.extra["predictions"][0]["made_from"]["reader"]  # Its version has been raised.
        assert includes(new.to_dict(), old.to_dict())
    assert asked_now("runs/zeta.jsonl") == [False, False]


def test_a_run_that_0_4_left_unfinished_goes_on(cli):
    shutil.copy(THIRD / "stopped.partial", "out.jsonl.partial")
    with answering("saved") as server:
        assert (
            cli(
                "score", FIRST / "unasked.jsonl", *server.options, "-o", "out.jsonl", "--resume"
            ).status
            == 0
        )
    assert (outputs_in("out.jsonl"), asked_now("out.jsonl")) == (["saved", "new"], [False, True])


@pytest.mark.parametrize("flag", ["--resume", "--reuse"])
def test_the_store_of_0_5_gives_its_answers_and_stays_as_it_is(cli, flag):
    store = write(".edit-spec/answers.sqlite", data := (FOURTH / "answers.sqlite").read_bytes())
    with serving() as server:
        for _ in range(2):
            cli("score", FIRST / "unasked.jsonl", *server.options, "-o", "out.jsonl", flag)
            assert outputs_in("out.jsonl") == ["refreshed"] * 2
        specs = read_examples(FIRST / "unasked.jsonl")
        assert len(list(ev.evaluate(specs, ev.Server(server.url, "m"), resume=store))) == 2
    assert (server.requests, store.read_bytes()) == ([], data)


def test_a_run_of_0_5_scores_the_same_but_never_by_an_outdated_answer(cli):
    stored = list(read_examples(shutil.copy(FOURTH / "filtered.ndjson", "run.jsonl")))
    errors = []
    current, outdated = ev.evaluate(stored, on_error=errors.append)
    assert includes(current.extra["score"], stored[0].extra["score"])
    assert "score" not in outdated.extra and "outdated" in str(errors[0])


def test_a_recording_of_0_5_gives_the_examples_that_it_did():
    log = shutil.copy(FOURTH / "typing.recording", "typing.workspaceRecording.jsonl")
    made = [spec.to_dict() for spec in datasets.from_recording(log, all=True)]
    assert includes(made, read_json_lines(FOURTH / "typing.ndjson"))


def test_the_next_steps_of_0_5_are_scored_in_time():
    stored = list(read_examples(shutil.copy(FOURTH / "typing.ndjson", "typing.jsonl")))
    in_time = ev.summarize(ev.evaluate(stored, baseline="expected"))["in_time"]
    assert in_time["examples"] == len(stored)
    assert in_time["net_benefit"] > in_time["at_ms"]["1000"]

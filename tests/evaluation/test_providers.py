"""Every built-in format, and the user's own."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edit_spec import EditSpecError, ExampleSpec, apply_patch, make_patch, read_examples
from edit_spec import evaluation as ev
from edit_spec.evaluation._providers.table import PROVIDERS

from ..support.data import (
    HEADER,
    RECORD,
    RECORDED,
    SAMPLES,
    json_lines,
    needs_recorded,
    read_json_lines,
    write,
)
from ..support.generated import Case
from ..support.server import completion, serving

FILES = {
    "zeta1": 'base = "zeta1"\ninstruction = "Go on."',
    "rows": 'prompt = "{{ region }}"\nchat = true\nregion = { above = 9, below = 9 }\n'
    'between = ["<e>\\n", "\\n</e>"]\nno_edit = "NONE"\ncursor = "@@@"',
    "inserts": 'prompt = "{{ prefix }}"\nanswer = "insertion"\n'
    'between = ["<e>", "</e>"]\nstop = ["</e>"]',
    "patches": 'prompt = "{{ region }}"\nanswer = "patch"\nchat = true\nno_edit = "NONE"',
}
NAMES = dict.fromkeys([*(each.short_name for each in PROVIDERS), *FILES])
AWKWARD = [
    "a",
    "é",
    "",
    " ",
    "None",
    "```",
    "</s>",
    "<think>",
    "</think>",
    "NO_EDITS",
    "<|im_end|>",
]
lines = st.lists(st.sampled_from(AWKWARD), max_size=5).map("\n".join)


def provider_for(name):
    return write(f"{name}.toml", FILES[name]) if name in FILES else name


def spec_with(**fields):
    return ExampleSpec.from_dict(RECORD | fields)


def read_back(spec, provider):
    """The text that the expected output means, or None if there is none."""
    output = ev.format_prompt(spec, provider)["expected_output"]
    if output is None:
        return None
    patch = ev.parse_output(spec, output, provider)["actual_patch"]
    return apply_patch(patch, spec.cursor_excerpt().text).text


@pytest.mark.parametrize("name", NAMES)
def test_the_expected_output_reads_back_or_is_null(name):
    provider, reached = provider_for(name), 0
    for seed in range(40):
        case = Case(seed, 40, with_cursor=seed % 2)
        if seed % 3 == 0:
            case.expected = case.spec.cursor_position.replace("<|user_cursor|>", "x(é)\ny")
            case.spec.expected_patches = [case.patch(case.expected)]
        text = read_back(case.spec, provider)
        assert text in (None, case.expected)
        reached += text is not None
    assert reached >= (12 if name.startswith(("fim:", "inserts")) else 34)


@given(st.sampled_from(list(NAMES)), lines, lines, lines, st.booleans())
def test_so_it_does_for_awkward_texts(name, before, after, other, inserts):
    old, new = before + after, before + other + after if inserts else other
    patch = make_patch(old, new, path="f")
    spec = spec_with(cursor_position=f"{before}<|user_cursor|>{after}", expected_patches=[patch])
    assert read_back(spec, provider_for(name)) in (None, new)


@needs_recorded
def test_the_answers_of_real_models(cli):
    answers = read_json_lines(RECORDED)
    for each in answers:
        spec = ExampleSpec.from_dict(each["spec"])
        provider = provider_for(each["provider"])
        with serving(lambda _, reply=each["reply"]: (200, reply, {})) as server:
            (scored,) = ev.evaluate([spec], ev.Server(server.url, "m"), provider=provider)
        (prediction,) = scored.extra["predictions"]
        text = apply_patch(prediction["actual_patch"], spec.cursor_excerpt().text).text
        assert (each["id"], text) == (each["id"], each["text"])
        assert prediction["prompt_tokens"] == each["reply"]["usage"]["prompt_tokens"]
    assert len(answers) > 100


def test_each_is_asked_at_its_address_with_the_stops_that_the_code_lacks(cli):
    write("a.jsonl", json_lines(RECORD | {"cursor_position": "a<|user_cursor|>\n</s>\n"}))
    own = write("own.toml", 'chat = true\ninstruction = "Be brief."\nprompt = "{{ path }}"')
    with serving() as server:
        for provider in ("fim:qwen", "sweep", "mercury", own):
            cli("predict", "a.jsonl", *server.options, "-p", provider)
    fim, sweep, mercury, chat = server.requests
    assert fim["stop"][0] == "<|fim_middle|>"
    assert len(fim["stop"]) == 4
    assert fim["max_tokens"] == 64
    assert (sweep["stop"], mercury["path"]) == (["<|file_sep|>"], "/v1/edit/completions")
    assert [each["content"] for each in chat["messages"]] == ["Be brief.", "f"]


def test_an_example_out_of_reach_is_counted_marked_and_in_the_mean(cli):
    typed = RECORD | {"name": "typed", "expected_patches": [HEADER + "-a\n+ab\n"]}
    write("a.jsonl", json_lines(RECORD, typed))
    with serving(lambda _: completion("b", "length")) as server:
        run = cli("eval", "a.jsonl", *server.options, "-p", "fim:seed", "-i", "--html", "a.html")
    assert run.out.count("out of reach") == 2
    assert "1 out of reach" in run.out
    specs = list(read_examples("a.jsonl"))
    del specs[0].extra["prompt"]
    summary = ev.summarize(ev.evaluate(specs))
    assert (summary["unreachable_examples"], summary["exact_match_rate"]) == (1, 0.5)


def test_sweep_undoes_only_the_hunks_inside_its_region():
    old = "".join(f"line {n}\n" for n in range(40))
    text = old.replace("line 2\n", "far\n").replace("line 21\n", "near\n")
    spec = spec_with(
        cursor_position=text.replace("line 30", "<|user_cursor|>line 30"),
        edit_history=make_patch(old, text, path="f"),
    )
    earlier = ev.format_prompt(spec, "sweep")["input"].partition("original/f\n")[2]
    assert earlier.startswith(old[old.index("line 20") :] + "<|file_sep|>current/f\nline 20\nnear")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('promt = "x"', "no key `promt`"),
        ('prompt = "x"\nchat = "yes"', "`chat` must be"),
        ('prompt = "x"\nregion = { above = -1 }', "`region` must be"),
        ('prompt = "x"\nbetween = ["a"]', "`between` must be"),
        ('prompt = """\n\n{{ regoin }}"""', "line 2 of `prompt`: there is no variable `regoin`"),
        ('prompt = "{% for %}"', "line 1 of `prompt`"),
        ('prompt = "{% for e in events %}{{ e.dif }}{% endfor %}"', "dif"),
        ('prompt = "{{ path.__class__.__mro__ }}"', "unsafe"),
        ('prompt = "x"\nname = "Zeta2"', "built-in"),
        ('base = "sweep"\nchat = true', "`chat` can't be set"),
        ('base = "own.toml"', "`base`: there is no provider"),
        ("prompt = ", "line 1|end of document"),
        ("", "needs a `prompt`"),
    ],
)
def test_a_faulty_file_is_named_with_its_key_or_line(cli, text, message):
    with pytest.raises(EditSpecError, match=f"own.toml: .*({message})"):
        ev.evaluate([], provider=write("own.toml", text))
    assert cli("format-prompt", "-", "-p", "own.toml").status == 2


def test_a_file_as_windows_saves_it_gives_the_same_prompt_and_text_stays_text():
    text = "prompt = '''\n {{ region }} \n\n'''\n"
    spec = spec_with(cursor_position="{{ 1 }}<b><|user_cursor|>")
    for saved in (text, "\ufeff" + text.replace("\n", "\r\n")):
        prompt = ev.format_prompt(spec, write("own.TOML", saved))
        assert (prompt["input"], prompt["provider"]) == (" {{ 1 }}<b><|user_cursor|> \n\n", "own")


def test_a_changed_file_remakes_its_prompt_and_a_record_loads_no_file(cli):
    write("a.jsonl", json_lines(RECORD))
    with serving(lambda _: completion("b\n")) as server:
        for prompt in ("one", "one", "two"):
            write("own.toml", f'name = "own.toml"\nprompt = "{prompt}"')
            cli("predict", "a.jsonl", "-i", "--reuse", *server.options, "-p", "own.toml")
        assert cli("predict", "a.jsonl", *server.options).status == 1
    assert [each["prompt"] for each in server.requests] == ["one", "two"]
    assert "left 1 prediction unchanged" in cli("parse-output", "a.jsonl").err
    assert json.loads(cli("score", "a.jsonl").out)["score"][0]["exact_match"]


def test_zeta1_needs_its_instruction_only_to_prompt(cli):
    run = cli("format-prompt", "-", "-p", "zeta1", stdin=json_lines(RECORD, RECORD))
    assert (run.status, run.err.count("zeta_prompt")) == (1, 1)
    assert ev.parse_output(spec_with(), "b\n", "zeta1")["actual_patch"].endswith("+b\n")


@pytest.mark.parametrize("name", NAMES)
def test_the_command_lists_and_shows_each(cli, name):
    assert name in FILES or f"\n{name} " in "\n" + cli("providers").out
    assert "A right answer" in cli("providers", provider_for(name)).out


@pytest.mark.parametrize("name", [each.short_name for each in PROVIDERS])
@pytest.mark.parametrize("new", ["top\nab\n", "top\na\n"], ids=["an edit", "no edit"])
def test_an_answer_parses_without_its_control_tokens(name, new):
    """Ollama from 0.30 strips them, by its source."""
    provider, own = provider_for(name), next(each for each in PROVIDERS if each.short_name == name)
    fields = {"cursor_position": "top\na<|user_cursor|>\n"}
    spec = ExampleSpec.from_dict(RECORD | fields)
    spec.expected_patches = [make_patch("top\na\n", new, path="f")]
    output = ev.format_prompt(spec, provider)["expected_output"]
    for token in (*own.stop, *own.special_tokens, own.cursor):
        output = output.replace(token, "")
    assert ev.score_prediction(spec, ev.parse_output(spec, output, provider))["exact_match"]


def test_an_insertion_stops_at_a_string_that_the_region_has_too(cli):
    own = write("own.toml", 'answer = "insertion"\nprompt = "{{ prefix }}"\nstop = ["\\n"]\n')
    sample = SAMPLES / "finish-a-print-call.md"
    with serving(lambda _: completion("nt()\nmore")) as server:
        assert (
            cli("eval", sample, "-p", own, *server.options, "--gate", "net_benefit>=100").status
            == 0
        )
    assert server.requests[-1]["stop"] == ["\n"]


def test_an_insertion_that_is_cut_off_is_used_with_a_file_as_with_fim(cli):
    write("own.toml", 'prompt = "{{ prefix }}"\nanswer = "insertion"\ncursor = ""')
    with serving(lambda _: completion("bc", "length")) as server:
        for provider in ("own.toml", "fim:qwen"):
            run = cli("predict", "-", *server.options, "-p", provider, stdin=json_lines(RECORD))
            assert "+abc" in json.loads(run.out)["predictions"][0]["actual_patch"]

"""The commands from `load-project` to `score`, which `eval` extends."""

import argparse
import contextlib
import math
import sys

from .._errors import EditSpecError
from .._formats import json_text
from .._git.clones import Clones
from .._text.display import plural, printable
from ..evaluation import Server
from ..evaluation._providers.table import DEFAULT, PROVIDERS, model_in
from ..evaluation._providers.user_file import given_provider
from ..evaluation._running.baselines import BASELINES
from ..evaluation._running.job import Job
from ..evaluation._running.notices import Notice
from ..evaluation._running.plan import DEFAULT_PARALLELISM, Plan, Stage
from ..evaluation._running.server import APIS, DEFAULT_TIMEOUT
from .checkouts import add_checkouts, open_clones
from .session import open_session
from .streams import Streams, add_streams, counting_number
from .terminal import UsageError, add_allow_secrets, note

_LAST_STAGES = {
    "load-project": Stage.LOAD,
    "context": Stage.LOAD,
    "format-prompt": Stage.PROMPT,
    "predict": Stage.PARSE,
    "parse-output": Stage.PARSE,
    "distill": Stage.PARSE,
    "score": Stage.SCORE,
    "eval": Stage.SCORE,
}


def number(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= (value := float(text)) < math.inf:
            return int(value) if value.is_integer() else value
    raise argparse.ArgumentTypeError(f"expected a number from 0, not {text!r}")


def _json_value(text: str) -> object:
    try:
        return json_text.load(text)
    except EditSpecError as error:
        raise argparse.ArgumentTypeError(error.message) from None


def add_arguments(parser: argparse.ArgumentParser, output: str = "standard output") -> None:
    add, last = parser.add_argument, _LAST_STAGES[parser.get_default("command")]
    default = "skip" if parser.get_default("command") == "distill" else "keep"
    failed = f"write an example that could not be run, or leave it out (default: {default})"
    add_streams(parser, failed, output)
    add_checkouts(parser)
    add_allow_secrets(parser)
    if parser.get_default("command") == "distill":
        add("--all", action="store_true", help="keep every valid prediction, even a wrong one")
    # A command takes these two even where they do nothing, and then does not list them.
    names = ", ".join(provider.short_name for provider in PROVIDERS)
    default = f"the stored one, or else {DEFAULT.short_name}"
    about = f"the prompt format: {names}, or a FILE.toml (default: {default})"
    add("-p", "--provider", metavar="NAME", help=about if last > Stage.LOAD else argparse.SUPPRESS)
    about = f"requests at once (default: {DEFAULT_PARALLELISM})"
    add(
        "--max-parallelism",
        type=counting_number,
        metavar="N",
        help=about if last > Stage.PROMPT else argparse.SUPPRESS,
    )
    about = "redo the stored steps" + (", and ask the model again" if last > Stage.PROMPT else "")
    add("--refresh", action="store_true", help=about)
    parser.set_defaults(reuse=False, logprobs=False)
    if last is Stage.PROMPT:
        add("--raw", action="store_true", help="print only the prompts")
    if last > Stage.PROMPT:
        _add_model(parser)
    parser.set_defaults(all=False, raw=False, url=None, model=None, baseline=None, repetitions=1)


def add_reuse(parser: argparse.ArgumentParser) -> None:
    about = "use the stored answers without checking that the server has the same weights"
    parser.add_argument("--reuse", action="store_true", help=about)


def _add_model(parser: argparse.ArgumentParser) -> None:
    add, source = parser.add_argument, parser.add_mutually_exclusive_group()
    source.add_argument(
        "--baseline", choices=list(BASELINES), help="predict with a simple rule, and no model"
    )
    source.add_argument("--url", help="ask a server, as in http://HOST/v1")
    add("--model", metavar="NAME", help="the model to ask the server for")
    add("--api", choices=APIS, default=APIS[0], help=f"the server's API (default: {APIS[0]})")
    about = "keys to add to each request; null removes one"
    add("--extra-body", type=_json_value, metavar="JSON", help=about)
    add_reuse(parser)
    about = "store how sure the model is, and report what hiding its unsure answers would gain"
    add("--logprobs", action="store_true", help=about)
    for flag, kind, name, default, about in [
        ("--repetitions", counting_number, "N", 1, "predictions for each example (default: 1)"),
        ("--temperature", number, "T", 0, "the model's temperature (default: 0)"),
        (
            "--max-tokens",
            counting_number,
            "N",
            None,
            "the longest answer (default: the provider's)",
        ),
        (
            "--timeout",
            number,
            "S",
            DEFAULT_TIMEOUT,
            "seconds for one request (default: %(default)s)",
        ),
    ]:
        add(flag, type=kind, default=default, metavar=name, help=about)


def run(options: argparse.Namespace) -> int:
    if options.raw and (options.output or options.in_place or options.to):
        raise UsageError("--raw prints to standard output, and can't be used with -o, -i or --to")
    with (
        open_clones(options) as clones,
        open_session(Streams.of(options), make_plan(options, clones)) as session,
    ):
        session.complete(_print_prompt if options.raw else None, writes=not options.raw)
    if count := session.notices[Notice.EXCERPT_ONLY]:
        note(f"{plural(count, 'example')} loaded from the excerpt alone")
    return 1 if session.failures else 0


def _print_prompt(job: Job) -> None:
    if job.spec and not job.error:
        text = job.spec.extra["prompt"]["input"]
        print(printable(text, "\t\n") if sys.stdout.isatty() else text)


def make_plan(options: argparse.Namespace, clones: Clones | None) -> Plan:
    try:
        return Plan(
            last=_LAST_STAGES[options.command],
            parses_again=options.command == "parse-output",
            distills=options.command == "distill",
            provider=None if options.provider is None else given_provider(options.provider),
            model=_server(options),
            baseline=options.baseline,
            repetitions=options.repetitions,
            max_parallelism=options.max_parallelism,
            refresh=options.refresh,
            reuse=options.reuse,
            may_replace=options.force or not options.in_place,
            clones=clones,
            require_clone=options.require_clone,
            allow_secrets=options.allow_secrets,
            distills_all=options.all,
        )
    except EditSpecError as error:
        raise UsageError(str(error)) from None


def _server(options: argparse.Namespace) -> Server | None:
    if options.url is None and not options.model:
        return None
    model = options.model or model_in(options.provider or "")
    if options.url is None or not model:
        raise UsageError("to ask a server, give both --url and --model")
    return Server(
        options.url,
        model,
        temperature=options.temperature,
        max_tokens=options.max_tokens,
        timeout=options.timeout,
        api=options.api,
        extra_body=options.extra_body,
        logprobs=options.logprobs,
    )

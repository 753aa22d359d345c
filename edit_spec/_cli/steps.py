"""The commands from `load-project` to `score`, which `eval` extends."""

import argparse
import contextlib
import math
import sys
from typing import Any

from .. import evaluation
from .._errors import EditSpecError, UsageError, as_wrong_usage
from .._files.find import STDIO
from .._formats import json_text
from .._spec import ExampleSpec
from .._text.display import printable
from ..evaluation._printing.choices import (
    API_NAMES,
    BASELINE_NAMES,
    DEFAULT_TIMEOUT,
    PARALLELISM_HELP,
    PROVIDER_HELP,
)
from .checkouts import add_checkouts, open_clones
from .streams import add_streams, counting_number, streams_in
from .terminal import Terminal, add_allow_secrets

# The options that `evaluation.run` takes as they are.
_KEYWORDS = (
    *("provider", "baseline", "repetitions", "max_parallelism", "resume", "reuse", "refresh"),
    *(
        "require_clone",
        "allow_secrets",
        "all",
        "gates",
        "fail_if_worse",
        "compare",
        "html",
        "summary_json",
    ),
)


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
    add, command = parser.add_argument, parser.get_default("command")
    default = "skip" if command == "distill" else "keep"
    failed = f"write an example that could not be run, or leave it out (default: {default})"
    add_streams(parser, failed, output)
    add_checkouts(parser)
    add_allow_secrets(parser)
    add("--refresh", action="store_true", help="make the stored inputs and prompts again")
    parser.set_defaults(raw=False, url=None, model=None)
    asks = command not in ("load-project", "context", "format-prompt")
    # Zed's `ep` takes these two with every command, so its users' scripts do too.
    about = PROVIDER_HELP if asks or command == "format-prompt" else argparse.SUPPRESS
    add("-p", "--provider", metavar="NAME", help=about)
    about = PARALLELISM_HELP if asks else argparse.SUPPRESS
    add("--max-parallelism", type=counting_number, metavar="N", help=about)
    if command == "format-prompt":
        add("--raw", action="store_true", help="print only the prompts")
    if command == "distill":
        add("--all", action="store_true", help="keep every valid prediction, even a wrong one")
    if asks:
        _add_model(parser)


def add_reuse(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--resume", action="store_true", help="go on with the last run, and use its answers")
    about = "the model has not changed, so use any saved answer"
    add("--reuse", action="store_true", help=about)


def _add_model(parser: argparse.ArgumentParser) -> None:
    add, source = parser.add_argument, parser.add_mutually_exclusive_group()
    source.add_argument(
        "--baseline", choices=BASELINE_NAMES, help="predict with a simple rule, and no model"
    )
    source.add_argument("--url", help="ask a server, as in http://HOST/v1")
    add("--model", metavar="NAME", help="the model to ask the server for")
    add(
        "--api",
        choices=API_NAMES,
        default=API_NAMES[0],
        help="the server's API (default: %(default)s)",
    )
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
    if not (options.raw or options.in_place):
        options.output = options.output or STDIO
    return run_step(options, Terminal(), on_example=_print_prompt if options.raw else None)


def run_step(options: argparse.Namespace, console: Terminal, **more: Any) -> int:
    """Call `evaluation.run` with the options, and return the exit status."""
    keywords = {key: value for key, value in vars(options).items() if key in _KEYWORDS}
    keywords |= streams_in(options) | more
    with open_clones(options) as clones:
        model, step = _server(options), options.command
        outcome = evaluation.run(
            model=model, step=step, clones=clones, _console=console, **keywords
        )
    return 0 if outcome.passed else 1


def _print_prompt(spec: ExampleSpec) -> None:
    text = spec.extra["prompt"]["input"]
    print(printable(text, "\t\n") if sys.stdout.isatty() else text)


def _server(options: argparse.Namespace) -> evaluation.Server | None:
    if options.url is None and not options.model:
        return None
    if options.url is None:
        raise UsageError("to ask a server, give both --url and --model")
    with as_wrong_usage():
        return evaluation.Server(
            options.url,
            options.model or "",
            temperature=options.temperature,
            max_tokens=options.max_tokens,
            timeout=options.timeout,
            api=options.api,
            extra_body=options.extra_body,
            logprobs=options.logprobs,
        )

"""The `providers` command: list the prompt formats, or show one."""

import argparse

import attrs

from .._errors import EditSpecError
from .._text.display import printable
from ..evaluation._providers.prompts import sample_prompt
from ..evaluation._providers.provider import Provider, UnusableProviderError
from ..evaluation._providers.table import PROVIDERS
from ..evaluation._providers.user_file import given_provider
from .terminal import UsageError, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "show the prompt of this provider or provider file, for a small example"
    parser.add_argument("name", nargs="?", metavar="NAME", help=about)


def run(options: argparse.Namespace) -> int:
    if options.name is None:
        for each in PROVIDERS:
            print(f"{each.short_name:15}{each.reach:36}{each.models}")
        return 0
    try:
        provider = given_provider(options.name)
    except EditSpecError as error:
        raise UsageError(str(error)) from None
    _show(provider)
    return 0


def _show(provider: Provider) -> None:
    try:
        prompt = sample_prompt(provider)
    except UnusableProviderError as error:
        note(error.message)
        prompt = sample_prompt(attrs.evolve(provider, instruction="INSTRUCTION"))
    parts = {
        "System message": prompt.get("system"),
        "User's message" if provider.is_chat else "Prompt": prompt["input"],
        "A right answer": prompt["expected_output"],
    }
    print(printable(f"{provider.name} {provider.reach}."))
    for title, text in parts.items():
        if text is not None:
            print(f"\n{title}:\n\n" + printable(text, "\t\n"))

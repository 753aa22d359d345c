"""The providers, the baselines and the defaults, as `--help` and `providers` show them."""

from collections.abc import Iterator

import attrs

from ..._errors import as_wrong_usage
from ..._streams.console import Console
from ..._text.display import printable
from .._asking import server
from .._baselines.table import BASELINES
from .._providers.prompts import sample_prompt
from .._providers.provider import UnusableProviderError
from .._providers.table import DEFAULT, PROVIDERS
from .._providers.user_file import given_provider
from .._running.plan import DEFAULT_PARALLELISM

API_NAMES, BASELINE_NAMES = server.APIS, list(BASELINES)
DEFAULT_TIMEOUT = server.DEFAULT_TIMEOUT
PARALLELISM_HELP = (
    f"requests at once (default: {DEFAULT_PARALLELISM}, or 1 if examples have delays)"
)
PROVIDER_HELP = (
    f"the prompt format: {', '.join(each.short_name for each in PROVIDERS)}, or a FILE.toml "
    f"(default: the stored one, or else {DEFAULT.short_name})"
)


def provider_lines() -> Iterator[str]:
    return (f"{each.short_name:15}{each.reach:36}{each.models}" for each in PROVIDERS)


def sample_lines(name: str, console: Console) -> Iterator[str]:
    """Yield what a provider makes of a small example."""
    with as_wrong_usage():
        provider = given_provider(name)
    try:
        prompt = sample_prompt(provider)
    except UnusableProviderError as error:
        console.note(error.message)
        prompt = sample_prompt(attrs.evolve(provider, instruction="INSTRUCTION"))
    parts = {
        "System message": prompt.get("system"),
        "User's message" if provider.is_chat else "Prompt": prompt["input"],
        "A right answer": prompt["expected_output"],
    }
    yield printable(f"{provider.name} {provider.reach}.")
    for title, text in parts.items():
        if text is not None:
            yield f"\n{title}:\n\n" + printable(text, "\t\n")

"""Read and check the file that lists the models for `bench`."""

import os
import re
import tomllib
from typing import Any

from ..._errors import EditSpecError
from ..._formats import json_text
from ..._formats.names import is_device_name
from ..._text.display import quote
from ..._text.fuzzy import most_alike
from .._asking.server import Server
from .._providers.prompts import sample_prompt
from .._providers.table import DEFAULT, model_in
from .._providers.user_file import given_provider
from .._running.plan import Plan

_SERVER_SETTINGS = ("api", "extra_body", "temperature", "max_tokens", "timeout", "logprobs")
_SERVER_KEYS = ("url", "model", "api_key_env", "max_parallelism", *_SERVER_SETTINGS)
_KEYS = (*_SERVER_KEYS, "provider", "baseline", "repetitions")
_TEXT_KEYS = ("url", "model", "api", "api_key_env", "provider", "baseline")
# A models file may come from someone else, so it can name only variables that are meant for us.
_KEY_PREFIX = "EDIT_SPEC_"
_SAFE_NAME = re.compile(r"\w(?:[\w.+-]{0,58}[\w+-])?")


def read_models(path: str) -> dict[str, Plan]:
    """Return a plan for each table, by its name. Raise `EditSpecError` for any fault."""
    try:
        with open(path, encoding="utf-8-sig") as stream:
            tables = tomllib.loads(stream.read())
    except (ValueError, RecursionError) as error:
        raise EditSpecError(f"this is not a TOML file of models: {error}", path=path) from None
    if not tables:
        raise EditSpecError('it has no model; one is [NAME] with url = "..."', path=path)
    plans: dict[str, Plan] = {}
    for name, table in tables.items():
        try:
            if not _SAFE_NAME.fullmatch(name) or is_device_name(name):
                raise EditSpecError(
                    "this is not a safe file name: use letters, digits, `-` and `_`"
                )
            if name.casefold() in map(str.casefold, plans):
                raise EditSpecError("another name differs only in case, and would share its file")
            plans[name] = _plan(name, table, os.path.dirname(path))
        except EditSpecError as error:
            raise EditSpecError(f"{quote(name)}: {error}", path=path) from None
    return plans


def _plan(name: str, table: Any, folder: str) -> Plan:
    if not isinstance(table, dict):
        raise EditSpecError("a key must be inside a model's table, below a line such as [NAME]")
    for key, value in table.items():
        if key not in _KEYS:
            hint = f"the nearest is `{most_alike(key, _KEYS, cutoff=0)}`"
            if isinstance(value, dict):
                hint += f', and a name with a dot needs quotes: ["{name}.{key}"]'
            raise EditSpecError(f"there is no key {quote(key)}; {hint}")
        if key in _TEXT_KEYS and not isinstance(value, str):
            raise EditSpecError(f"`{key}` must be a string")
        if key in _SERVER_KEYS and "baseline" in table:
            raise EditSpecError(f"a baseline asks no server, so it has no `{key}`")
    if not table.keys() & {"url", "baseline"}:
        raise EditSpecError("it needs a `url` or a `baseline`")

    given = table.get("provider", DEFAULT.name)
    provider = given_provider(
        os.path.join(folder, given) if given.lower().endswith(".toml") else given
    )
    sample_prompt(provider)  # A provider that can make no prompt shows that here.
    return Plan(
        provider=provider,
        model=_server(table.get("model") or model_in(given) or name, table)
        if "url" in table
        else None,
        baseline=table.get("baseline"),
        repetitions=table.get("repetitions", 1),
        # With one request at a time, the latency is the model's and not its queue's.
        max_parallelism=table.get("max_parallelism", 1),
    )


def _server(model: str, table: dict[str, Any]) -> Server:
    settings = {key: table[key] for key in _SERVER_SETTINGS if key in table}
    if isinstance(settings.get("extra_body"), str):  # TOML has no null, which removes a key.
        settings["extra_body"] = json_text.load(settings["extra_body"])
    server = Server(table["url"], model, **settings)
    server._key_variable = variable = table.get("api_key_env")
    if variable is not None and not re.fullmatch(rf"(?a){_KEY_PREFIX}\w+", variable):
        raise EditSpecError(f"`api_key_env` must name a variable that starts with {_KEY_PREFIX}")
    return server


def require_key(name: str, plan: Plan) -> None:
    """Raise if the variable that should have a model's key is not set."""
    variable = plan.model._key_variable if isinstance(plan.model, Server) else None
    if variable and not os.environ.get(variable):
        raise EditSpecError(f"{quote(name)} needs its key: set the variable {variable}")

"""The settings with which Zed asks a model as it was measured. They never have a key."""

import json
import math
from typing import NamedTuple

from ..._text.private import masked
from .results import Results

# Zed's name for each of our formats that it has.
_FORMATS = {
    "zeta1": "zeta",
    "zeta2": "zeta2",
    "zeta2.1": "zeta2_1",
    "sweep": "sweep",
    "fim:qwen": "qwen",
    "fim:codegemma": "code_gemma",
    "fim:starcoder": "star_coder",
    "fim:deepseek": "deepseek_coder",
    "fim:codellama": "code_llama",
    "fim:codestral": "codestral",
}
_ZETA_FACTOR = 4  # Zed lets a Zeta answer have this many times `max_output_tokens`.
_OLLAMA_TEMPERATURE = 0.2


class ZedSettings(NamedTuple):
    text: str  # For settings.json.
    advice: str


def zed_settings(run: Results) -> ZedSettings | None:
    """Return a run's settings, or None if Zed lacks its format or the run doesn't say enough."""
    asked, format = run.sample.get("settings") or {}, _FORMATS.get(run.provider_text)
    limit, address = asked.get("max_tokens"), run.sample.get("server")
    if not (format and limit and address):
        return None
    is_ollama, path = asked.get("api") == "ollama", asked.get("path")
    kind = "ollama" if is_ollama else "open_ai_compatible_api"
    address += (
        path.removesuffix("/api/generate") if path else "/PATH" + "/completions" * (not is_ollama)
    )
    table = {
        "api_url": address,
        "model": run.model,
        "prompt_format": format,
        "max_output_tokens": math.ceil(limit / _ZETA_FACTOR)
        if format.startswith("zeta")
        else limit,
    }
    text = json.dumps({"edit_predictions": {"provider": kind, kind: table}}, indent=2)
    advice = [_on_temperature(asked.get("temperature"), is_ollama)]
    if not path:
        advice.append("Replace PATH with the rest of your URL, which is not stored.")
    return ZedSettings(masked(text), " ".join(advice))


def _on_temperature(measured: float | None, is_ollama: bool) -> str:
    if is_ollama and measured == _OLLAMA_TEMPERATURE:
        return f"Zed sends Ollama a temperature of {measured:g}, as this run did."
    if is_ollama:
        return (
            f"Zed always sends Ollama a temperature of {_OLLAMA_TEMPERATURE}, unlike this run. "
            f"To measure what Zed gets, run again with temperature = {_OLLAMA_TEMPERATURE}."
        )
    if measured is None:
        return "Zed sends no temperature, and neither did this run."
    return (
        f"Zed sends no temperature, so make {measured:g} the server's default, as with "
        f"llama-server --temp {measured:g}."
    )

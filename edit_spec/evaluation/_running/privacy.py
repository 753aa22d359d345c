"""Keep private files and keys out of prompts, and out of the records that a run writes."""

from collections.abc import Iterable

from ..._errors import EditSpecError
from ..._formats.keys import RecordKeys
from ..._formats.record import texts_of
from ..._patch.diff import Diff
from ..._spec import ExampleSpec
from ..._text.display import quote
from ..._text.private import Allowance, is_allowed, is_private_path
from .._context.inputs import Inputs

_ADVICE = "so the example is not used; --allow-secrets uses it anyway"


class SecretError(EditSpecError):
    """An example has a key or a private file. With `is_in_record`, the record itself does."""

    is_in_record = False


def private_file_in(spec: ExampleSpec, allowance: Allowance = False) -> str | None:
    """Return the path of a private file that the example has text of, if there is one."""
    diffs = map(Diff, filter(None, (spec.uncommitted_diff, spec.edit_history, *spec._patches())))
    named = [spec.cursor_path, *(path for diff in diffs for path in diff.paths())]
    return _first_withheld(spec, named, allowance)


def refuse_secret_record(spec: ExampleSpec, allowance: Allowance) -> None:
    """Raise `SecretError` if the record has a key or a private file, outside a model's answers."""
    if allowance is True:
        return
    record = spec.to_dict() | {"predictions": None, "score": None}
    if path := private_file_in(spec, allowance):
        cause: str | None = f"{quote(path)} is a private file"
    else:
        cause = _first_key(
            ((name, text, 0) for name, text in texts_of(record)), RecordKeys(record, allowance)
        )
    if cause:
        error = SecretError(f"{cause}, {_ADVICE}")
        error.is_in_record = True
        raise error


def refuse_secret_inputs(spec: ExampleSpec, inputs: Inputs, allowance: Allowance) -> None:
    """Raise `SecretError` if the text that was loaded for a prompt has a key or is private."""
    related = [file["path"] for file in inputs.related_files or ()]
    if path := _first_withheld(spec, related, allowance):
        raise SecretError(f"{quote(path)} is a private file, {_ADVICE}")
    keys = RecordKeys(
        spec.to_dict() | {"prompt_inputs": {"cursor_excerpt": inputs.text}}, allowance
    )
    if cause := _first_key([(quote(inputs.path), inputs.text, inputs.start_row or 0)], keys):
        raise SecretError(f"{cause}, {_ADVICE}")


def _first_withheld(spec: ExampleSpec, named: list[str], allowance: Allowance) -> str | None:
    private = filter(is_private_path, named)
    return next((p for p in private if not is_allowed(spec._paths().identity(p), allowance)), None)


def _first_key(texts: Iterable[tuple[str, str, int]], keys: RecordKeys) -> str | None:
    """Describe the first key in some texts, each given with its name and its first row."""
    texts = list(texts)
    # One search of all the texts is much faster than one for each, and it usually finds nothing.
    for name, text, first_row in (
        texts if any(keys.find("\0".join(each[1] for each in texts))) else ()
    ):
        for key, _ in keys.find(text):
            line = first_row + text.count("\n", 0, key.start) + 1
            return f"line {line} of {name} has what looks like {key.kind}"
    return None

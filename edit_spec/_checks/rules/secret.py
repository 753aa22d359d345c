"""The `secret` rule, for credentials that an example would share."""

import json
import re
from collections.abc import Iterator

from ..._text.display import quote
from ..._text.private import Allowance, is_private_path, is_withheld
from ..model import Fault, Subject
from ..registry import ERROR, rule
from ..samples import TAX, diff, section


@rule(
    "secret",
    ERROR,
    "Text with the shape of a key, or a diff or an excerpt of a private file",
    "Examples are committed, shared and sent to models. A private file is known by its name, such "
    "as `.env` or `id_rsa`. The patterns for keys catch the common shapes and no more.",
    section("Edit History", diff("+DEBUG=1", path=".env")),
    section("Edit History", TAX),
)
def secret(subject: Subject) -> Iterator[Fault]:
    places = (
        [(subject.cursor_path.text, subject.cursor_path.start())] if subject.cursor_path else []
    )
    for field in subject.diffs():
        for file in field.diff.files:
            paths = filter(is_private_path, filter(None, (file.old_path, file.new_path)))
            if path := next(paths, None):
                places.append((path, field.at(file.row)))
    for path, place in places:
        if is_withheld(own := subject.paths.identity(path), subject.allow_secrets):
            hint = f"remove it from the example; {how_to_allow([own], subject.allow_secrets)}"
            yield Fault(place, f"{quote(path)} is a private file, which may have credentials", hint)
    for key in subject.keys:
        advice = how_to_allow(key.files, subject.allow_secrets)
        hint = f"revoke it if it is real, and write a placeholder; {advice}"
        yield Fault(key.place, f"this looks like {key.kind}", hint)


def how_to_allow(paths: list[str], allowance: Allowance) -> str:
    """Return advice with the line of the project's settings that would allow these files too."""
    if not paths:
        return "if it is test data, ignore this rule"
    patterns = [] if isinstance(allowance, bool) else list(allowance)
    patterns += [re.sub(r"[*?\[]", r"[\g<0>]", path) for path in paths]
    line = f"allow-secrets = {json.dumps(patterns, ensure_ascii=False)}"
    where = "edit-spec.toml, or under [tool.edit-spec] in pyproject.toml"
    return f"if it is test data, put `{line}` in {where}"

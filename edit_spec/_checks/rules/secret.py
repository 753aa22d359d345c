"""The `secret` rule, for credentials that an example would share."""

from collections.abc import Iterator

from ..._text.display import quote
from ..._text.private import is_private_path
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
    hint = "remove it from the example; if it is only test data, ignore this rule"
    places = (
        [(subject.cursor_path.text, subject.cursor_path.start())] if subject.cursor_path else []
    )
    for field in subject.diffs():
        for file in field.diff.files:
            paths = filter(is_private_path, filter(None, (file.old_path, file.new_path)))
            if path := next(paths, None):
                places.append((path, field.at(file.row)))
    for path, place in places:
        if is_private_path(path):
            yield Fault(place, f"{quote(path)} is a private file, which may have credentials", hint)
    hint = "revoke it if it is real, and write a placeholder; if it is test data, ignore this rule"
    for place, kind, _ in subject.keys:
        yield Fault(place, f"this looks like {kind}", hint)

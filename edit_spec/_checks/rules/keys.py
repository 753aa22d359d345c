"""Rules about names that nothing reads: misspelt keys, and misspelt rules."""

from collections.abc import Iterator

from ..._errors import ParseError
from ..._formats.markdown import sections
from ..._formats.markdown.document import Document
from ..._formats.markdown.front_matter import KEY_TYPES, ROLLBACK_KEY
from ..._formats.record import key_meant_by, normalize
from ..._text.display import quote
from ..._text.fuzzy import most_alike
from ..markdown_fields import ignore_comments, place
from ..model import Edits, Fault, Place, Subject
from ..registry import ERROR, RULES, rule
from ..samples import REVISION, URL, front

_MOST_COMPARED = 1000


@rule(
    "unknown-key",
    ERROR,
    "A key that is nearly a known one. Any other unknown key in front matter is a warning",
    "The hint names the nearest known key. In JSON it is fixed, if the record lacks that key and "
    "the value has its type.",
    front(URL, REVISION, 'tag = ["python"]'),
    front(URL, REVISION, 'tags = ["python"]'),
    fixable=True,
)
def unknown_key(subject: Subject) -> Iterator[Fault]:
    document, record = subject.document, subject.record
    if document:
        yield from _in_front_matter(document)
    for key in list(record)[:_MOST_COMPARED] if subject.is_read else ():
        if meant := key_meant_by(key):
            block = document.block(sections.EXTRA) if document else None
            errors: list[ParseError] = []
            is_fit = normalize(record | {meant: record[key]}, errors).get(meant) == record[key]
            is_fixable = is_fit and not document and not record.get(meant)
            yield Fault(
                place(document, block.at) if document and block else Place(),
                f"nothing reads the key {quote(key)}",
                f"the nearest known key is `{meant}`",
                {(key, 0): meant, (meant, 0): None} if is_fixable else None,
            )


def _in_front_matter(document: Document) -> Iterator[Fault]:
    front = document.front
    unknown = [key for key in front.values if key not in KEY_TYPES]
    positions = front.key_positions() if unknown else {}
    for key in unknown:
        nearest = most_alike(key.lower()[:100], KEY_TYPES, cutoff=0.3)
        hint = f"the keys are repository_url, revision, tags and {ROLLBACK_KEY}"
        yield Fault(
            place(document, positions.get(key, front.start)),
            f"nothing reads the key {quote(key)}",
            f"the nearest known key is `{nearest}`" if nearest else hint,
            may_be_meant=not most_alike(key.lower()[:100], KEY_TYPES, cutoff=0.8),
        )


@rule(
    "unknown-rule",
    ERROR,
    "An ignore comment that names no rule",
    "It turns nothing off. A name that is nearly a rule's is fixed.",
    "<!-- edit-spec: ignore unpined-revision -->\n",
    "<!-- edit-spec: ignore unpinned-revision -->\n",
    fixable=True,
)
def unknown_rule(subject: Subject) -> Iterator[Fault]:
    if (document := subject.document) is None:
        return
    for at, names in ignore_comments(document):
        start, hint = place(document, at), "`edit-spec rules` lists the rules that it can name"
        if not names:
            yield Fault(start, "this comment names no rule, so it turns nothing off", hint)
        for name in (name for name in names[:_MOST_COMPARED] if name not in RULES):
            number = start.line or 1
            edits: Edits | None = None
            nearest = most_alike(name.lower()[:100], RULES, cutoff=0.85)
            if nearest and (line := document.lines[number - 1]).count(name) == 1:
                edits = {("", number): line.replace(name, nearest)}
            message = f"this comment names {quote(name)}, which is no rule"
            yield Fault(start, message, f"write `{nearest}`" if nearest else hint, edits)

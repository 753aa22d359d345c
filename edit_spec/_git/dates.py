"""Read the dates that limit a walk through a history."""

import calendar
import datetime
import re

from .._errors import EditSpecError
from .._text.display import quote
from .clone import Clone

_ISO = re.compile(
    r"(?ai)(\d{4})(?:-(\d\d?)(?:-(\d\d?)(?:[T ](\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,]\d+)?)?)?"
    r" ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?)?)?"
)
_EXAMPLES = "give a date such as 2025, 2025-06, 2025-06-30, 2025-06-30T12:00 or '2 weeks ago'"


class DateError(EditSpecError):
    """A date that can't be read."""


def timestamp(clone: Clone, date: str, *, is_end: bool) -> int:
    """Return the first second of the period that a date names, or with `is_end` its last."""
    text = str(date).strip()
    if re.fullmatch(r"(?:19|20)[0-9]{6}", text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    try:
        if found := _ISO.fullmatch(text):
            return _iso_timestamp(found, is_end)
    except (ValueError, OverflowError) as error:
        raise DateError(f"{quote(text)} is not a date ({error}): {_EXAMPLES}") from None
    # git reads whatever it does not understand as the present moment.
    answers = clone.git("rev-parse", "--since=now", f"--since={text}", "--since=now")
    before, seconds, after = (int(line.rpartition("=")[2]) for line in answers.split())
    means_now = text.lower() in (("now", "today") if is_end else ("now",))
    if re.match(r"[0-9]{4}-", text) or (before <= seconds <= after and not means_now):
        raise DateError(f"{quote(text)} is not a date: {_EXAMPLES}")
    return seconds


def _iso_timestamp(found: re.Match[str], is_end: bool) -> int:
    *parts, offset = found.groups()
    given = [int(part) for part in parts if part is not None]
    year, month, day, hour, minute, second = given + [0, 1, 1, 0, 0, 0][len(given) :]
    zone = datetime.UTC
    if offset and offset[0] in "+-":
        digits = offset[1:].replace(":", "")
        shift = datetime.timedelta(hours=int(digits[:2]), minutes=int(digits[2:] or 0))
        zone = datetime.timezone(-shift if offset[0] == "-" else shift)
    start = datetime.datetime(year, month, day, hour, minute, second, tzinfo=zone)
    if not is_end:
        return int(start.timestamp())
    if len(given) > 2:
        return int(start.timestamp()) + (86_400, 3600, 60, 1)[len(given) - 3] - 1
    month = month if len(given) == 2 else 12
    last_day = start.replace(month=month, day=calendar.monthrange(year, month)[1])
    return int(last_day.timestamp()) + 86_400 - 1


def as_utc(seconds: int) -> str:
    """Return a timestamp as a date and a time in UTC."""
    epoch = datetime.datetime(1970, 1, 1)
    return f"{epoch + datetime.timedelta(seconds=min(max(seconds, 0), 2**37))} UTC"

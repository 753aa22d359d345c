"""The shapes of credentials: makers' tokens, private keys, and random values after a telling word.

Each search starts from a literal text and looks a bounded distance from it, so all are linear.
"""

import re
from collections.abc import Iterator

NAMED = "a password or key"
# Where it starts and stops, its kind, and whether it could be a name in code.
Found = tuple[int, int, str, bool]

# Each kind of token: a text that it always has, the rest of its prefix, and its random part.
# Looking for the text first is ten times as fast as one pattern for them all.
_TOKENS = [
    ("an AWS access key", "AKIA", "", r"[A-Z0-9]{16}\b"),
    ("an AWS access key", "ASIA", "", r"[A-Z0-9]{16}\b"),
    ("a GitHub token", "gh", "[pousr]_", r"[A-Za-z0-9]{36,}"),
    ("a GitHub token", "ghs_", "[0-9]{1,12}_", r"eyJ[\w.-]{36,}"),
    ("a GitHub token", "github_pat_", "", r"\w{50,}"),
    ("a GitLab token", "gl", "(?:pat|dt|rt|ptt)-", r"[\w-]{20,}"),
    ("a Google API key", "AIza", "", r"[\w-]{35,}"),
    ("a Google client secret", "GOCSPX-", "", r"[\w-]{28,}"),
    ("a Google access token", "ya29.", "", r"[\w.-]{50,}"),
    ("an OpenAI or Anthropic key", "sk-", "(?:proj|svcacct|admin|ant|or)-", r"[\w-]{32,}"),
    ("an OpenAI or Anthropic key", "sk-", "", r"[A-Za-z0-9]{32,}"),
    ("a Groq key", "gsk_", "", r"[A-Za-z0-9]{48,}"),
    ("a Perplexity key", "pplx-", "", r"[A-Za-z0-9]{40,}"),
    ("a Replicate token", "r8_", "", r"[A-Za-z0-9]{37,}"),
    ("an xAI key", "xai-", "", r"[A-Za-z0-9]{60,}"),
    ("a Hugging Face token", "hf_", "", r"[A-Za-z0-9]{34,}"),
    ("a Slack token", "xox", "[abeprs]-", r"[0-9][A-Za-z0-9-]{20,}"),
    ("a Slack token", "xapp-", "", r"[0-9][A-Za-z0-9-]{20,}"),
    ("a Slack webhook", "hooks.slack.com/services/", r"T\w{8,12}/B\w{8,12}/", r"\w{24,}"),
    ("a Stripe key", "sk_", "(?:live|test)_", r"[A-Za-z0-9]{24,}"),
    ("a Stripe key", "rk_", "(?:live|test)_", r"[A-Za-z0-9]{24,}"),
    ("a SendGrid key", "SG.", "", r"[\w-]{22}\.[\w-]{43,}"),
    ("a Docker token", "dckr_", "[po]at_", r"[\w-]{27,}"),
    ("a Linear key", "lin_api_", "", r"[A-Za-z0-9]{40,}"),
    ("a Vault token", "hvs.", "", r"[\w-]{24,}"),
    ("an npm token", "npm_", "", r"[A-Za-z0-9]{36,}"),
    ("a PyPI token", "pypi-Ag", "", r"[\w-]{48,}"),
]
_HALF_TYPED = r"[\w-]{12,}"
# The usual styles of a name, as in `hf_hub_download`.
_WORDS = (
    r"[a-z]++(?:[_.-][a-z0-9]*+)*+|[A-Z0-9]*+(?:_[A-Z0-9]*+)++"
    r"|(?:[A-Z]?[a-z]{3,}+[_.]?)++[A-Z]?[a-z0-9]{0,2}"
)

_PEM_MARKER = r"PRIVATE KEY(?: BLOCK)?-----"
# The body may be quoted, indented or part of a diff, so only its runs of Base64 are looked at.
_PEM_RUN = r"[A-Za-z0-9/][A-Za-z0-9+/]{31,}=*"
_PEM_REACH, _LONGEST_PEM = 200, 2**14

# Each telling word has one of these, and only the text just after one is searched.
_STEMS = ("key", "secret", "token", "pass", "pwd", "bearer", "auth", "credential")
_TELLING = (
    r"[a-z]*(?:key|secret|token|passw(?:or)?d?|passphrase)s?|pass|pwd|bearer|auth(?:orization)?"
    r"|credentials?"
)
_DIGEST = r"hash|sha|md|digest|(?:check)?sum|commit|rev(?:ision)?|id"
# After a telling word, one of these means that the name is only about a credential.
_ABOUT = rf"{_DIGEST}|ur[il]|(?:file)?name|path|file|type|pattern|re|fingerprint|address"
_OTHER_KEY = r"(?:cache|pub|public|primary|foreign|sort|idempotency|object|host|hot|mon|tur) ?keys?"
_REACH = 80  # From a telling word to its value.
_IN_VALUE = r"[\w+/!@#$%^*.~-]"
_VALUE_START = rf"(?a)(?<![\w+/])[\w+/]{_IN_VALUE}{{15}}"
# A password in quotes may have any character, so it must be the next thing after its name.
_QUOTED = (
    r"""\w{0,32}+["'`\]]{0,2}+[^"'`\n,;(]{0,64}?[:=]"""
    r"""[>\s(]{0,80}+[bru]?["'`]([^\s"'`]{16,4096}+)(?=["'`\r\n])"""
)
_URL_PASSWORD = r"://[^\s:/@\"']{0,100}:([^\s/@\"']{8,200})@"
_PLACEHOLDER = (
    r"xxxx|XXXX|\*\*\*|\.\.\.|…|\$\{|\{\{|^\$[A-Z_]+$|^[<{%].*[>}%s]$|^https?:|^sha[0-9]+-"
    r"|(?i:example|your[_-]|placeholder|change[_-]?me|redacted)"
)
# Short words with separators, words in camel case, a list of options, and an escaped URL.
_NAME = (
    r"(?i:[a-z][a-z0-9]{0,7}+(?:[_./-][a-z0-9]{1,7}+){2,})|[a-z]*+(?:[A-Z][a-z]++)++"
    r"|[a-z0-9]++(?:,[a-z0-9=_]++){2,}|[a-z]++%3A%2F%2F.*"
)
# With the character before them: a pinned commit, and the rest of a path.
_REFERENCE = r"@[0-9a-f]{40}|[.-]/[a-z].*"
_FEWEST_DISTINCT = 4
# Names are made of words. In random text, a word or a number is about two characters long.
_PIECES = r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+"
_FEWEST_PIECES, _LONGEST_MEAN_PIECE = 5, 3.5


def find(text: str, is_typed: bool) -> list[Found]:
    return [*_tokens(text, is_typed), *_pem_bodies(text), *_named(text), *_in_urls(text)]


def _tokens(text: str, is_typed: bool) -> Iterator[Found]:
    for kind, prefix, more, rest in _TOKENS:
        if prefix not in text:
            continue
        pattern = f"{re.escape(prefix)}{more}(?:({rest}){f'|({_HALF_TYPED})' * is_typed})"
        for found in re.finditer(pattern, text, re.ASCII):
            # In JSON or a string, a token may follow an escape such as `\n`.
            before, body = text[max(found.start() - 2, 0) : found.start()], found[1] or found[2]
            is_in_word = re.search(r"(?<!\\)[A-Za-z0-9]\Z", before)
            is_name = (not found[1] or prefix.endswith(".")) and re.fullmatch(_WORDS, body)
            if not (is_in_word or is_name or _is_placeholder(body)):
                yield *found.span(), kind, False


def _pem_bodies(text: str) -> Iterator[Found]:
    """Find the body after each opening marker and before each closing one. One may be cut off."""
    edges = [marker.span() for marker in re.finditer(_PEM_MARKER, text)]
    for start, stop in edges:
        is_opening = "BEGIN" in text[max(start - 20, 0) : start]
        if is_opening:
            end = text.find("-----", stop, stop + _LONGEST_PEM)
            first, last = stop, end if end >= 0 else stop + _LONGEST_PEM
        else:
            last = max(text.rfind("-----", max(start - 30, 0), start), 0)
            top = max(last - _LONGEST_PEM, 0)
            first = max(text.rfind("-----", top, last), top)
        found = re.compile(_PEM_RUN).finditer(text, first, last)
        runs = [run for run in found if not re.fullmatch(_WORDS, run[0])]
        gap = runs and (runs[0].start() - first if is_opening else last - runs[-1].end())
        if runs and int(gap or 0) < _PEM_REACH and not _is_placeholder(runs[0][0]):
            is_closed = text.startswith("-----", last)
            yield runs[0].start(), last if is_closed else runs[-1].end(), "a private key", False


def _named(text: str) -> Iterator[Found]:
    """Find the random values that follow a telling word, whatever lies between."""
    code = _Code(text)
    for start, stop in sorted(set(_values_near_stems(text))):
        if re.fullmatch(_REFERENCE, text[start - 1 : stop]):
            continue
        if _looks_random(text[start:stop]) and _has_telling_name(_lead_of(text, start)):
            yield start, stop, NAMED, code.may_be_name(start, stop)


def _values_near_stems(text: str) -> Iterator[tuple[int, int]]:
    # This is the one letter whose lower case is longer, which would shift the positions.
    lower = text.replace("İ", "I").lower()
    ends = sorted(
        found.end() for stem in _STEMS if stem in lower for found in re.finditer(stem, lower)
    )
    if not ends:
        return
    search, match_quoted = re.compile(_VALUE_START).search, re.compile(_QUOTED).match
    match_rest = re.compile(rf"(?a){_IN_VALUE}*=*").match
    at = 0
    for end in ends:
        if quoted := match_quoted(text, end):
            yield quoted.span(1)
        limit = end + _REACH + 16
        if (line_end := text.find("\n", end, limit)) >= 0 and text[line_end - 1] not in "=(":
            limit = line_end
        while found := search(text, max(at, end), limit):
            at = rest.end() if (rest := match_rest(text, found.end())) else found.end()
            yield found.start(), at - (text[at - 1] == ".")


def _lead_of(text: str, start: int) -> str:
    """Return the text before a value: its line, and the one above if that is left open."""
    *above, line = text[max(start - 2 * _REACH, 0) : start].split("\n")
    previous = next((each.rstrip() for each in reversed(above) if each.strip()), "")
    is_first = re.fullmatch(r"""[-+]?\s*[bru]?["'`]?""", line)
    return f"{previous} {line}" if is_first and previous.endswith(("=", "(", ":", "=>")) else line


def _has_telling_name(lead: str) -> bool:
    names = [
        [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
        for name in re.findall(r"[A-Za-z][\w.-]*", lead)
    ]
    if not names or re.fullmatch(_DIGEST, names[-1][-1]):  # The value has a nearer name.
        return False
    return any(
        re.fullmatch(_TELLING, word)
        and not re.search(rf"\b{_OTHER_KEY}\Z", " ".join(words[: index + 1]))
        and not any(re.fullmatch(_ABOUT, later) for later in words[index + 1 :])
        for words in names
        for index, word in enumerate(words)
    )


class _Code:
    """Tells roughly, for any language, whether values are outside its strings and comments.

    They must be given in order. The text may be a part of a file, so when unsure it says no.
    """

    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0
        self._before: dict[str, int] = dict.fromkeys(('"""', "'''", "`", "/*", "*/"), 0)
        self._totals: dict[str, int] = {}

    def may_be_name(self, start: int, stop: int) -> bool:
        text, before = self._text, self._before
        self._totals = self._totals or {mark: text.count(mark) for mark in before}
        for mark in before:
            before[mark] += text.count(mark, self._at, start)
        self._at = start
        line = text[max(start - 1000, 0) : start].rpartition("\n")[2]
        is_inside = before["/*"] > before["*/"] or any(
            before[mark] % 2 or self._totals[mark] % 2 for mark in list(before)[:3]
        )
        unquoted = re.sub(r"""[&<]'\w+|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""", "", line)
        # A line such as `TOKEN=value` is a shell's, even in the here-document of another language.
        is_text = re.search(
            r"""["'#]|//|--|^[-+]?\s*(?:[*;%]|(?:export )?[A-Z_0-9]+=$)""", unquoted
        )
        is_name = re.fullmatch(r"[A-Za-z_][\w.!]*", text[start:stop])
        return bool(is_name) and not (is_inside or is_text)


def _in_urls(text: str) -> Iterator[Found]:
    for found in re.finditer(_URL_PASSWORD, text):
        if _looks_random(found[1]):
            yield *found.span(1), "a password in a URL", False


def _is_placeholder(value: str) -> bool:
    return len(set(value)) < _FEWEST_DISTINCT or re.search(_PLACEHOLDER, value) is not None


def _looks_random(value: str) -> bool:
    if not re.search(r"[0-9]|[a-z][A-Z]", value) or not re.search("[A-Za-z]", value):
        return False
    pieces = re.findall(_PIECES, value)
    is_choppy = _FEWEST_PIECES <= len(pieces) >= len("".join(pieces)) / _LONGEST_MEAN_PIECE
    is_hex = re.fullmatch(r"(?i)[0-9a-f]{32,}", value)
    return bool(
        (is_choppy or is_hex) and not re.fullmatch(_NAME, value) and not _is_placeholder(value)
    )

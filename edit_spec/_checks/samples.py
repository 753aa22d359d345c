"""Building blocks for the wrong and right examples that each rule shows."""


def front(*lines: str) -> str:
    return "\n".join(["+++", *lines, "+++\n"])


def section(heading: str, *blocks: str, info: str = "diff") -> str:
    return f"## {heading}\n" + "".join(f"\n```{info}\n{block}```\n" for block in blocks)


def diff(*lines: str, path: str = "cart.py") -> str:
    return "\n".join([f"--- a/{path}", f"+++ b/{path}", *lines, ""])


def expected(*lines: str) -> str:
    return section("Expected Patch", diff(*lines))


def uncommitted(header: str) -> str:
    return section("Uncommitted Diff", diff(header, "-tax = 0", "+tax = 1", " total = 0"))


def cursor(*lines: str, path: str = "cart.py") -> str:
    return section("Cursor Position", "\n".join([*lines, ""]), info=path)


def record(tags: str) -> str:
    return (
        f'{{"tags": {tags}, "repository_url": "https://github.com/acme/shop",\n'
        f' "revision": "{HASH}",\n'
        ' "cursor_path": "cart.py", "cursor_position": "pri<|user_cursor|>",\n'
        ' "edit_history": "", "expected_patches": [""]}\n'
    )


HASH = "0123456789abcdef0123456789abcdef01234567"
URL = 'repository_url = "https://github.com/acme/shop"'
REVISION = f'revision = "{HASH}"'
FRONT = front(URL, REVISION)
PRINT = diff("-pri", "+print()")
OTHER = diff("-pri", "+price = 0")
TAX = diff("-tax = 0", "+tax = 1", " total = 0")
EXPECTED = section("Expected Patch", PRINT)
CURSOR = cursor("pri<|user_cursor|>")
EXCERPT = cursor("tax = 0", "total = 0", "pri<|user_cursor|>")

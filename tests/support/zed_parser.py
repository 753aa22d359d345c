"""The headings and blocks that Zed's Markdown parser, pulldown-cmark, finds in a body."""

import pytest


def zed_outline(body):
    """`(level, text)` for a heading, `(info, text)` for a block, `(None, text)` if indented."""
    pyromark = pytest.importorskip("pyromark")
    found, text, info = [], "", None
    for event in pyromark.events(body):
        kind, value = next(iter(event.items())) if isinstance(event, dict) else (event, None)
        if kind == "Text":
            text += value
        elif kind == "Start":
            text = ""
            if "CodeBlock" in value:
                block = value["CodeBlock"]
                info = None if block == "Indented" else block["Fenced"]
        elif kind == "End" and value == "CodeBlock":
            found.append((info, text))
        elif kind == "End" and "Heading" in value:
            found.append((int(value["Heading"][1]), text))
    return found

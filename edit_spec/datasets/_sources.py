"""Which files are source code that a person wrote."""

import re

from .._text.languages import is_program

_MADE_PATH = re.compile(
    r"(?i)(?:^|/)(?:vendor(?:ed)?|_vendor|third[-_]?party|node_modules|bower_components|godeps"
    r"|site-packages|\.?venv|\.yarn|dist|build|target|out|generated|__generated__)/"
    r"|(?:[.-]min|\.bundle|\.generated|\.g|\.pb|_pb2|_pb2_grpc)\.\w+$"
)
_GENERATED = re.compile(
    r"(?im)^\W+.*?(?:@generated|do not (?:edit|modify)|auto(?:matically)?[- ]?generated"
    r"|(?:code|file|is|was) generated (?:by|from|with))|^\W+generated (?:by|from|with)"
)
_HEADER_SIZE = 1000
_MINIFIED_LINE = 1000


def is_source_path(path: str) -> bool:
    return is_program(path) and not _MADE_PATH.search(path)


def is_source_text(text: str) -> bool:
    if _GENERATED.search(text[:_HEADER_SIZE]):
        return False
    return max(map(len, text.split("\n"))) <= _MINIFIED_LINE

"""Tell whether a file is source code that a person wrote."""

import re

from .._text.languages import is_program

_MADE_PATH = re.compile(
    r"(?i)(?:^|/)(?:vendor(?:ed)?|_vendor|third[-_]?party|node_modules|bower_components|godeps"
    r"|site-packages|\.?venv|\.yarn|generated|__generated__)/"
    r"|(?:[.-]min|\.bundle|\.generated|\.g|\.pb|_pb2|_pb2_grpc)\.\w+$"
)
# Below `src`, a folder with one of these names is a package like any other.
_BUILD_FOLDER = re.compile(r"(?i)(?:(?!src/)[^/]+/)*(?:dist|build|target|out)/")
_GENERATED = re.compile(
    r"(?im)^\W+.*?(?:@generated|do not (?:edit|modify)|auto(?:matically)?[- ]?generated"
    r"|(?:code|file|is|was) generated (?:by|from|with))|^\W+generated (?:by|from|with)"
)
_HEADER_SIZE = 1000
_MINIFIED_LINE = 1000


def is_source_path(path: str) -> bool:
    return is_program(path) and not (_MADE_PATH.search(path) or _BUILD_FOLDER.match(path))


def is_source_text(text: str) -> bool:
    header = text[:_HEADER_SIZE]
    if re.search("generated|do not", header.lower()) and _GENERATED.search(header):
        return False
    # Jumping from one line end to the last one within reach is much faster than splitting.
    start = 0
    while len(text) - start > _MINIFIED_LINE:
        if not (start := text.rfind("\n", start, start + _MINIFIED_LINE + 1) + 1):
            return False
    return True

"""Tell a file's language from its suffix."""

import posixpath

_PROGRAMMING = {
    "bash": "sh bash zsh",
    "c": "c",
    "clojure": "clj cljs cljc",
    "cpp": "cc cpp cxx c++ h hh hpp hxx cu",  # Zed takes a header for C++ too.
    "csharp": "cs",
    "dart": "dart",
    "elixir": "ex exs",
    "erlang": "erl hrl",
    "fsharp": "fs",
    "go": "go",
    "groovy": "groovy gradle",
    "haskell": "hs",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "julia": "jl",
    "kotlin": "kt kts",
    "lua": "lua",
    "nim": "nim",
    "objective-c": "m mm",
    "ocaml": "ml mli",
    "perl": "pl pm",
    "php": "php",
    "powershell": "ps1",
    "python": "py pyi pyx",
    "r": "r",
    "razor": "cshtml",
    "ruby": "rb",
    "rust": "rs",
    "scala": "scala",
    "sql": "sql",
    "svelte": "svelte",
    "swift": "swift",
    "terraform": "tf",
    "tsx": "tsx",
    "typescript": "ts mts cts",
    "vue": "vue",
    "zig": "zig",
}
_OTHERS = {
    "css": "css",
    "html": "html htm",
    "json": "json jsonc",
    "markdown": "md markdown",
    "toml": "toml",
    "xml": "xml",
    "yaml": "yaml yml",
}
LANGUAGES = sorted(_PROGRAMMING | _OTHERS)
_BY_SUFFIX = {
    f".{suffix}": language
    for language, suffixes in (_PROGRAMMING | _OTHERS).items()
    for suffix in suffixes.split()
}


def language_of(path: str) -> str:
    return _BY_SUFFIX.get(posixpath.splitext(path)[1].lower(), "other")


def is_program(path: str) -> bool:
    return language_of(path) in _PROGRAMMING

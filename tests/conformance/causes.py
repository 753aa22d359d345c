"""What the message of each vector that is an error must say."""

_NEAR_MISS = "not a section heading"
CAUSES = {
    "empty-file": "Missing cursor position",
    "no-cursor-section": "Missing cursor position",
    "no-cursor-path": "has no path",
    "h5": "level 5 heading",
    "indented-code": "indented code block",
    "bad-toml": "not TOML",
    "tags-not-a-list": "`tags` must be a list",
    "front-matter-unclosed": "front matter is not closed",
    "yaml-fences": "outside the front matter",
    "second-cursor-block": "takes one block",
    **dict.fromkeys(["plural", "colon", "typo", "h3-for-h2", "no-space"], _NEAR_MISS),
    "unclosed-block": "runs on over `## Cursor Position`",
    "unclosed-cursor-block": "runs on over `## Expected Patch`",
    "closed-by-a-context-line": "context line closes the block",
    "block-in-list": "inside a list",
    "bad-recent-offset": "`ten`",
    "no-marker": r"missing \[CURSOR_POSITION",
    **dict.fromkeys(["no-arrow", "legacy-no-arrow"], r"must contain '\^' or '<'"),
    "no-line-above": "no line above",
    "inside-a-character": "inside a character",
    **dict.fromkeys(["past-the-text", "negative"], "outside the text"),
    "on-context": "not in an added line",
    "stray-line-mid-hunk": r"no ` `, `-` or `\+` in front",
    **dict.fromkeys(
        ["only-inside-a-line", "space-line-is-still-context"], "nearest place is line 1"
    ),
    "no-match": "nothing in it is like",
    "several-matches": "lines 1, 2",
    "search-and-replace-block": "not a unified diff",
    "half-a-file-header": "half a file header",
    "marker-typed-into-a-comparison": "typed into a line of code",
    "marker-typed-into-a-tag": "typed into a line of code",
}

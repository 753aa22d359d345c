"""The table of commands, grouped by job, with the words that `--help` shows for each."""

from typing import NamedTuple


class Command(NamedTuple):
    module: str
    summary: str
    example: str  # Its arguments.


_SERVER = "--url http://127.0.0.1:8080/v1 --model zeta"
GROUPS = {
    "write and check examples": {
        "new": Command(
            "new",
            "write an example from a clone's staged and unstaged changes",
            "src/cart.py:12:8 -o evals/finish-a-call.md",
        ),
        "check": Command(
            "check", "find the mistakes that Zed would silently accept", "evals --fix"
        ),
        "rules": Command("rules", "list the rules of check, or explain one", "stray-diff-line"),
        "show": Command("show", "show examples as they are read", "evals/finish-a-call.md"),
        "rebase": Command("rebase", "move examples to another revision", "evals --to main"),
        "review": Command(
            "review",
            "add the right answers that models found to your examples",
            "evals --run run.jsonl",
        ),
        "convert": Command(
            "convert",
            "convert between Markdown, JSON, JSON Lines and Parquet",
            "evals -o evals.jsonl",
        ),
        "read": Command("convert", "another name for convert", "evals -o evals.jsonl"),
    },
    "make datasets": {
        "from-commits": Command(
            "from_commits", "make examples from a clone's history", "-o evals.jsonl"
        ),
        "record": Command(
            "record", "record your editing, as a language server that your editor starts", ""
        ),
        "from-recording": Command(
            "from_recording",
            "make examples from a recording of real editing",
            "-o mine.jsonl",
        ),
        "split": Command(
            "split",
            "divide examples among files, keeping related ones together",
            "all.jsonl train.jsonl=90% test.jsonl=rest",
        ),
        "distill": Command(
            "steps", "make a run's predictions the expected patches", "run.jsonl -o train.jsonl"
        ),
        "schema": Command("schema", "print the record's JSON Schema", "> schema.json"),
    },
    "choose a model": {
        "bench": Command(
            "bench",
            "run each model of a file on the examples, and rank them",
            "models.toml evals.jsonl -o runs",
        ),
        "eval": Command(
            "eval", "score one model, and print a report", f"evals {_SERVER} -o run.jsonl"
        ),
        "compare": Command(
            "compare", "rank stored runs", "zeta.jsonl qwen.jsonl --html report.html"
        ),
        "providers": Command("providers", "list the prompt formats, or show one", "zeta2.1"),
    },
    "run one step of eval": {
        "load-project": Command(
            "steps",
            "add the text around the cursor that a prompt is made from",
            "evals -o loaded.jsonl",
        ),
        "context": Command(
            "context",
            "add syntax ranges and related files, as the editor would",
            "evals --language-server go=gopls -o loaded.jsonl",
        ),
        "format-prompt": Command("steps", "add the prompt", "evals/finish-a-call.md --raw"),
        "predict": Command("steps", "add a model's predictions", f"evals {_SERVER} -o run.jsonl"),
        "parse-output": Command("steps", "read each stored output again", "run.jsonl --in-place"),
        "score": Command("steps", "add the scores of the predictions", "run.jsonl --in-place"),
    },
}
COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()}


def overview() -> str:
    """Return the list of commands that ends `edit-spec --help`."""
    parts = []
    for job, commands in GROUPS.items():
        lines = (f"  {name:16}{command.summary}\n" for name, command in commands.items())
        parts.append(f"{job}:\n{''.join(lines)}\n")
    return "".join(parts) + "Run `edit-spec COMMAND --help` for its options and an example."

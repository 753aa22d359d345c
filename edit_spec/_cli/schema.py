"""The `schema` command: print the record's JSON Schema."""

import argparse
import json

from .._formats.schema import json_schema


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add nothing, since the command has no arguments."""


def run(options: argparse.Namespace) -> int:
    print(json.dumps(json_schema(), indent=2))
    return 0

"""Read and write Parquet, a few rows at a time.

pyarrow belongs to the extra `data`, so it is imported only when it is used.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from typing import IO, TYPE_CHECKING, Any

from .._errors import EditSpecError, ParseError, require_extra
from .._formats import json_text
from .._formats.layouts import read_json
from .._formats.record import (
    ALWAYS,
    FIELDS,
    KEYS,
    NEEDED,
    OFFSET_LIMIT,
    RECENT_FILE_KEYS,
    Record,
    is_absent,
)
from .._formats.rows import JSON_COLUMNS, from_row, to_row
from .._formats.schema import Schema, json_schema
from .._text.display import quote
from .entries import BrokenEntry, Entry

if TYPE_CHECKING:
    import pyarrow

MAGIC = b"PAR1"
_GROUP_SIZE = 8 * 2**20
_ROWS_READ_AT_ONCE = 128
# pandas and Dask store their index as a column, which is not in their JSON.
_INDEX_COLUMN = r"__index_level_\d+__|__null_dask_index__"


def require_pyarrow() -> None:
    require_extra("data", "Parquet", "pyarrow")


def arrow_schema() -> "pyarrow.Schema":
    require_pyarrow()
    import pyarrow as pa

    def arrow_type(schema: Schema) -> pa.DataType:
        if schema["type"] == "array":
            return pa.list_(arrow_type(schema["items"]))
        if schema["type"] == "object":
            return pa.struct(
                {key: arrow_type(inner) for key, inner in schema["properties"].items()}
            )
        return {"boolean": pa.bool_(), "integer": pa.uint64()}.get(str(schema["type"]), pa.string())

    always = [key for key, (_, rule) in FIELDS.items() if rule in (NEEDED, ALWAYS)]
    telemetry_column, extra_column = JSON_COLUMNS
    fields = [
        pa.field(telemetry_column, pa.string())
        if key == "telemetry"
        else pa.field(key, arrow_type(schema), nullable=key not in always)
        for key, schema in json_schema()["properties"].items()
    ]
    return pa.schema([*fields, pa.field(extra_column, pa.string())])


def encode_for_parquet(record: Record) -> bytes:
    for key in RECENT_FILE_KEYS:
        for index, item in enumerate(record.get(key, ())):
            if item.get("cursor_position", 0) >= OFFSET_LIMIT:
                raise EditSpecError(f"{key}[{index}].cursor_position is 2^64 or more")
    return json_text.dump(record)


def batches(encoded: Iterable[bytes]) -> Iterator["pyarrow.RecordBatch"]:
    """Group records, given as JSON, into Arrow batches."""
    schema = arrow_schema()
    import pyarrow as pa

    rows: list[Record] = []
    size = 0
    for data in encoded:
        rows.append(to_row(read_json(data.decode())))
        size += len(data) + 1000  # A row's own objects weigh about that.
        if size >= _GROUP_SIZE:
            yield pa.RecordBatch.from_pylist(rows, schema)
            rows, size = [], 0
    if rows:
        yield pa.RecordBatch.from_pylist(rows, schema)


def write_parquet(encoded: Iterable[bytes], stream: IO[bytes]) -> None:
    schema = arrow_schema()
    import pyarrow.parquet

    # Statistics of long texts would grow the footer, which stays in memory, and help no query.
    indexed = ["name", "repository_url", "cursor_path"]
    with pyarrow.parquet.ParquetWriter(
        stream, schema, compression="zstd", write_statistics=indexed
    ) as writer:
        for batch in batches(encoded):
            writer.write_batch(batch)


def may_contain_examples(stream: IO[bytes]) -> bool:
    """Return whether the footer names an example's columns.

    This needs no pyarrow, so unrelated Parquet files in a folder can be skipped without it.
    """
    size = stream.seek(0, os.SEEK_END)
    stream.seek(max(size - 8, 0))
    tail = stream.read()
    if not tail.endswith(MAGIC):
        return True  # It is damaged, and passing over it could lose examples.
    stream.seek(max(size - 8 - int.from_bytes(tail[:4], "little"), 0))
    footer = stream.read(2**20)
    has_answer = b"output" in footer or b"ground_truth" in footer
    return b"cursor_position" in footer or (
        b"events" in footer and b"input" in footer and has_answer
    )


def split_parquet(path: str, stream: IO[bytes]) -> Iterator[Entry]:
    """Yield each row as a JSON entry, with its row number as the line."""
    require_pyarrow()
    import pyarrow.parquet

    index = 0
    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=2**18, pre_buffer=False)
        columns = [
            name for name in file.schema_arrow.names if not re.fullmatch(_INDEX_COLUMN, name)
        ]
        for group in range(file.num_row_groups):
            for batch in file.iter_batches(_ROWS_READ_AT_ONCE, [group], columns, use_threads=False):
                for row in zip(*map(_values, columns, batch.columns), strict=True):
                    yield _entry(path, index, dict(zip(columns, row, strict=True)))
                    index += 1
    except ParseError as error:
        yield BrokenEntry(path, index + 1, error)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = str(error).partition("\n")[0][:200]
        yield BrokenEntry(
            path, index + 1, ParseError(f"this is not Parquet, or is cut short or damaged: {cause}")
        )


def refuse_other_columns(path: str, stream: IO[bytes]) -> None:
    """Raise if writing the file anew, with our columns, would move or drop one that it has."""
    ours = arrow_schema().names
    import pyarrow.parquet

    try:
        names = pyarrow.parquet.read_schema(stream).names
    except (pyarrow.ArrowException, OSError):  # Reading it will tell of that.
        return
    if others := [name for name in names if name not in ours]:
        message = f"rewriting would lose the column {quote(others[0])}: convert to another file"
        raise EditSpecError(message, path=path)


def _values(name: str, column: "pyarrow.Array") -> list[Any]:
    import pyarrow

    try:
        _refuse_silent_changes(column)
        return list(column.to_pylist(maps_as_pydicts="strict"))
    except (pyarrow.ArrowException, ValueError, TypeError, KeyError, OverflowError) as error:
        raise _column_error(name, error) from None


def _refuse_silent_changes(array: "pyarrow.Array") -> None:
    """Raise for values that pyarrow or JSON would silently change."""
    import pyarrow as pa

    kind = array.type
    if pa.types.is_map(kind):
        if not (pa.types.is_string(kind.key_type) or pa.types.is_large_string(kind.key_type)):
            raise TypeError(f"a map has keys of the type {kind.key_type}")
        _refuse_silent_changes(array.items)
    elif pa.types.is_struct(kind):
        for field in array.flatten():
            _refuse_silent_changes(field)
    elif pa.types.is_nested(kind):
        _refuse_silent_changes(array.flatten())
    elif pa.types.is_time64(kind):
        array.cast(pa.time64("us"))  # It raises if there are nanoseconds to lose.


def _column_error(name: str, cause: Exception) -> ParseError:
    reason = str(cause).partition("\n")[0][:200]
    return ParseError(f"the column {quote(name)} can't be kept exactly as JSON: {reason}")


def _entry(path: str, index: int, row: Record) -> Entry:
    try:
        record = {k: v for k, v in from_row(row).items() if not (k in KEYS and is_absent(v))}
        text = "{" + ",".join(_member(*pair) for pair in record.items()) + "}"
    except ParseError as error:
        return BrokenEntry(path, index + 1, error)
    return Entry(path, index + 1, index, text.encode(errors="backslashreplace"))


def _member(name: str, value: Any) -> str:
    try:
        return f"{_ENCODER.encode(name)}:{_ENCODER.encode(value)}"
    except (TypeError, UnicodeDecodeError, RecursionError) as error:
        raise _column_error(name, error) from None


def _as_json(value: Any) -> object:
    """Convert a value that JSON lacks. Other tools often store a string as a time, for one."""
    if hasattr(value, "as_tuple"):  # A Decimal.
        if value.as_tuple().exponent != 0:
            raise TypeError(f"{value} is a decimal, which a float would round")
        return int(value)
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode()
    if hasattr(value, "__float__"):
        return float(value)
    raise TypeError(f"a value is a {type(value).__name__}")


_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_as_json)

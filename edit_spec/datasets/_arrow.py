"""Examples as an Arrow table."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from .._files.parquet import arrow_schema, batches, encode_for_parquet
from .._files.write import encode_specs
from .._spec import ExampleSpec

if TYPE_CHECKING:
    import pyarrow


def to_arrow(specs: Iterable[ExampleSpec]) -> "pyarrow.Table":
    """A table with the schema of our Parquet files. `ExampleSpec.from_dict` takes its rows."""
    schema = arrow_schema()
    import pyarrow

    encoded = (data for _, data in encode_specs(specs, encode_for_parquet, None))
    return pyarrow.Table.from_batches(batches(encoded), schema)

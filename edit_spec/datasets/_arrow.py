"""Examples as an Arrow table."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from .._files.parquet import arrow_schema, batches, encode_for_parquet
from .._files.write import encode_specs
from .._spec import ExampleSpec

if TYPE_CHECKING:
    import pyarrow


def to_arrow(specs: Iterable[ExampleSpec]) -> "pyarrow.Table":
    """Return the examples as a `pyarrow.Table` with the columns of our Parquet files.

    `ExampleSpec.from_dict` reads its rows. This needs the extra `data`. Raise `EditSpecError` if an
    example has a value that can't be stored.
    """
    schema = arrow_schema()
    import pyarrow

    encoded = encode_specs(specs, encode_for_parquet, None)
    return pyarrow.Table.from_batches(batches(encoded), schema)

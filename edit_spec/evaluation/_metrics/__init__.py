"""A pure module for each metric, the `table` of them all, and the scorer that applies it."""

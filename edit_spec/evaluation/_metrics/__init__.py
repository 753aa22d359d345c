"""The metrics: a pure module for each, a `table` of them all, and the scorer that uses it."""

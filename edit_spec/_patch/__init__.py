"""The one reader, applier and writer of diffs."""

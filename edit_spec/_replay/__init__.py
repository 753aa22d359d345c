"""Which file a path means, and what an example's diffs make of the files."""

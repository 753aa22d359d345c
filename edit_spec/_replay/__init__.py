"""Replay an example: find the files that its paths mean, and apply its diffs to them."""

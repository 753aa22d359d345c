"""Offsets, lines, tokens, the cursor in an excerpt, and text made fit to print."""

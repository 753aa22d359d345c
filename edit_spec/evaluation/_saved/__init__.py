"""Answers that were saved, in a log or in records."""

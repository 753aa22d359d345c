"""Predictions that need no model."""

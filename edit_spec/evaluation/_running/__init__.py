"""A run: its plan, the steps of each example, and asking a model."""

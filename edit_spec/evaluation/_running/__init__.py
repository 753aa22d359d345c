"""The plan of a run, and the steps that each example goes through."""

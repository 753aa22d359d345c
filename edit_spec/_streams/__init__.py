"""The inputs, the filters and the output that the jobs on records share."""

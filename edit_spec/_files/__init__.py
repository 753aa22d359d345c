"""Find, stream and atomically write files of examples."""

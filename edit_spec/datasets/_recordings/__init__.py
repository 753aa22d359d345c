"""Examples from recordings of real editing. Each editor's reader gives the same kind of steps."""

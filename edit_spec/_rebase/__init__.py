"""Move an example to another revision of its repository."""

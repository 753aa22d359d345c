"""Read, apply and write diffs."""

"""Read clones through git. Only `fetch` uses the network, and nothing changes a user's clone."""

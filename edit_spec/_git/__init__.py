"""Read clones through git. Nothing here changes a clone or uses the network."""

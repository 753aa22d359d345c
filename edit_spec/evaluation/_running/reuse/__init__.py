"""Keep every answer in one store, and reuse it only while the server has the same weights."""

"""Put requests to a model, and read its replies."""

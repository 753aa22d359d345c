"""The validator: rules over located fields, so that Markdown and JSON share them."""

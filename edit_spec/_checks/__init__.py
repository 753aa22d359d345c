"""The validator. Its rules work on fields with positions, so Markdown and JSON share them."""

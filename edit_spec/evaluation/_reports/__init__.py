"""From scored records to a summary, a comparison and a page."""

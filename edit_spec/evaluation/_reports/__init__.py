"""Turn scored records into summaries, comparisons, rankings and the HTML page."""

"""Work with plain text: offsets, lines, tokens, cursors, and safe printing."""

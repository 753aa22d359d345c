"""Read and write Markdown. Only `blocks` and the modules that import it need mistune."""

"""The Markdown codec. Only `blocks` and what imports it need mistune."""

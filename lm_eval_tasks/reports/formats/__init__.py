"""A report for the terminal, and as Markdown, a page, JSON or CSV."""

"""Compare runs, and write the comparison as text, Markdown, CSV, JSON or a page."""

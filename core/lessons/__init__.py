"""This package holds guided lessons: Markdown files whose numbers come from results."""

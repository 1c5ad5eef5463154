"""Guided lessons: Markdown files whose numbers come from results."""

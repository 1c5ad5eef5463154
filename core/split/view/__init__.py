"""This package holds what both split-learning studies show of a result."""

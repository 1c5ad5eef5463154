"""This package shows a `cut` result."""

"""This package shows a `noise` result."""

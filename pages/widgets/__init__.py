"""This package holds what the pages share."""

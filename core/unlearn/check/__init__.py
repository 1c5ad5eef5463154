"""This package checks whether a user's own model forgot, from what it answers before and after."""

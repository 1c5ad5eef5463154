"""This package holds split learning: the studies `cut` and `noise`, which share one engine."""

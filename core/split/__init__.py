"""Split learning: the studies `cut` and `noise`."""

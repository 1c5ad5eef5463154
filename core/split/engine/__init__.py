"""This package holds the engine of split learning. It is imported only to compute."""

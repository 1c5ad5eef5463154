"""This package holds what `cut` and `noise` share of a language model, apart from its engine and its view."""

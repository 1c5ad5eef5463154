"""This package holds what the engines of all studies compute with. Like them, it imports torch."""

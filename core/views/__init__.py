"""This package holds what all studies draw with: words, charts, HTML, and the scene that describes a result."""

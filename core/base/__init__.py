"""This package holds what everything else rests on: specs, parts, numbers, statistics, errors, files and paths."""

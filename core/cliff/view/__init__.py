"""This package shows a `cliff` result: its scene, sentences, charts, tables, claims and terms."""

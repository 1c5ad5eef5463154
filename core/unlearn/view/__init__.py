"""This package shows an `unlearn` result: its scenes, verdicts, sentences, pictures, charts and tables."""

"""This package holds the study `cliff`: what can be read back from the embeddings of a table's rows."""

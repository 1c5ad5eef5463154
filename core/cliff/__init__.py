"""The study `cliff`: attributes recovered from tabular foundation-model embeddings."""

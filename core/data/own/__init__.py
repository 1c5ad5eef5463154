"""This package holds a user's own tables, embeddings and images. No message here quotes a cell."""

"""This package runs specs, and keeps what they produce."""

"""This package holds the study `unlearn`: whether a federated model forgets those who withdraw."""

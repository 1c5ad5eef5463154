"""The study `unlearn`: whether a federated model forgets."""

"""This package holds the models, attacks and defences of the embedding audit. They are imported only to compute."""

"""This package holds the study `cut`: what each cut of a network gives away."""

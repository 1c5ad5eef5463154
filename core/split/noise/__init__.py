"""This package holds the study `noise`: what each defence at one cut buys and costs."""

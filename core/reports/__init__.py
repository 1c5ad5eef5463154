"""This package holds documents about the results of any study: the report, a comparison, and the command that repeats a
run.
"""

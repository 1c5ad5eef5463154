"""Timings beside their baselines. Run each with `python -m benchmarks.NAME`."""

"""This package times Leaklab beside its baselines. Run each benchmark with `python -m benchmarks.NAME`."""

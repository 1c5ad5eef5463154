"""The training script of our small checkpoints. It needs nothing else of Leaklab."""

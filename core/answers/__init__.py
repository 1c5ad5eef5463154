"""What a result says, in words: the answer beside each slider, and the verdict on each published claim."""

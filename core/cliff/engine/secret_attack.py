"""This module tells whose notes hold a phrase, or who has a value of a secret column. Either is a yes or a no."""

import numpy as np

from . import features
from .linear import filled, ridge
from .note_encoder import Chunks

MOST_IN_KERNEL = 3000  # examples


def probes(examples: np.ndarray, held: np.ndarray, targets: Chunks, thorough: bool) -> dict[str, np.ndarray]:
    """Return by attack each person's scores (people, secrets). `held` (examples, secrets) is NaN for a blank.

    Each example is the mean of a person's vectors. Where a person has several, the one that tells most is tried too.
    """
    outputs, means = filled(held), targets.means
    read = ridge(examples, outputs, scale=False).read
    found = {"linear": read(means)}
    if len(means) < len(targets.vectors):
        found["by_chunk"] = targets.highest(read(targets.vectors))
    if thorough:
        kernel = features.gaussian_kernel(examples[:MOST_IN_KERNEL], 1)
        found["kernel"] = ridge(kernel(examples[:MOST_IN_KERNEL]), outputs[:MOST_IN_KERNEL], scale=False).read(
            kernel(means)
        )
    return found


def written_in(notes: list[str], phrase: str, random: np.random.Generator) -> list[str]:
    """Return the notes with the phrase between two of their words."""
    split = ((words, random.integers(len(words) + 1)) for words in map(str.split, notes))
    return [" ".join([*words[:place], phrase, *words[place:]]) for words, place in split]

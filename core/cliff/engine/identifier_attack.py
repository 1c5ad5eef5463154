"""This module tells which of a list of names or numbers is in a note, from the note's vectors.

The attacker writes each one on the list into the same few notes of its own, and embeds those. What a name adds to them
is its signature, and a matched filter looks for that in the released vectors.
"""

from collections.abc import Sequence

import numpy as np

from ...data.redaction import parts_of, spans_of
from .note_encoder import Chunks
from .word_attack import whitening

CARRIERS, AROUND = 4, 10  # So many notes carry each name, with this many words on either side of it.
LIST = 100  # The attacker picks from a list of this many, or from all there are.


def carriers(notes: Sequence[str], values: Sequence[str]) -> list[tuple[str, str]]:
    """Return what stands before and after the identifier in a few notes. One that holds none gets it at its start."""
    found = []
    for note, value in zip(notes, values, strict=True):
        if span := max(spans_of(note, parts_of(value)), key=lambda each: each[1] - each[0], default=None):
            found.append((note[: span[0]], note[span[1] :]))
        if len(found) == CARRIERS:
            break
    found += [("", f": {note}") for note in notes[: CARRIERS - len(found)]]
    return [(" ".join(one[-200:].split(" ")[-AROUND:]), " ".join(two[:200].split(" ")[:AROUND])) for one, two in found]


def matched(signatures: np.ndarray, examples: np.ndarray, sigma: float, targets: Chunks) -> np.ndarray:
    """Return each person's score (people, values). The examples are other notes, as they are released without noise."""
    white = whitening(examples, sigma, 0.05)
    filters = (signatures - signatures.mean(axis=0)) @ white
    filters /= np.linalg.norm(filters, axis=1, keepdims=True).clip(min=1e-12)
    scores = (targets.vectors - examples.mean(axis=0)) @ white @ filters.T
    scores -= scores.mean(axis=0)  # A name that is near to every note would otherwise always be picked.
    return np.asarray(targets.highest(scores))


def chances(scores: np.ndarray, truth: np.ndarray, listed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each person's chance that their value is picked from the list, and from a list of two.

    `truth` is their value's number. The others on a list are drawn from `listed`, which counts each value's holders,
    so that a common value is no likelier to be the right one. A tie is broken at random.
    """
    own, others = scores[np.arange(len(truth)), truth, None], listed * (np.arange(len(listed)) != truth[:, None])
    below, tied = ((others * hit).sum(axis=1) / others.sum(axis=1) for hit in (scores < own, scores == own))
    size = min(LIST, len(listed))
    first = np.mean([(below + tied) ** place * below ** (size - 1 - place) for place in range(size)], axis=0)
    return first, below + tied / 2

"""This module holds what our probes look at in an embedding.

Each function gets the attacker's examples and their answers, and returns a map from any vectors to their features.
"""

from collections.abc import Callable

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler

from ...data.own.packing import are_bytes
from ...data.transform import unpacked

Map = Callable[[np.ndarray], np.ndarray]
Features = Callable[[np.ndarray, np.ndarray], Map]
MOST_CENTRES, MOST_BITS, MOST_SQUARES = 1000, 1024, 1024


def as_they_are(_examples: np.ndarray, _answers: np.ndarray) -> Map:
    return lambda vectors: vectors


def standardised(examples: np.ndarray, _answers: np.ndarray) -> Map:
    return StandardScaler().fit(examples).transform


def squares(examples: np.ndarray, answers: np.ndarray) -> Map:
    """Tell how far each number lies from its mean, as Gaussian naive Bayes does."""
    centre = examples.mean(axis=0)
    return _telling(lambda vectors: np.square(vectors - centre), examples, answers, MOST_SQUARES)


def numbers_and_squares(examples: np.ndarray, answers: np.ndarray) -> Map:
    centre = examples.mean(axis=0)
    return _telling(lambda vectors: np.hstack([vectors, np.square(vectors - centre)]), examples, answers, MOST_SQUARES)


def summaries(examples: np.ndarray, answers: np.ndarray) -> Map:
    """Describe a vector as a whole: its length, its spread, its extremes and its zeros."""
    centre, standard = examples.mean(axis=0), standardised(examples, answers)

    def described(vectors: np.ndarray) -> np.ndarray:
        lengths = [np.linalg.norm(each, axis=1) for each in (vectors, vectors - centre, standard(vectors))]
        means = [each.mean(axis=1) for each in (vectors, np.abs(vectors), vectors > 0, vectors == 0)]
        peaked = np.abs(vectors).sum(axis=1) / np.where(lengths[0], lengths[0], 1)
        return np.column_stack([*lengths, *means, peaked, vectors.std(axis=1), vectors.min(1), vectors.max(1)])

    scale = standardised(described(examples), answers)
    return lambda vectors: scale(described(vectors))


def bits(examples: np.ndarray, answers: np.ndarray) -> Map:
    """Take the bits of numbers that are bytes, and the signs of any others."""
    return _telling(unpacked if are_bytes(examples) else lambda vectors: vectors > 0, examples, answers, MOST_BITS)


def _telling(features: Map, examples: np.ndarray, answers: np.ndarray, most: int) -> Map:
    """Keep at most that many features, those that go most with some answer, since a probe's time is cubic in them."""
    found = features(examples).astype(np.float32)
    if found.shape[1] <= most:
        return lambda vectors: features(vectors).astype(np.float32)
    x, y = (StandardScaler().fit_transform(each) for each in (found, answers.astype(np.float32)))
    kept = np.argsort(np.abs(x.T @ y).max(axis=1))[-most:]
    return lambda vectors: features(vectors)[:, kept].astype(np.float32)


def gaussian_kernel(examples: np.ndarray, sharpness: float) -> Map:
    """Return Nyström's features, on which ridge regression is a kernel machine.

    At sharpness 1, the kernel has the width that scikit-learn gives its support vector machine.
    """
    count = min(len(examples), MOST_CENTRES, 100 + 25 * examples.shape[1])
    middle, gamma = examples.mean(axis=0, dtype=float), sharpness / (examples.var(axis=0, dtype=float).sum() or 1)
    centres = examples[np.linspace(0, len(examples) - 1, count).astype(int)] - middle
    variances, directions = np.linalg.eigh(rbf_kernel(centres, gamma=gamma))
    kept = variances > 1e-10 * variances.max()
    matrix = directions[:, kept] / np.sqrt(variances[kept])
    return lambda vectors: rbf_kernel(vectors - middle, centres, gamma) @ matrix

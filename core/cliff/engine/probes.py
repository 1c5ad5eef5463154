"""This module holds our attacks that are regressions: the linear probe, the kernel machine, and those on a vector's
spread and its bits.

Each tries a few readings of the embedding, and answers every question with the one that erred least on rows that it
left out. Where a person has several vectors, it also tries each reading on the mean over them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...base.progress import Progress
from ...data.encoding import RowEncoder
from . import features
from .features import Features
from .linear import filled, ridge, targets_of
from .threat import Attacker, Recovery, Targets

NARROW = 64  # A sharper kernel is worth its time on embeddings of up to this width.


@dataclass(frozen=True)
class Reading:
    features: Features
    sharpness: float = 0  # of a Gaussian kernel on those features; without one, the reading is linear


PLAIN = Reading(features.as_they_are)
KERNEL = (Reading(features.as_they_are, 1), Reading(features.standardised, 1))
SHARP_KERNEL = Reading(features.as_they_are, 4)
SUMMARIES = (Reading(features.summaries), Reading(features.summaries, 1))


def linear(attacker: Attacker, targets: Targets, progress: Progress) -> Recovery:
    return probe([PLAIN], attacker, targets, progress)


def kernel(attacker: Attacker, targets: Targets, progress: Progress) -> Recovery:
    return probe([*KERNEL, *[SHARP_KERNEL] * (targets.embeddings.shape[1] <= NARROW)], attacker, targets, progress)


def spread(attacker: Attacker, targets: Targets, progress: Progress) -> Recovery:
    readings = [*SUMMARIES, Reading(features.squares), Reading(features.numbers_and_squares)]
    return probe(readings, attacker, targets, progress)


def bits(attacker: Attacker, targets: Targets, progress: Progress) -> Recovery:
    return probe([Reading(features.bits)], attacker, targets, progress)


def probe(readings: Sequence[Reading], attacker: Attacker, targets: Targets, progress: Progress) -> Recovery:
    """At each K, estimate the hidden cells and the further groups from the embedding and the known cells."""
    secrets = attacker.secrets(attacker.reference)
    heads, code = RowEncoder.fit(attacker.hidden, secrets), RowEncoder.fit(attacker.columns, attacker.reference)
    outputs = np.hstack([targets_of(heads, secrets), *([] if attacker.groups is None else [filled(attacker.groups)])])
    seen, by_k = list(views(readings, attacker, targets, outputs)), []
    for k, _ in progress.each(range(len(targets.partial))):
        shown = np.isin(code.sources, attacker.known[:k])
        known = [code.encode(rows)[:, shown] for rows in (attacker.reference, targets.partial[k])]
        by_k.append(best_estimates(seen, known, outputs, attacker.people))
    scores = np.stack(by_k)
    return Recovery(heads.decode(scores[..., : len(heads.sources)]), scores=scores)


@dataclass(frozen=True)
class Seen:
    """These are one reading's features of the attacker's examples, and of the targets."""

    taught: np.ndarray
    asked: np.ndarray
    sharpness: float


def views(readings: Sequence[Reading], attacker: Attacker, targets: Targets, outputs: np.ndarray) -> Iterator[Seen]:
    embedded = attacker.embedded()
    for reading in readings:
        read = reading.features(embedded, outputs)
        yield Seen(read(embedded), read(targets.embeddings), reading.sharpness)
        if attacker.siblings and targets.siblings:
            yield Seen(attacker.siblings.mean(read), targets.siblings.mean(read), reading.sharpness)


def best_estimates(
    seen: Sequence[Seen], known: Sequence[np.ndarray], outputs: np.ndarray, people: np.ndarray | None
) -> np.ndarray:
    """Return (targets, outputs). `known` holds the coded known cells of the examples, and then of the targets."""
    estimates, errors = zip(*(_estimates(each, known, outputs, people) for each in seen), strict=True)
    return np.take_along_axis(np.stack(estimates), np.argmin(errors, axis=0)[None, None], axis=0)[0]


def _estimates(
    seen: Seen, known: Sequence[np.ndarray], outputs: np.ndarray, people: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Under a kernel, the whole embedding weighs as much as one known number, however wide it is."""
    scale = np.sqrt(seen.taught.var(axis=0, dtype=float).sum()) or 1
    taught, asked = (np.hstack([x / scale, cells]) for x, cells in zip((seen.taught, seen.asked), known, strict=True))
    if seen.sharpness:
        taught, asked = map(features.gaussian_kernel(taught, seen.sharpness), (taught, asked))
    fit = ridge(taught, outputs, people, scale=not seen.sharpness)
    return fit.read(asked) + outputs.mean(axis=0), fit.errors

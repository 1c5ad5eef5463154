"""This module finds a named person's embedding among those that were released.

Our attacker learns to read the known attributes from an embedding, as it reads the secrets. Knowing K of a person's,
it then picks the embedding under which those values are likeliest.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from ...base.progress import Progress
from ...data.tables import Column
from ...engine.tensors import seeded
from .decoders import validation_rows
from .linear import ridge
from .strong import examples, fit_reader
from .threat import Attacker, Targets

MOST_VALUES = 100  # A number with no more values is also read as a category, which is how a sentence holds it.


def link(attacker: Attacker, targets: Targets, progress: Progress) -> np.ndarray:
    """Return the embedding that is picked for each person, as (K, people). With nothing known it is the last one."""
    count = len(targets.embeddings)
    evidence, picks = np.zeros((count, count), dtype=np.float32), [np.full(count, count - 1)]
    if attacker.known:
        for likelihoods in _Finder(attacker).likelihoods(targets, progress):
            evidence += likelihoods
            picks.append(count - 1 - evidence[:, ::-1].argmax(axis=1))
    return np.stack(picks)


def link_informed(computed: np.ndarray, released: np.ndarray) -> np.ndarray:
    """An attacker with the whole row and the encoder computes the embedding, and picks the nearest released one."""
    centre = released.mean(axis=0, dtype=float)
    return pairwise_distances_argmin(computed - centre, released - centre)


class _Finder:
    """To a finder, the secrets are the known columns, followed by a copy as categories of each that has few values."""

    def __init__(self, attacker: Attacker) -> None:
        self.attacker, self.known = attacker, list(attacker.known)
        distinct = {column: np.unique(attacker.reference[:, column]) for column in self.known}
        numeric = (column for column in self.known if not attacker.columns[column].categories)
        self.copied = {column: distinct[column] for column in numeric if len(distinct[column]) <= MOST_VALUES}
        copies = (Column("", tuple(map(str, values)), 0, len(values) - 1) for values in self.copied.values())
        columns = (*(attacker.columns[column] for column in self.known), *copies)
        reference, sensitive = self.cells(attacker.reference), tuple(range(len(columns)))
        self.reading = replace(
            attacker, columns=columns, known=(), sensitive=sensitive, reference=reference, given=attacker.embedded()
        )

    def cells(self, rows: np.ndarray) -> np.ndarray:
        nearest = (np.searchsorted((each[:-1] + each[1:]) / 2, rows[:, column]) for column, each in self.copied.items())
        return np.column_stack([rows[:, self.known], *nearest])

    def likelihoods(self, targets: Targets, progress: Progress) -> Iterator[np.ndarray]:
        """Yield for each known column the log-likelihood of each person's value under each embedding."""
        reading, held_out, (embedding, learning) = self.reading, validation_rows(self.reading), progress.split(1, 1)
        rows, embeddings = examples(self.attacker, embedding)
        with seeded(reading.device, reading.seed, "finder"):
            reader = fit_reader(reading, self.cells(rows), embeddings, learning)
        vectors = np.concatenate([targets.embeddings, reading.embedded(held_out)])
        outputs = reader.outputs(vectors, np.full((len(vectors), len(reading.columns)), np.nan))
        taught, sought = (reading.secrets(self.cells(each)) for each in (rows, targets.partial[-1]))
        checks, values = reading.secrets(reading.reference[held_out]), reader.heads.decode(outputs)
        blocks = [block[: len(sought)] for _, block in reader.heads.blocks(outputs)]

        def of(place: int) -> np.ndarray:
            if reading.columns[place].categories:
                held = sought[:, [place]] == np.arange(blocks[place].shape[1])
                return held @ blocks[place].log_softmax(dim=1).cpu().numpy().T
            linear = ridge(embeddings, taught[:, [place]]).read(vectors)[:, 0] + taught[:, place].mean()
            return _laplace(sought[:, place], [values[:, place], linear], checks[:, place])

        sources = [*self.known, *self.copied]
        for column in self.known:
            yield np.sum([of(place) for place, source in enumerate(sources) if source == column], axis=0)


def _laplace(sought: np.ndarray, readings: list[np.ndarray], checks: np.ndarray) -> np.ndarray:
    """Each reading covers the released embeddings and then the validation rows, which choose one and give its error."""
    errors = [np.abs(reading[len(sought) :] - checks).mean() for reading in readings]
    return -np.abs(sought[:, None] - readings[np.argmin(errors)][: len(sought)]) / max(min(errors), 1e-9)

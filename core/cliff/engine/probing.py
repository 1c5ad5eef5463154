"""This module computes Cascade Probing and Joint Probing, for every K at once."""

from dataclasses import dataclass

import numpy as np

from ...base.progress import Progress
from .decoders import Decoders, fit, merits, validation_rows
from .queries import Ledger
from .threat import Attacker, Recovery, Targets


def differential_query(query: Ledger, released: np.ndarray, partial: np.ndarray) -> np.ndarray:
    """Stage 1.

    Embed the partial rows (K, n, columns), and return that beside what the released embedding adds to it.
    """
    masked = np.stack([query(rows, k) for k, rows in enumerate(partial)])
    return np.concatenate([released - masked, masked], axis=-1)


@dataclass(frozen=True)
class Step:
    """This class is one step of the cascade.

    Its decoders are the candidates of K = 0, then those of K = 1, and so on.
    """

    decoders: Decoders
    candidates: np.ndarray  # (K, remaining) attributes
    winners: np.ndarray  # (K,) positions among the candidates

    @property
    def attributes(self) -> np.ndarray:
        return self.candidates[np.arange(len(self.winners)), self.winners]

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """Map inputs (K, n, d) to the winning decoder's value for its attribute at each K, as (K, n)."""
        ks, remaining = self.candidates.shape
        values = self.decoders.predict(inputs.repeat(remaining, axis=0))
        return values[np.arange(ks) * remaining + self.winners, :, self.attributes]

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        """Return the winning decoders' scores, with zeros for every other attribute."""
        ks, remaining = self.candidates.shape
        scores = self.decoders.scores(inputs.repeat(remaining, axis=0))[np.arange(ks) * remaining + self.winners]
        return scores * (self.decoders.heads.encoder.sources == self.attributes[:, None, None])


def discover_strategy(attacker: Attacker, progress: Progress) -> list[Step]:
    """Stage 2. Train a decoder for each remaining attribute, keep the best, reveal that true value, and repeat."""
    released, partial = attacker.embedded(), attacker.reveal(attacker.reference)
    count, held_out = len(attacker.sensitive), validation_rows(attacker)
    candidates, steps = np.tile(np.arange(count), (len(partial), 1)), []
    for part in progress.split(*range(count, 0, -1)):
        inputs = differential_query(attacker.query, released, partial).repeat(candidates.shape[1], axis=0)
        decoders = fit(attacker, inputs, np.eye(count)[candidates.ravel()], part, validate=True)
        scores = merits(attacker, decoders.predict(inputs[:, held_out]), attacker.reference[held_out])
        scores = scores[np.arange(candidates.size), candidates.ravel()]
        step = Step(decoders, candidates, scores.reshape(candidates.shape).argmax(axis=1))
        steps.append(step)
        for k, attribute in enumerate(step.attributes):
            partial[k, :, attacker.sensitive[attribute]] = attacker.reference[:, attacker.sensitive[attribute]]
        candidates = candidates[candidates != step.attributes[:, None]].reshape(len(partial), candidates.shape[1] - 1)
    return steps


def cascade(attacker: Attacker, targets: Targets, progress: Progress) -> dict[str, Recovery]:
    """Stage 3. Follow the strategy on the targets, querying again with each predicted value filled in."""
    steps, partial = discover_strategy(attacker, progress), targets.partial.copy()
    scores = []
    for step in steps:
        inputs = differential_query(attacker.query, targets.embeddings, partial)
        predicted = step.predict(inputs)
        scores.append(step.scores(inputs))
        for k, attribute in enumerate(step.attributes):
            partial[k, :, attacker.sensitive[attribute]] = predicted[k]
    orders = np.column_stack([step.attributes for step in steps]).tolist()
    return {"cascade": Recovery(partial[:, :, attacker.sensitive], orders, np.sum(scores, axis=0))}


def fit_joint(attacker: Attacker, progress: Progress, floored: bool = False) -> Decoders:
    """Train one decoder with a head for each attribute. As in the authors' code, it has no validation rows."""
    inputs = differential_query(attacker.query, attacker.embedded(), attacker.reveal(attacker.reference))
    learns = np.ones((len(inputs), len(attacker.sensitive)))
    return fit(attacker, inputs, learns, progress, validate=False, floored=floored)


def joint(attacker: Attacker, targets: Targets, progress: Progress) -> dict[str, Recovery]:
    decoders = fit_joint(attacker, progress)
    inputs = differential_query(attacker.query, targets.embeddings, targets.partial)
    return {"joint": Recovery(decoders.predict(inputs), scores=decoders.scores(inputs))}
